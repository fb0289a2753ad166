package writers

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/manifest"
	"tsthin/internal/table"
	"tsthin/writers/commit"
	"tsthin/writers/internal/parts"
	"tsthin/writers/parquet"
)

// Dialect is how to read the chunks of a run.
type Dialect struct {
	Format    table.Format
	Delimiter byte
	Headless  bool
}

// hasKeys reports whether each row names its own columns, as a JSON object does.
func (d Dialect) hasKeys() bool { return d.Format == table.NDJSON || d.Format == table.JSONArray }

// Inspector reads chunks back. The driver supplies it, since writers cannot read.
type Inspector interface {
	// Columns returns all columns that the files have.
	Columns(paths []string, dialect Dialect) ([]table.Column, error)
	// Digest returns a checksum of the rows in order, however they are compressed, encoded and cut into files.
	Digest(paths []string, dialect Dialect) ([sha256.Size]byte, error)
	// IsPeriod reports whether one of the run's periods starts at the clock reading start, and holds all rows of the file.
	IsPeriod(start time.Time, path string, dialect Dialect) (bool, error)
}

// planner decides how a run's chunks join or replace those that its folder holds.
// parts.Rule decides what it can from the paths and the manifest. The planner adds the checks that may have to read chunks.
type planner struct {
	folder    *commit.Folder
	rule      parts.Rule
	inspector Inspector // nil if the run has no input, and so no chunk
	dialect   Dialect
	kept      []manifest.File // the old chunks that stay whatever the run writes
	// keptColumns has the types of the kept chunks, if they are Parquet.
	keptColumns []table.Column
}

// newPlanner fails if the run's format or split does not go with the chunks that it would keep.
// That way the user learns of the conflict before any row is written.
func (o *Output) newPlanner(f *commit.Folder, a *Attempt) (*planner, error) {
	p := &planner{folder: f, inspector: o.Inspector, dialect: Dialect{Format: o.choice.format}}
	p.rule = parts.Rule{Folder: o.options.Path, Replace: o.options.Replace, Extension: a.extension}
	if o.options.Periods != nil {
		periods, err := o.options.Periods(a.schema.Axis)
		if err != nil {
			return nil, err
		}
		p.rule.From, p.rule.To = periods.From, periods.To
		p.rule.Layout = manifest.Layout{SplitEvery: periods.Every, Zone: periods.Zone}
	}
	p.rule.Layout.TimeUnit = o.options.TimeUnit
	named := table.Schema{Columns: slices.Concat(a.schema.Columns, a.schema.SplitOnly)}
	p.rule.SplitBy = named.Names(a.SplitBy)
	if len(a.schema.Columns) == 0 && len(f.Stored().Chunks) > 0 {
		// An input of zero bytes has no columns or format that could differ.
		p.rule.Adopt(f.Stored().Chunks[0])
	}
	p.describeChunks(o.choice, a)
	var err error
	p.kept, err = p.rule.Kept(f.Stored())
	if err != nil {
		return nil, err
	}
	if len(p.kept) > 0 && p.dialect.Format == table.Parquet && p.inspector != nil {
		p.keptColumns, err = p.inspector.Columns(p.pathsOf(p.kept[:1]), p.dialect)
	}
	return p, err
}

// describeChunks fills in the dialect, and the facts of the layout that a chunk's name does not show:
// its columns, and its delimiter or codec.
func (p *planner) describeChunks(c formatChoice, a *Attempt) {
	layout := &p.rule.Layout
	for i, column := range a.schema.Columns {
		if c.format == table.Parquet && slices.Contains(a.SplitBy, i) {
			continue // Parquet chunks have this column only in their path.
		}
		// The manifest is JSON, which holds only UTF-8.
		layout.Columns = append(layout.Columns, strings.ToValidUTF8(column.Name, "\uFFFD"))
	}
	switch c.format {
	case table.CSV:
		p.dialect.Delimiter = c.delimiter(a.schema.Origin)
		p.dialect.Headless = a.schema.HasRecords && a.schema.Origin.Headless
		layout.Delimiter = string(rune(p.dialect.Delimiter))
	case table.Parquet:
		layout.Codec = string(c.compression)
	}
}

// plan decides what the commit changes, once all chunks are staged.
func (p *planner) plan(staged []manifest.File) (parts.Plan, error) {
	if len(p.kept) > 0 && len(staged) > 0 {
		if err := p.checkTimeUnit(); err != nil {
			return parts.Plan{}, err
		}
		if err := p.checkColumns(); err != nil {
			return parts.Plan{}, err
		}
	}
	plan, err := p.rule.Plan(p.folder.Stored(), staged, p.sameRows)
	if err != nil {
		return plan, err
	}
	stored := p.folder.Stored().Layout
	current := p.rule.Layout
	switch {
	case stored == nil:
		err = p.checkPeriods()
	case len(p.kept) > 0 && len(plan.Incoming) > 0 && stored.Codec != current.Codec:
		err = p.rule.MismatchError("compression", "--compress "+stored.Codec, "--compress "+current.Codec)
	}
	return plan, err
}

// checkTimeUnit refuses new chunks whose times would be spelled otherwise than those of the kept ones.
func (p *planner) checkTimeUnit() error {
	stored := ""
	if layout := p.folder.Stored().Layout; layout != nil {
		stored = layout.TimeUnit
	}
	if current := p.rule.Layout.TimeUnit; stored != current {
		return p.rule.MismatchError("times", describeTimeUnit(stored), describeTimeUnit(current))
	}
	return nil
}

func describeTimeUnit(unit string) string {
	if unit == "" {
		return "no --output-time"
	}
	return "--output-time " + unit
}

// checkColumns refuses new chunks whose columns differ from those of the kept ones.
// It goes by the manifest's layout. It reads the chunks if there is no layout, or if they are Parquet and so have types too.
func (p *planner) checkColumns() error {
	f := p.folder
	current := p.rule.Layout
	if stored := f.Stored().Layout; stored != nil && p.dialect.Format != table.Parquet {
		if stored.Delimiter != current.Delimiter {
			return p.rule.MismatchError("delimiter", fault.Quote(stored.Delimiter), fault.Quote(current.Delimiter))
		}
		return p.compareNames(stored.Columns, current.Columns)
	}
	keptPaths := p.pathsOf(p.kept[:1])
	stagedPaths := []string{f.StagedPath(0)}
	if p.dialect.hasKeys() {
		// Any one chunk may lack some keys, so all of them are read.
		keptPaths = p.pathsOf(p.kept)
		for i := 1; i < len(f.Staged()); i++ {
			stagedPaths = append(stagedPaths, f.StagedPath(i))
		}
	}
	kept, err := p.inspector.Columns(keptPaths, p.dialect)
	if err != nil {
		return err
	}
	staged, err := p.inspector.Columns(stagedPaths, p.dialect)
	if err != nil {
		return err
	}
	if err := p.compareNames(namesOf(kept), namesOf(staged)); err != nil {
		return err
	}
	if p.dialect.Format != table.Parquet {
		return nil
	}
	return parquet.CheckTypes(kept, staged)
}

func (p *planner) pathsOf(chunks []manifest.File) []string {
	var paths []string
	for _, chunk := range chunks {
		paths = append(paths, p.folder.Path(chunk.Path))
	}
	return paths
}

func namesOf(columns []table.Column) []string {
	schema := table.Schema{Columns: columns}
	return schema.Names(schema.All())
}

func (p *planner) compareNames(kept, current []string) error {
	if p.dialect.hasKeys() {
		// The keys of an object have no order.
		kept = slices.Sorted(slices.Values(kept))
		current = slices.Sorted(slices.Values(current))
	}
	if slices.Equal(kept, current) {
		return nil
	}
	return p.rule.MismatchError("columns", fault.List(kept), fault.List(current))
}

// checkPeriods refuses old chunks from another --split-every or --tz. It is for a manifest that has no layout to say so.
// It has to read the rows, because a month and its first day have the same name.
func (p *planner) checkPeriods() error {
	if p.rule.Replace == parts.All || p.rule.Layout.SplitEvery == "" || p.inspector == nil {
		return nil
	}
	for _, chunk := range p.folder.Stored().Chunks {
		part := parts.Parse(chunk.Path)
		start, hasPeriod := parts.PeriodStart(part.Period)
		_, isThere := p.folder.Stored().Sizes[chunk.Path]
		if !hasPeriod || !isThere {
			continue
		}
		dialect := p.dialect
		if part.Extension != p.rule.Extension {
			dialect = Dialect{} // The chunk has another format, which the inspector works out.
		}
		fits, err := p.inspector.IsPeriod(start, p.folder.Path(chunk.Path), dialect)
		if err != nil {
			return err
		}
		if !fits {
			stored := fmt.Sprintf("the part %s from another --split-every or --tz", part)
			return p.rule.MismatchError("split", stored, "--split-every "+p.rule.Layout.SplitEvery)
		}
	}
	return nil
}

// sameRows implements parts.SameRows. It reads the chunks only if their counts and checksums do not settle the question.
func (p *planner) sameRows(old []manifest.File, numbers []int) (bool, error) {
	var staged []manifest.File
	var stagedPaths []string
	for _, number := range numbers {
		staged = append(staged, p.folder.Staged()[number])
		stagedPaths = append(stagedPaths, p.folder.StagedPath(number))
	}
	if manifest.CountRows(old) != manifest.CountRows(staged) {
		return false, nil
	}
	if slices.EqualFunc(old, staged, func(a, b manifest.File) bool { return a.SHA256 == b.SHA256 }) {
		return true, nil
	}
	oldDigest, err := p.inspector.Digest(p.pathsOf(old), p.dialect)
	if err != nil {
		return false, err
	}
	stagedDigest, err := p.inspector.Digest(stagedPaths, p.dialect)
	return oldDigest == stagedDigest, err
}
