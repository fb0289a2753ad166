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
	"tsthin/writers/internal/parts"
	"tsthin/writers/parquet"
)

// Replace is a value of --replace.
type Replace = parts.Replace

// ReplaceRange replaces the periods between two bounds.
const ReplaceRange = parts.Range

// Periods describes the periods of --split-every.
type Periods struct {
	Every, Zone string // each has one spelling for one meaning
	From, To    string // under ReplaceRange: the names of its first period, and of the one after its last
}

// Dialect is how to read the chunks of a run.
type Dialect struct {
	Format    table.Format
	Delimiter byte
	Headless  bool
}

// Inspector reads chunks back. The driver supplies it, since writers cannot read.
type Inspector interface {
	// Columns returns all columns that the files have.
	Columns(paths []string, dialect Dialect) ([]table.Column, error)
	// Digest sums up the rows in order, however they are compressed, encoded and cut into files.
	Digest(paths []string, dialect Dialect) ([sha256.Size]byte, error)
	// IsPeriod reports whether one of the run's periods starts at a clock reading, and holds the file's rows.
	IsPeriod(start time.Time, path string, dialect Dialect) (bool, error)
}

// succession checks a run's chunks against those that its folder holds, where names alone do not tell.
type succession struct {
	folder    *folder
	rule      parts.Rule
	inspector Inspector // nil if the run has no input, and so no chunk
	dialect   Dialect
	kept      []manifest.File
	// keptColumns has the types of the kept chunks, if they are Parquet.
	keptColumns []table.Column
}

// newSuccession refuses a run whose format or split does not go with the chunks that it would keep.
func (o *Output) newSuccession(f *folder, a *Attempt) (*succession, error) {
	s := &succession{folder: f, inspector: o.Inspector, dialect: Dialect{Format: o.choice.format}}
	s.rule = parts.Rule{Folder: f.name, Replace: o.options.Replace, Extension: a.extension}
	if o.options.Periods != nil {
		periods, err := o.options.Periods(a.shape.Axis)
		if err != nil {
			return nil, err
		}
		s.rule.From, s.rule.To = periods.From, periods.To
		s.rule.Layout = manifest.Layout{SplitEvery: periods.Every, Zone: periods.Zone}
	}
	for _, column := range a.SplitBy {
		s.rule.SplitBy = append(s.rule.SplitBy, a.shape.Columns[column].Name)
	}
	if len(a.shape.Columns) == 0 && len(f.stored.Chunks) > 0 {
		// An input of zero bytes has no columns or format that could differ.
		s.rule.Adopt(f.stored.Chunks[0])
	}
	s.describeFiles(o.choice, a)
	var err error
	if s.kept, err = s.rule.Kept(f.stored); err != nil {
		return nil, err
	}
	if len(s.kept) > 0 && s.dialect.Format == table.Parquet && s.inspector != nil {
		s.keptColumns, err = s.inspector.Columns(f.pathsOf(s.kept[:1]), s.dialect)
	}
	return s, err
}

// describeFiles records what the names of the run's chunks do not say.
func (s *succession) describeFiles(c choice, a *Attempt) {
	layout := &s.rule.Layout
	for i, column := range a.shape.Columns {
		if c.format != table.Parquet || !slices.Contains(a.SplitBy, i) {
			layout.Columns = append(layout.Columns, strings.ToValidUTF8(column.Name, "\uFFFD")) // JSON holds nothing else.
		}
	}
	switch c.format {
	case table.CSV:
		s.dialect.Delimiter = c.delimiter(a.shape.Origin)
		s.dialect.Headless = a.shape.Rows && a.shape.Origin.Headless
		layout.Delimiter = string(rune(s.dialect.Delimiter))
	case table.Parquet:
		layout.Codec = string(c.compression)
	}
}

// plan decides what the commit changes, once all chunks are staged.
func (s *succession) plan() (parts.Plan, error) {
	if len(s.kept) > 0 && len(s.folder.chunks) > 0 {
		if err := s.checkColumns(); err != nil {
			return parts.Plan{}, err
		}
	}
	plan, err := s.rule.Plan(s.folder.stored, s.folder.chunks, s.sameRows)
	if err != nil {
		return plan, err
	}
	stored, own := s.folder.stored.Layout, s.rule.Layout
	switch {
	case stored == nil:
		err = s.checkPeriods()
	case len(s.kept) > 0 && len(plan.Incoming) > 0 && stored.Codec != own.Codec:
		err = s.rule.Unlike("compression", "--compress "+stored.Codec, "--compress "+own.Codec)
	}
	return plan, err
}

// checkColumns goes by the manifest if that records the columns, and else by the chunks.
func (s *succession) checkColumns() error {
	f, own := s.folder, s.rule.Layout
	if stored := f.stored.Layout; stored != nil && s.dialect.Format != table.Parquet {
		if stored.Delimiter != own.Delimiter {
			return s.rule.Unlike("delimiter", fault.Quote(stored.Delimiter), fault.Quote(own.Delimiter))
		}
		return s.compareNames(stored.Columns, own.Columns)
	}
	keptPaths, stagedPaths := f.pathsOf(s.kept[:1]), []string{f.stagePath("new", 0)}
	if s.dialect.Format == table.NDJSON {
		// Any one chunk may lack some keys.
		keptPaths = f.pathsOf(s.kept)
		for i := 1; i < len(f.chunks); i++ {
			stagedPaths = append(stagedPaths, f.stagePath("new", i))
		}
	}
	kept, err := s.inspector.Columns(keptPaths, s.dialect)
	if err != nil {
		return err
	}
	staged, err := s.inspector.Columns(stagedPaths, s.dialect)
	if err != nil {
		return err
	}
	if err := s.compareNames(namesOf(kept), namesOf(staged)); err != nil || s.dialect.Format != table.Parquet {
		return err
	}
	return parquet.CheckTypes(kept, staged)
}

func namesOf(columns []table.Column) []string {
	schema := table.Schema{Columns: columns}
	return schema.Names(schema.All())
}

func (s *succession) compareNames(kept, own []string) error {
	if s.dialect.Format == table.NDJSON {
		// The keys of an object have no order.
		kept = slices.Sorted(slices.Values(kept))
		own = slices.Sorted(slices.Values(own))
	}
	if slices.Equal(kept, own) {
		return nil
	}
	return s.rule.Unlike("columns", fault.List(kept), fault.List(own))
}

// checkPeriods is for a manifest that does not record its periods. The name of a month is also that of its first day.
func (s *succession) checkPeriods() error {
	if s.rule.Replace == parts.All || s.rule.Layout.SplitEvery == "" || s.inspector == nil {
		return nil
	}
	for _, chunk := range s.folder.stored.Chunks {
		part := parts.Of(chunk.Path)
		start, hasPeriod := parts.PeriodStart(part.Period)
		if _, isThere := s.folder.stored.Sizes[chunk.Path]; !hasPeriod || !isThere {
			continue
		}
		dialect := s.dialect
		if part.Extension != s.rule.Extension {
			dialect = Dialect{}
		}
		fits, err := s.inspector.IsPeriod(start, s.folder.at(chunk.Path), dialect)
		if err != nil {
			return err
		}
		if !fits {
			return s.rule.Unlike("split", fmt.Sprintf("the part %s from another --split-every or --tz", part), "--split-every "+s.rule.Layout.SplitEvery)
		}
	}
	return nil
}

// sameRows reads the chunks only if their counts and checksums leave it open.
func (s *succession) sameRows(old []manifest.File, numbers []int) (bool, error) {
	var staged []manifest.File
	var stagedPaths []string
	for _, number := range numbers {
		staged = append(staged, s.folder.chunks[number])
		stagedPaths = append(stagedPaths, s.folder.stagePath("new", number))
	}
	if manifest.CountRows(old) != manifest.CountRows(staged) {
		return false, nil
	}
	if slices.Equal(old, staged) {
		return true, nil
	}
	oldDigest, err := s.inspector.Digest(s.folder.pathsOf(old), s.dialect)
	if err != nil {
		return false, err
	}
	stagedDigest, err := s.inspector.Digest(stagedPaths, s.dialect)
	return oldDigest == stagedDigest, err
}
