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

// Flags are what the user has said about the columns. Where a field is zero, the data decides.
type Flags struct {
	Nulls   []string
	Decimal number.Mark
	Keys    []string // --by
	Numeric []string // --values
	Strings []string // the names that --type makes strings

	Time       []string
	NoTime     bool
	Rate       *timestamp.Rate // with NoTime: the rows come at this rate
	TimeFormat timestamp.Format
	Calendar   timestamp.Calendar // completes a TimeFormat that has no year
	DateOrder  timestamp.Order
	TimeUnit   time.Duration
	InputZone  *timestamp.Zone
	Zone       *timestamp.Zone
	TimeFlags  []string // the texts of the bounds and durations in flags; ticks must be fine enough for them
}

// Input is a table as its headers and footers describe it, and a way to see its cells.
type Input struct {
	Sample Sample
	// Columns lists all columns. A column's kind is empty if its cells have to decide the kind.
	Columns []table.Column
	// FileColumnCount is how many of the Columns come from the files' contents. The ones after them come from the files' paths.
	FileColumnCount int
	// Unfiltered also shows the rows that --where drops. It is set only if Sample applies --where.
	Unfiltered Sample
	// Greatest, if set, returns the greatest number in a column of the first file, where its statistics tell that.
	Greatest func(column int) (greatest float64, isKnown bool)
	// Compared lists the columns that --where compares with a value.
	Compared []int
	// Delimiters has an entry for each file. The entry is zero for a file that is not read, or is not delimited text.
	Delimiters []byte
	// CommaFiles lists, in rising order, the files that are known from elsewhere to have a decimal comma.
	CommaFiles []int
	// LayoutAdvice is a clause for the message that no column looks like time. It says how to get other columns from the
	// input, and may be empty.
	LayoutAdvice string

	IsDelimited   bool // every cell is bare text, as in CSV
	DeclaresKinds bool // a text column is text by declaration, as in Parquet
	IsLive        bool // the run cannot start over, so the first schema has to last
}

// Needs say what Infer has to work out for a job.
type Needs struct {
	Time table.TimeUse
	// AllNumericColumns says that the job works on every numeric column. Infer then finds out which text columns read as
	// numbers.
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
	IsNamed   []bool               // by column: --values names it, or it is a time whose cells have a unit
	Time      TimeRules
	// YearDoubts has an entry for each column whose dates may start with a two-digit year.
	// A scan raises it only if it reads that column's dates.
	YearDoubts map[int]*table.DoubtError

	// MayHaveUnits is false if a row below the header has to be data, however much it looks like units.
	MayHaveUnits bool
	// MayHideComma says that the decimal mark may be a comma although the probe shows none. The probe has cells such as 1.234,
	// whose point may separate thousands, and no cell such as 2.6.
	MayHideComma bool

	emptyColumns []int // the columns that have only nulls in the probe, so that their kind is a guess
	wordColumns  []int // the text columns that have only a few distinct words in the probe
}

// snapshot copies a schema that is still being worked on. A search needs a copy, as its goroutines may still read the schema
// after Search has returned.
func (s *Schema) snapshot() *Schema {
	copied := *s
	copied.Schema = new(*s.Schema)
	copied.Columns = slices.Clone(s.Columns)
	copied.Spellings = slices.Clone(s.Spellings)
	return &copied
}

// HasTimeInParts reports a time that has a column each for the year, the month, the day and perhaps more.
func (s *Schema) HasTimeInParts() bool { return len(s.TimeColumns) >= timestamp.MinParts }

// TimeRules say how the cells of the time column become ticks.
type TimeRules struct {
	Zone        *timestamp.Zone // of times that have no offset
	NeedsOffset bool            // a time without an offset is an error, as --tz is given and --input-tz is not
	LacksYear   bool            // the format has no year, so each time is completed from the rows before it
	Rounds      bool            // a numeric time with more decimal places than the scale is rounded
	MayRefine   bool            // unless Rounds is set, such a time raises a doubt that asks for a finer scale
	EndsInClock bool            // the time columns are a year, a month, a day and a whole time of day
	// IsGuessedPair says that a date and a time of day were joined only because the probe has some date twice.
	IsGuessedPair bool
	// IsUnreadable says that the probe has times, and none in a known spelling.
	IsUnreadable bool
	// Advice is a clause for messages. It names flags that might read the times better, and may be empty.
	Advice string
}

// inference is one call of Infer.
type inference struct {
	input    Input
	flags    Flags
	learned  *Learned
	schema   *Schema    // as far as it is known
	profiles []*profile // by column; an entry is nil until its column is probed
}

// Infer works out a schema from the probe and all that was learnt since. It changes none of its arguments.
func Infer(ctx context.Context, input Input, flags Flags, needs Needs, learned *Learned) (*Schema, error) {
	if table.HasPattern(flags.Numeric) {
		var err error
		flags.Numeric, err = expandValuePatterns(ctx, input, flags, needs, learned)
		if err != nil {
			return nil, err
		}
	}
	return inferNamed(ctx, input, flags, needs, learned)
}

// expandValuePatterns returns the names of the columns that --values selects. A pattern never selects the time column, so a
// first inference without --values has to find that column.
func expandValuePatterns(ctx context.Context, input Input, flags Flags, needs Needs, learned *Learned) ([]string, error) {
	patterns := flags.Numeric
	flags.Numeric = nil
	schema, err := inferNamed(ctx, input, flags, needs, learned)
	if err != nil {
		return nil, err
	}
	columns, err := schema.FindValues("--values", patterns, schema.Keys)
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
	in.inferSpellings()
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

// ProbeSpelling returns the spelling with which dates are read before the order of day and month is known.
func (f *Flags) ProbeSpelling() timestamp.Spelling {
	return timestamp.Spelling{Packed: true, Order: cmp.Or(f.DateOrder, timestamp.DayFirst), Format: f.TimeFormat}
}

// filter returns the columns for which keep is true.
func filter(columns []int, keep func(column int) bool) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !keep(column) })
}
