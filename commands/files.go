package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/sampling"
)

// catalog is the input files and what is known of them, from indexes or from a look.
type catalog struct {
	*call
	options *pipeline.Options
	files   []sampling.File // beside options.Inputs.Files
	looked  int64
}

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
func (c *call) readingFlags() map[string][]string {
	given := map[string][]string{}
	for _, f := range slices.Concat(inputFlags(), clockFlags()) {
		if c.has(f.Name) && f.Name != "on-bad-row" && f.Name != "file-column" {
			given[f.Name] = append([]string{}, c.list(f.Name)...)
		}
	}
	return given
}

func (c *call) newCatalog(o *pipeline.Options) *catalog {
	indexes := map[string]*sampling.Index{}
	for _, folder := range o.Inputs.Folders {
		// Without its index, a folder only takes longer.
		if content, err := c.FS.ReadFile(filepath.Join(folder.Path, manifest.IndexName)); err == nil {
			indexes[folder.Path] = sampling.DecodeIndex(content, c.readingFlags())
		}
	}
	k := &catalog{call: c, options: o, files: make([]sampling.File, len(o.Inputs.Files))}
	for i, in := range o.Inputs.Files {
		if k.files[i] = (sampling.File{Path: in.Path, Partitions: in.Partitions}); in.Folder != "" {
			k.files[i].Facts = indexes[in.Folder].Facts(in.Relative(), in.Info)
		}
	}
	return k
}

// look reads the files that are not known well enough.
func (k *catalog) look(columns []string, use table.TimeUse, known func(*sampling.File) bool) error {
	inputs, wanted := slices.Clone(k.options.Inputs.Files), false
	for i := range inputs {
		if f := &k.files[i]; !known(f) {
			wanted = true
		} else if inputs[i].Pruned = []table.Column{}; f.Facts != nil && f.Facts.Columns != nil {
			inputs[i].Pruned = f.Facts.Columns
		}
	}
	if !wanted {
		return nil
	}
	options := k.options.Read
	options.Keys, options.Numeric, options.FileColumn, options.Live, options.NoTime = columns, nil, "", false, false
	facts, err := readers.Inspect(k.ctx, inputs, options, use)
	for i := range facts {
		if inputs[i].Pruned == nil {
			k.files[i].Facts = &facts[i]
			k.looked++
		}
	}
	return err
}

// apply leaves only the files that a rule chooses.
func (k *catalog) apply(rule sampling.Rule) error {
	inputs := &k.options.Inputs
	use := table.TimeOptional
	if rule.NeedsTime() {
		use = table.TimeRequired
	}
	if err := k.look(rule.Columns(), use, rule.Knows); err != nil {
		return err
	}
	chosen, skipped, err := rule.Choose(k.files)
	if err != nil {
		return err
	}
	if skipped > 0 {
		k.options.Notes = append(k.options.Notes, fmt.Sprintf("skipped %s with no time, or not one value to group by", fault.Count(skipped, "file")))
	}
	kept := 0
	for i, in := range inputs.Files {
		if !chosen[i] {
			inputs.Unchosen = append(inputs.Unchosen, in)
			continue
		}
		inputs.Files[kept], k.files[kept] = in, k.files[i]
		kept++
	}
	inputs.Files, k.files = inputs.Files[:kept], k.files[:kept]
	return nil
}

// spare marks the files that --from and --to leave nothing of. One is always read, for its header.
func (k *catalog) spare() {
	o, opened := k.options, false
	for i, f := range slices.Backward(k.files) {
		isKey := func(name string) bool { return strings.EqualFold(name, f.Facts.Times.Column) }
		if f.Facts != nil && (opened || i > 0) && sampling.Misses(f.Facts, o.From, o.To, cmp.Or(o.Read.Zone, o.Read.InputZone)) && !slices.ContainsFunc(k.names("by"), isKey) {
			o.Inputs.Files[i].Pruned = f.Facts.Columns
		} else {
			opened = opened || o.Inputs.Files[i].Info.Size() > 0
		}
	}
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
		if rules = append(rules, rule); err != nil {
			return err
		}
	}
	if own != nil {
		rules = append(rules, *own)
	}
	ranged := (o.From != "" || o.To != "") && !o.Read.NoTime && len(o.Inputs.Folders) > 0 && !c.looksBeyondRange()
	if len(rules) == 0 && !ranged {
		return nil
	}
	if len(rules) > 0 {
		if slices.ContainsFunc(o.Inputs.Files, func(in readers.Input) bool { return in.Stdin != nil || !in.Info.Mode().IsRegular() }) {
			return fault.Usage("--sampler and --files choose among files, so they cannot read a pipe; name a folder")
		}
		slices.SortStableFunc(o.Inputs.Files, func(a, b readers.Input) int { return strings.Compare(a.Path, b.Path) })
	}
	k := c.newCatalog(o)
	for _, rule := range rules {
		if err := k.apply(rule); err != nil {
			return err
		}
	}
	if ranged {
		k.spare()
	}
	return c.err
}
