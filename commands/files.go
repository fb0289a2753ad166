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
	"tsthin/internal/table"
	"tsthin/readers/catalog"
	"tsthin/readers/discover"
	"tsthin/sampling"
)

// config returns nil if the default file is absent and may be.
func (c *call) config(needed bool) (*sampling.Config, error) {
	path := cmp.Or(c.text("config"), "tsthin.json")
	content, err := c.FS.ReadFile(path)
	switch absent := errors.Is(err, fs.ErrNotExist) && !c.has("config"); {
	case absent && needed:
		return nil, fault.Usage(fmt.Sprintf("--sampler %s: there is no tsthin.json in this folder; --config names another file", fault.Quote(c.text("sampler"))))
	case absent:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return sampling.ParseConfig(path, content)
}

// readingFlags are those that the facts of a file depend on.
func (c *call) readingFlags() catalog.ReadingFlags {
	given := catalog.ReadingFlags{}
	for _, f := range slices.Concat(inputFlags(), clockFlags()) {
		if c.has(f.Name) && f.Name != "on-bad-row" && f.Name != "file-column" {
			given[f.Name] = append([]string{}, c.list(f.Name)...)
		}
	}
	return given
}

// candidateOf is a file as a sampler sees it.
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
	o.Inputs.Unchosen = append(o.Inputs.Unchosen, files.Keep(chosen)...)
	return nil
}

// names splits the lists of a flag, where there is no schema to try them against.
func (c *call) names(flag string) (names []string) {
	for _, argument := range c.list(flag) {
		names = append(names, strings.Split(argument, ",")...)
	}
	return names
}

// narrow applies --sampler, then a rule of the command's own, then --from and --to.
func (c *call) narrow(o *pipeline.Options, own *sampling.Rule) error {
	var rules []sampling.Rule
	if c.has("sampler") {
		config, err := c.config(true)
		if err != nil {
			return err
		}
		rule, err := config.Find(c.text("sampler"))
		if err != nil {
			return err
		}
		rules = append(rules, rule)
	}
	if own != nil {
		rules = append(rules, *own)
	}
	ranged := (o.From != "" || o.To != "") && !o.Read.NoTime && len(o.Inputs.Folders) > 0 && !c.looksBeyondRange()
	if len(rules) == 0 && !ranged {
		return nil
	}
	if len(rules) > 0 {
		if slices.ContainsFunc(o.Inputs.Files, discover.Input.IsPipe) {
			return fault.Usage("--sampler and --files choose among files, so they cannot read a pipe; name a folder")
		}
		discover.SortByPath(o.Inputs.Files)
	}
	files := catalog.Load(c.FS, o.Inputs, c.readingFlags())
	for _, rule := range rules {
		if err := c.chooseFiles(o, files, rule); err != nil {
			return err
		}
	}
	if ranged {
		files.Prune(catalog.Bounds{From: o.From, To: o.To, Zone: cmp.Or(o.Read.Zone, o.Read.InputZone)}, c.names("by"))
	}
	o.Inputs.Files = files.Inputs()
	return c.err
}
