package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/catalog"
	"tsthin/readers/discover"
	"tsthin/sampling"
)

// findWantedInputs is like findIntactInputs, but then drops the files that narrowInputs rules out.
func (c *call) findWantedInputs(arguments []string, how narrowing) (pipeline.Options, error) {
	o, err := c.findIntactInputs(arguments)
	if err != nil {
		return o, err
	}
	err = c.narrowInputs(&o, how)
	return o, err
}

// findIntactInputs is like findAllInputs, but refuses a folder that its manifest shows to be damaged.
func (c *call) findIntactInputs(arguments []string) (pipeline.Options, error) {
	o, err := c.findAllInputs(arguments)
	return o, cmp.Or(err, o.Inputs.Damage)
}

// findAllInputs returns the options for a run on all files that the arguments name.
func (c *call) findAllInputs(arguments []string) (pipeline.Options, error) {
	o := c.options()
	if folder := o.Budget.TempDir; folder != "" {
		if info, err := c.FS.Stat(folder); err != nil || !info.IsDir() {
			return o, fmt.Errorf("--temp-dir %s is not a folder", fault.Quote(folder))
		}
	}
	var err error
	o.Inputs, err = discover.Find(o.Read.Store, arguments, c.Stdin)
	if err != nil {
		return o, err
	}
	if passed := o.Inputs.PassedOver; len(passed) > 0 {
		count := fault.Count(int64(len(passed)), "file")
		o.Notes = append(o.Notes, fmt.Sprintf("passed over %s of another kind, the first %s", count, passed[0]))
	}
	return o, nil
}

// narrowing is what a command adds to the shared flags in choosing the files to read. The zero value adds nothing.
type narrowing struct {
	rule             *sampling.Rule // nil for none
	looksBeyondRange bool           // the job needs rows outside --from and --to, so no file is pruned
}

// narrowInputs drops files from o.Inputs. It applies --sampler, then the command's own rule,
// and then prunes the files that lie outside --from and --to.
func (c *call) narrowInputs(o *pipeline.Options, how narrowing) error {
	rules, err := c.samplerRules()
	if err != nil {
		return err
	}
	if how.rule != nil {
		rules = append(rules, *how.rule)
	}
	prunes := c.hasRange() && !o.Read.NoTime && len(o.Inputs.Folders) > 0 && !how.looksBeyondRange
	if len(rules) == 0 && !prunes {
		return nil
	}
	if len(rules) > 0 {
		if slices.ContainsFunc(o.Inputs.Files, discover.Input.IsPipe) {
			return fault.Usage("--sampler and --files choose among files, so they cannot read a pipe; name a folder")
		}
		discover.SortByPath(o.Inputs.Files)
	}
	files := c.loadCatalog(*o)
	for _, rule := range rules {
		if err := c.chooseFiles(o, files, rule); err != nil {
			return err
		}
	}
	if prunes {
		files.Prune(catalog.Bounds{From: o.From, To: o.To, Zone: c.zone()}, splitNames(o.Read.Keys))
	}
	o.Inputs.Files = files.Inputs()
	return nil
}

func (c *call) hasRange() bool { return c.shared.From != "" || c.shared.To != "" }

// zone returns the time zone of windows and of times in flags, or nil if no flag gives one.
func (c *call) zone() *timestamp.Zone { return cmp.Or(c.shared.Read.Zone, c.shared.Read.InputZone) }

// splitNames cuts lists of names at every comma. With a schema at hand, use Schema.Find, which allows commas within a name.
func splitNames(lists []string) []string {
	var names []string
	for _, list := range lists {
		names = append(names, strings.Split(list, ",")...)
	}
	return names
}

// samplerRules returns the rule of --sampler, if that is given.
func (c *call) samplerRules() ([]sampling.Rule, error) {
	if c.sampler == "" {
		return nil, nil
	}
	config, err := c.readConfig()
	if err != nil {
		return nil, err
	}
	if config == nil {
		const problem = "there is no tsthin.json in this folder; --config names another file"
		return nil, fault.Usage(fmt.Sprintf("--sampler %s: %s", fault.Quote(c.sampler), problem))
	}
	rule, err := config.Find(c.sampler)
	return []sampling.Rule{rule}, err
}

// readConfig reads the file that defines the samplers. It returns nil if --config is not given and tsthin.json is absent.
func (c *call) readConfig() (*sampling.Config, error) {
	path := cmp.Or(c.config, "tsthin.json")
	content, err := store.ReadFile(c.options().Read.Store, path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.config == "":
		return nil, nil
	case err != nil:
		return nil, err
	}
	return sampling.ParseConfig(path, content)
}

// loadCatalog returns the inputs with the facts that their folders' indexes hold.
// An index is trusted only if it was made under the same flags for reading.
func (c *call) loadCatalog(o pipeline.Options) *catalog.Catalog {
	reading := catalog.ReadingFlags{}
	for _, f := range c.flags.Given() {
		if f.ShapesFacts {
			// A switch has no texts. The index stores that as an empty JSON list, so the slice must not be nil.
			reading[f.Name] = append([]string{}, f.Texts()...)
		}
	}
	return catalog.Load(o.Read.Store, o.Inputs, reading)
}

// chooseFiles leaves in the catalog only the files that a rule chooses.
func (c *call) chooseFiles(o *pipeline.Options, files *catalog.Catalog, rule sampling.Rule) error {
	question := catalog.Question{
		Columns:    rule.Columns(),
		Time:       table.TimeOptional,
		IsAnswered: func(file *catalog.File) bool { return rule.Knows(candidateOf(file)) },
	}
	if rule.NeedsTime() {
		question.Time = table.TimeRequired
	}
	if err := files.Inspect(c.ctx, o.Read, question); err != nil {
		return err
	}
	chosen, skipped, err := rule.Choose(candidatesOf(files))
	if err != nil {
		return err
	}
	if skipped > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("skipped %s with no time, or not one value to group by", fault.Count(skipped, "file")))
	}
	o.Inputs.AlsoProtected = append(o.Inputs.AlsoProtected, files.Keep(chosen)...)
	return nil
}

// candidateOf describes a file for a sampler to choose from.
func candidateOf(file *catalog.File) sampling.File {
	return sampling.File{Path: file.Path, Partitions: file.Partitions, Facts: file.Facts}
}

func candidatesOf(files *catalog.Catalog) []sampling.File {
	candidates := make([]sampling.File, len(files.Files))
	for i := range files.Files {
		candidates[i] = candidateOf(&files.Files[i])
	}
	return candidates
}
