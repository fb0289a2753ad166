package table

import "math"

// TimeUse is how much a job needs the time column.
type TimeUse uint8

// The uses of time.
const (
	TimeUnused   TimeUse = iota
	TimeOptional         // the time is only written in another format; a row without one gets NoTime
	TimeRequired
)

// Filter is what a reader does about --where and --hours.
type Filter uint8

// The ways to filter.
const (
	// NullUnmatched keeps all rows in each batch. The Texts of those that fail a condition, if any is applied, are made null.
	NullUnmatched Filter = iota
	// DropUnmatched has each batch list the rows that meet the conditions in Matches. The other rows may be left out.
	DropUnmatched
	// MarkUnmatched leaves no row out. Each batch has Matches, and flags the other rows in Dropped.
	// The reader does not apply --hours.
	MarkUnmatched
)

// Range is the times from From to Last, both included.
type Range struct{ From, Last int64 }

var (
	// AllTime leaves no row out.
	AllTime = Range{From: math.MinInt64, Last: math.MaxInt64}
	// NoTimes holds nothing, and its union with any range is that range.
	NoTimes = Range{From: math.MaxInt64, Last: math.MinInt64}
)

// Holds reports whether t lies in the range.
func (r Range) Holds(t int64) bool { return t >= r.From && t <= r.Last }

// Union returns the least range that holds both.
func (r Range) Union(other Range) Range {
	return Range{From: min(r.From, other.From), Last: max(r.Last, other.Last)}
}

// ColumnsForKeep counts the columns at the end of a ReadPlan's Numbers and Texts that are read for --keep and --keep-changes.
// Canonical, Paired and Weights do not apply to them.
type ColumnsForKeep struct {
	// NumberCount is how many Numbers are tested by --keep. Date-times among them come as nanoseconds since 1970.
	NumberCount int
	// TestedTextCount is how many Texts are tested by --keep. They lose their padding.
	TestedTextCount int
	// WatchedTextCount is how many Texts, after the tested ones, are watched by --keep-changes.
	// They lose their padding, and their numbers are spelled as under Canonical.
	WatchedTextCount int
}

// ReadPlan tells a reader what to put in its batches. Cells of other columns are never converted.
type ReadPlan struct {
	Time     TimeUse
	Filter   Filter
	Keys     []int // the columns that identify a series
	Numbers  []int // the columns to read as numbers; date-times and booleans come as numbers in their natural order
	Texts    []int // the columns to read as text
	Recorded []int // the columns that records must hold
	// WillConvertColumns is a hint that a VectorDecoder will be asked for the Recorded columns of most rows.
	WillConvertColumns bool
	// Canonical spells the numeric columns among Texts with a decimal point and without separators or units: 1.234,5 as 1234.5.
	Canonical bool
	// Paired serves to compare numbers quickly and yet exactly. Each column of Numbers is among Texts too, in the same order.
	// A cell goes to Numbers if no other value rounds to its float. Otherwise it goes to Texts, and Numbers has a NaN.
	Paired bool
	// Weights says that Numbers are sampling weights, so a row is bad if one of them is negative or infinite.
	Weights        bool
	ColumnsForKeep ColumnsForKeep
	// WillParseRecords says that the numbers in records will be parsed too, for output in another format.
	WillParseRecords bool
	// WatchesTextColumns is for a job that works on every numeric column. The reader then watches the columns
	// whose first rows had only words, in case they prove to hold numbers.
	WatchesTextColumns bool
	// WouldUse, if set, reports whether the job would have used a column that the schema lacks. Such a column raises a doubt.
	WouldUse func(NewColumn) bool

	// The rest are hints, which a reader may ignore.
	FewRecords  bool   // few records will be asked for
	Range       *Range // rows beyond it may be left out
	Skim        bool   // all but the first and last rows of each input may be left out
	MayMiscount bool   // no record will be asked for, and the number of rows may be off
}

// ValueColumns returns Numbers and Texts without the columns of --keep and --keep-changes, which come last.
func (p *ReadPlan) ValueColumns() (numbers, texts []int) {
	keep := p.ColumnsForKeep
	numbers = p.Numbers[:len(p.Numbers)-keep.NumberCount]
	texts = p.Texts[:len(p.Texts)-keep.TestedTextCount-keep.WatchedTextCount]
	return numbers, texts
}
