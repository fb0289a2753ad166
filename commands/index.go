package commands

import (
	"fmt"
	"path/filepath"
	"slices"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
	"tsthin/readers/catalog"
	"tsthin/sampling"
	"tsthin/writers"
)

func indexCommand() Command {
	return Command{
		Name: "index", Summary: "record each file's facts, so that later runs open only the files they need", Arguments: "[flags] DIR...",
		Examples: []Example{
			{"tsthin index days/", "Write days/_index.json, for --sampler, --from and --to."},
			{"tsthin index --by device days/", "Also record which device each file holds."},
		},
		About: "The index holds each file's size, modification time, columns, rows, time range and partition values, and what each sampler in " +
			"the configuration chooses. A run trusts it for a file that has not changed, if the flags for reading are the same. " +
			"A stale or damaged index only costs time. Running index again reads just the files that are new or changed.",
		Memory: "a few hundred bytes for each file.",
		Flags: slices.Concat(
			grouped("Options", Flag{Name: "by", Short: "g", Value: "COLS", Repeats: true, Help: "also record the one value that each file holds in these columns"}),
			clockFlags(), without(slices.Concat(inputFlags(), samplerFlags()), "sampler", "file-column", "on-bad-row"), runFlags()),
		run: runIndex,
	}
}

func without(flags []Flag, names ...string) []Flag {
	return slices.DeleteFunc(flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

func runIndex(c *call) error {
	options, folders := c.options(), c.parsed.Args().Slice()
	if len(folders) == 0 {
		c.refuse("index needs a folder, as in: tsthin index data/")
	}
	if c.err != nil {
		return c.err
	}
	config, err := c.config(false)
	if err != nil {
		return err
	}
	var samplers []sampling.Sampler
	if config != nil {
		samplers = config.Samplers
	}
	for _, folder := range folders {
		if err := c.index(options, folder, samplers); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) index(o pipeline.Options, folder string, samplers []sampling.Sampler) error {
	if err := c.find(&o, []string{folder}); err != nil {
		return err
	}
	if len(o.Inputs.Folders) != 1 || o.Inputs.Folders[0].Path != folder {
		return fault.Usage(fmt.Sprintf("index takes folders, and %s is none", fault.Quote(folder)))
	}
	all := sampling.Rule{By: c.names("by")}
	for _, sampler := range samplers {
		all.By = append(all.By, sampler.Rule.Columns()...)
	}
	slices.Sort(all.By)
	all.By = slices.Compact(all.By)
	files := catalog.Load(c.FS, o.Inputs, c.readingFlags())
	question := catalog.Question{
		Columns:    all.By,
		Time:       table.TimeOptional,
		IsAnswered: func(file *catalog.File) bool { return file.Facts != nil && all.Knows(candidateOf(file)) },
	}
	if err := files.Inspect(c.ctx, o.Read, question); err != nil {
		return err
	}
	choices := map[string][]bool{}
	for _, sampler := range samplers {
		chosen, _, err := sampler.Rule.Choose(candidatesOf(files))
		if err != nil {
			return err
		}
		choices[sampler.Name] = chosen
	}
	content, err := files.Index(choices)
	if err != nil {
		return fault.Data(fmt.Sprintf("%s has a path, name or value that is not UTF-8; give --encoding (%v)", folder, err))
	}
	if err := writers.WriteFile(c.FS, filepath.Join(folder, manifest.IndexName), content); err != nil {
		return err
	}
	if !o.Quiet && (o.Verbose || o.IsTerminal) {
		count := fault.Count(int64(len(files.Files)), "file")
		pipeline.Say(o, fmt.Sprintf("indexed %s in %s; %d had to be read", count, folder, files.Inspected))
	}
	return nil
}
