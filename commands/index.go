package commands

import (
	"fmt"
	"slices"

	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/readers/catalog"
	"tsthin/sampling"
)

func init() {
	register(Command{
		Name:      "index",
		Summary:   "record each file's facts, so that later runs open only the files they need",
		Arguments: "[flags] DIR...",
		Examples: []Example{
			{
				Line:   "tsthin index days/",
				Effect: "Write days/_index.json, for --sampler, --from and --to.",
			},
			{
				Line:   "tsthin index --by device days/",
				Effect: "Also record which device each file holds.",
			},
		},
		About: `The index holds each file's size, modification time, columns, rows, time range and partition values, and what
			each sampler in the configuration chooses. A run trusts it for a file that has not changed, if the flags for
			reading are the same. A stale or damaged index only costs time. Running index again reads just the files that
			are new or changed.`,
		Memory:  "a few hundred bytes for each file.",
		rank:    70,
		declare: newIndex,
	})
}

type indexCommand struct {
	*call
	by       []string
	samplers []sampling.Sampler // all that the configuration file defines
}

func newIndex(c *call) runner {
	cmd := &indexCommand{call: c}
	c.flags.Add(flags.Flag{
		Name: "by", Short: "g", Placeholder: "COLS", Value: flags.List(&cmd.by),
		Help: "also record the one value that each file holds in these columns",
	})
	c.addTimeReadingFlags()
	c.addFormatFlags()
	c.addConfigFlag()
	c.addRunFlags()
	return cmd
}

func (cmd *indexCommand) run() error {
	if len(cmd.arguments) == 0 {
		return fault.Usage("index needs a folder, as in: tsthin index data/")
	}
	config, err := cmd.readConfig()
	if err != nil {
		return err
	}
	if config != nil {
		cmd.samplers = config.Samplers
	}
	for _, folder := range cmd.arguments {
		if err := cmd.index(folder); err != nil {
			return err
		}
	}
	return nil
}

func (cmd *indexCommand) index(folder string) error {
	o, err := cmd.findIntactInputs([]string{folder})
	if err != nil {
		return err
	}
	if len(o.Inputs.Folders) != 1 || o.Inputs.Folders[0].Path != folder {
		return fault.Usage(fmt.Sprintf("index takes folders, and %s is none", fault.Quote(folder)))
	}
	by, err := cmd.expandColumnLists(o, "--by", cmd.by)
	if err != nil {
		return err
	}
	files := cmd.loadCatalog(o)
	if err := files.Inspect(cmd.ctx, o.Read, cmd.question(by)); err != nil {
		return err
	}
	choices, err := cmd.choices(files)
	if err != nil {
		return err
	}
	content, err := files.Index(choices)
	if err != nil {
		return fault.Data(fmt.Sprintf("%s has a path, name or value that is not UTF-8; give --encoding (%v)", folder, err))
	}
	if err := store.WriteFile(cmd.outputStore(o), store.Join(folder, manifest.IndexName), content); err != nil {
		return err
	}
	if !o.Quiet && (o.Verbose || o.StderrIsTerminal) {
		count := fault.Count(int64(len(files.Files)), "file")
		pipeline.Say(o, fmt.Sprintf("indexed %s in %s; %d had to be read", count, folder, files.Inspected))
	}
	return nil
}

// question says what must be known of each file: its facts, and its value in
// the given columns (those of --by) and in the columns that any sampler uses.
func (cmd *indexCommand) question(columns []string) catalog.Question {
	for _, sampler := range cmd.samplers {
		columns = append(columns, sampler.Rule.Columns()...)
	}
	slices.Sort(columns)
	ruleByAllColumns := sampling.Rule{By: slices.Compact(columns)}
	return catalog.Question{
		Columns:    ruleByAllColumns.By,
		Time:       table.TimeOptional,
		IsAnswered: func(file *catalog.File) bool { return file.Facts != nil && ruleByAllColumns.Knows(candidateOf(file)) },
	}
}

// choices tells, for each sampler by name, which files it chooses.
func (cmd *indexCommand) choices(files *catalog.Catalog) (map[string][]bool, error) {
	choices := map[string][]bool{}
	for _, sampler := range cmd.samplers {
		chosen, _, err := sampler.Rule.Choose(candidatesOf(files))
		if err != nil {
			return nil, err
		}
		choices[sampler.Name] = chosen
	}
	return choices, nil
}
