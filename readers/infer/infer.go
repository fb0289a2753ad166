package infer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Flags are what the user has said about the columns. A zero value leaves it to the data.
type Flags struct {
	Nulls   []string
	Decimal number.Mark
	Keys    []string // --by
	Numeric []string // --values

	Time       []string
	NoTime     bool
	Rate       *timestamp.Rate // with NoTime: the rows come at this rate
	TimeFormat timestamp.Format
	Calendar   timestamp.Calendar // completes a TimeFormat that has no year
	DateOrder  timestamp.Order
	TimeUnit   time.Duration
	InputZone  *timestamp.Zone
	Zone       *timestamp.Zone
	TimeFlags  []string // bounds and durations, which numeric time must be fine enough for
}

// Input is a table as its headers and footers describe it, and a way to see its cells.
type Input struct {
	Sample Sample
	// Columns has an empty kind wherever the cells have to decide it.
	Columns []table.Column
	// OwnColumns is how many of them come from the files. The rest come from the files' paths.
	OwnColumns int
	// Unfiltered is set if Sample applies --where. It shows all rows.
	Unfiltered Sample
	// Greatest, if set, returns the greatest number in a column of the first file, where its statistics tell that.
	Greatest func(column int) (greatest float64, isKnown bool)
	// Compared lists the columns that --where compares with a value.
	Compared []int
	// Delimiters has an entry for each file, which is zero unless it is delimited text that is read.
	Delimiters []byte
	// LayoutAdvice is a clause that says how to get other columns from the input, should these have no time. It may be empty.
	LayoutAdvice string

	IsDelimited   bool // every cell is bare text, as in CSV
	DeclaresKinds bool // a text column is text by declaration, as in Parquet
	IsLive        bool // the run cannot start over, so the first schema has to last
}

// Needs are what a job needs to have worked out.
type Needs struct {
	Time table.TimeUse
	// AllNumericColumns says that the job is meant for every column of values, so it must know which texts read as numbers.
	AllNumericColumns bool
}

// Schema says what the columns hold and how their cells are read.
// It never changes once it is in use, so any number of goroutines may read it.
type Schema struct {
	*table.Schema
	Keys []int

	Nulls     Nulls
	Marks     []*Marks             // by file
	Spellings []timestamp.Spelling // by column
	IsNamed   []bool               // by column: --values makes it numeric
	Time      TimeRules

	// MayHaveUnits is false if a row below the header has to be data, however much it looks like units.
	MayHaveUnits bool
	// MayHideComma says that the probe has cells like 1.234, and none that shows how they are meant.
	MayHideComma bool

	emptyColumns []int // they have no cell in the probe, so their kind is a guess
	wordColumns  []int // they have only a few distinct words in the probe
}

// snapshot copies a schema that is still being worked on. A search needs that, as its goroutines may outlive it.
func (s *Schema) snapshot() *Schema {
	copied := *s
	copied.Schema = new(*s.Schema)
	copied.Columns = slices.Clone(s.Columns)
	copied.Spellings = slices.Clone(s.Spellings)
	return &copied
}

// HasTimeInParts reports a time that has a column each for the year, the month, the day and perhaps more.
func (s *Schema) HasTimeInParts() bool { return len(s.TimeColumns) >= timestamp.LeastParts }

// TimeRules say how the cells of the time column become ticks.
type TimeRules struct {
	Zone        *timestamp.Zone // of times that have no offset
	NeedsOffset bool            // a time without one cannot be placed
	LacksYear   bool            // the format has none, so the rows before a time have to complete it
	Rounds      bool            // a number with more places than the scale is rounded
	MayRefine   bool            // if it is not rounded, it calls for a finer scale
	EndsInClock bool            // of a time in parts: the fourth and last is a time of day
	// IsUnreadable says that the probe has times, and none in a known spelling.
	IsUnreadable bool
	// Advice is a clause that names the flags which would read such times, or numeric ones, as dates. It may be empty.
	Advice string
	// YearDoubt is set if the dates may start with a two-digit year. Only a scan that reads the times raises it.
	YearDoubt *table.DoubtError
}

// inference is one call of Infer.
type inference struct {
	input    Input
	flags    Flags
	learned  *Learned
	schema   *Schema    // as far as it is known
	profiles []*profile // by column; nil until it is probed
}

// Infer works out a schema from the probe and all that was learnt since. It changes none of its arguments.
func Infer(ctx context.Context, input Input, flags Flags, needs Needs, learned *Learned) (*Schema, error) {
	if table.HasPattern(flags.Numeric) {
		var err error
		flags.Numeric, err = valueNames(ctx, input, flags, needs, learned)
		if err != nil {
			return nil, err
		}
	}
	return inferNamed(ctx, input, flags, needs, learned)
}

// valueNames spells out the patterns of --values. They pass over the time, which has to be found first.
func valueNames(ctx context.Context, input Input, flags Flags, needs Needs, learned *Learned) ([]string, error) {
	lists := flags.Numeric
	flags.Numeric = nil
	schema, err := inferNamed(ctx, input, flags, needs, learned)
	if err != nil {
		return nil, err
	}
	columns, err := schema.FindValues("--values", lists, schema.Keys)
	return schema.Names(columns), err
}

// inferNamed is Infer for flags whose value columns are all given by name.
func inferNamed(ctx context.Context, input Input, flags Flags, needs Needs, learned *Learned) (*Schema, error) {
	count := len(input.Columns)
	in := &inference{input: input, flags: flags, learned: learned, profiles: make([]*profile, count)}
	in.schema = &Schema{
		Schema:    &table.Schema{Columns: slices.Clone(input.Columns)},
		Nulls:     NewNulls(flags.Nulls),
		Spellings: make([]timestamp.Spelling, count),
		IsNamed:   make([]bool, count),
		Time:      TimeRules{Zone: flags.InputZone, NeedsOffset: flags.Zone != nil && flags.InputZone == nil},
	}
	keys, err := in.schema.Find("--by", flags.Keys)
	if err != nil {
		return nil, err
	}
	in.schema.Keys = keys
	if err := in.inferKinds(ctx); err != nil {
		return nil, err
	}
	if err := in.inferMarks(ctx); err != nil {
		return nil, err
	}
	if err := in.inferTime(ctx, needs.Time); err != nil {
		return nil, err
	}
	in.inferDateOrders()
	in.schema.MayHaveUnits = in.mayHaveUnits(needs.Time)
	in.schema.MayHideComma = in.mayHideComma()
	in.schema.emptyColumns = in.emptyColumns()
	if needs.AllNumericColumns {
		if err := in.findNumerals(ctx); err != nil {
			return nil, err
		}
	}
	in.schema.wordColumns = in.wordColumns()
	return in.schema, nil
}

// ProbeSpelling reads dates before the order of day and month is known.
func (f *Flags) ProbeSpelling() timestamp.Spelling {
	return timestamp.Spelling{Packed: true, Order: cmp.Or(f.DateOrder, timestamp.DayFirst), Format: f.TimeFormat}
}

// filter returns the columns for which keep is true.
func filter(columns []int, keep func(column int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !keep(column) })
}
