package readers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding"

	"tsthin/internal/fault"
	"tsthin/internal/fsys"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/csv"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
	"tsthin/readers/ndjson"
	"tsthin/readers/parquet"
)

// Options say how to read. Zero values leave it to the data.
type Options struct {
	Format     table.Format
	Delimiter  byte
	Skip       *int
	NoHeader   bool
	Encoding   encoding.Encoding
	Nulls      []string
	Decimal    number.Mark
	FileColumn string
	Keys       []string
	Numeric    []string

	Time            []string
	NoTime          bool
	TimeFormat      timestamp.Format
	Calendar        timestamp.Calendar // completes a TimeFormat that has no year
	DateOrder       timestamp.Order
	TimeUnit        time.Duration
	InputZone, Zone *timestamp.Zone
	Ambiguous       Ambiguous
	TimeFlags       []string // bounds and durations, which numeric time must be fine enough for

	Live      bool
	Threads   int
	BlockSize int
	FS        fsys.FS
	TempDir   string
	Progress  *atomic.Int64
}

// Ambiguous settles clock readings that occur twice.
type Ambiguous string

// The choices.
const (
	Earlier Ambiguous = "earlier"
	Later   Ambiguous = "later"
)

// Table is all inputs as one table. Describe must be called before anything is read.
type Table struct {
	Schema *table.Schema
	Keys   []int

	options  Options
	nulls    nulls
	format   table.Format
	parts    []*part
	sources  []*source.Source
	keys     ndjson.Shape
	repeated int64 // header lines among the rows of the latest scan
	opener   *opener

	learned    learned
	ownColumns int // those that come from the files, before any from their paths
	profiles   []*profile
	reading    *reading
}

// part is an input that has content.
type part struct {
	Input
	number  int         // among the inputs
	file    format.File // nil if it is spared
	binding *binding
	marks   *marks
	fixed   map[int]table.Cell // its partitions and path, by column
}

// Open looks at the start of each input.
func Open(ctx context.Context, inputs []Input, options Options) (*Table, error) {
	if options.BlockSize == 0 {
		options.BlockSize = text.BlockSize
	}
	if options.Progress == nil {
		options.Progress = new(atomic.Int64)
	}
	t := &Table{options: options, nulls: newNulls(options.Nulls), learned: newLearned()}
	o := opener{Table: t, csv: csv.Opener{Delimiter: options.Delimiter, Skip: -1, NoHeader: options.NoHeader, Kind: t.sniffKind, BlockSize: options.BlockSize}}
	if options.Skip != nil {
		o.csv.Skip = *options.Skip
	}
	if options.Format == table.TSV && options.Delimiter == 0 {
		o.csv.Delimiter = '\t'
	}
	o.settings = &source.Settings{FS: options.FS, TempDir: options.TempDir, Encoding: options.Encoding, Live: options.Live, Progress: options.Progress}
	t.opener = &o
	parts := make([]*part, len(inputs))
	for i, input := range inputs {
		parts[i] = &part{Input: input, number: i}
	}
	if err := o.addAll(ctx, parts); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (o *opener) addAll(ctx context.Context, parts []*part) (err error) {
	o.parts = nil
	for _, in := range parts {
		if in.file != nil || in.Pruned != nil {
			o.parts = append(o.parts, in)
		} else if err := o.add(ctx, in); err != nil {
			return err
		}
	}
	if o.format == table.NDJSON {
		_, err = o.findKeys(ctx, true)
	}
	return err
}

type opener struct {
	*Table
	csv      csv.Opener
	parquet  parquet.Opener
	first    string
	settings *source.Settings
}

func (o *opener) add(ctx context.Context, input *part) error {
	src, err := source.New(ctx, o.settings, input.Path, input.Info, input.Stdin)
	if err != nil {
		return err
	}
	o.sources = append(o.sources, src)
	head, err := src.Identify()
	if err != nil || len(head) == 0 {
		return err
	}
	kind, err := o.formatOf(src, head)
	if err != nil {
		return err
	}
	file, err := o.openFile(kind, src, head)
	switch {
	case err != nil || file == nil:
		return err
	case o.format == "":
		o.format, o.first = kind, input.Path
	case o.format != kind:
		return fault.Data(fmt.Sprintf("%s is %s but %s is %s; all inputs must have one format", input.Path, kind, o.first, o.format))
	}
	input.file, o.parts = file, append(o.parts, input)
	return context.Cause(ctx)
}

func (o *opener) formatOf(src *source.Source, head []byte) (table.Format, error) {
	switch given := o.options.Format; {
	// A delimiter that is a control character makes text look binary.
	case given == table.TSV, given == "" && o.options.Delimiter != 0 && o.options.Delimiter < '\t', given == "" && o.options.Delimiter > '\r' && o.options.Delimiter < ' ':
		return table.CSV, nil
	case given != "":
		return given, nil
	}
	return src.FormatOf(head)
}

func (o *opener) openFile(kind table.Format, src *source.Source, head []byte) (format.File, error) {
	switch kind {
	case table.NDJSON:
		return ndjson.Open(src, head, &o.keys, o.options.BlockSize), nil
	case table.Parquet:
		if o.options.Live {
			return nil, fault.Usage("--stream cannot read Parquet, which needs the whole file")
		}
		return o.parquet.Open(src)
	}
	file, err := o.csv.Open(src, head)
	if file == nil {
		return nil, err
	}
	if o.learned.unitsAreRows {
		file.KeepUnitRows()
	}
	return file, nil
}

// Close drops the copies of pipes.
func (t *Table) Close() {
	for _, src := range t.sources {
		src.Close()
	}
}

// IsEmpty reports that there is not even a header.
func (t *Table) IsEmpty() bool { return t.format == "" }

// RespellsTimes reports whether even output in the input's format needs the rows' times, because
// Parquet inputs that differ in a column's type are written by their values.
func (t *Table) RespellsTimes() bool { return t.format == table.Parquet && t.Schema.Origin.Verbatim == 0 }

// Format returns the format of the inputs.
func (t *Table) Format() table.Format { return t.format }

// DroppedLines counts the title, comment and unit lines.
func (t *Table) DroppedLines() (lines int64) {
	for _, in := range t.parts {
		if file, isCSV := in.file.(*csv.File); isCSV {
			lines += int64(file.Dropped())
		}
	}
	return lines
}

// RepeatedLines counts the lines from the top of a file that the latest Scan met again among its rows.
func (t *Table) RepeatedLines() int64 { return t.repeated }

// verify fails if an input has changed since it was found.
func (t *Table) verify() error {
	for _, src := range t.sources {
		err := src.Verify()
		if errors.Is(err, source.ErrGrew) {
			return &table.DoubtError{Topic: table.LastRecord, Value: src.Name}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Size returns the bytes that one pass reads, or -1 if there is a pipe.
func (t *Table) Size() (size int64) {
	for _, src := range t.sources {
		if src.Size() < 0 {
			return -1
		}
		size += src.Size()
	}
	return size
}

// Rewindable reports whether all inputs can still be read from their start.
func (t *Table) Rewindable() bool {
	return !t.options.Live && !slices.ContainsFunc(t.sources, func(src *source.Source) bool { return !src.Rewindable() })
}

// KeepAll lifts the cap on the copies of pipes.
func (t *Table) KeepAll() {
	for _, src := range t.sources {
		src.KeepAll()
	}
}

// KeepNoMore ends the copying of pipes. Only one more scan can follow.
func (t *Table) KeepNoMore() {
	for _, src := range t.sources {
		src.KeepNoMore()
	}
}

// Path returns the path of a row's input.
func (t *Table) Path(place table.Place) string { return t.parts[place.Part].Path }

// Where spells a place for a message.
func (t *Table) Where(place table.Place) string {
	if t.format == table.Parquet {
		return t.Path(place) + ": row " + strconv.FormatInt(place.Line, 10)
	}
	return t.Path(place) + ":" + strconv.FormatInt(place.Line, 10)
}
