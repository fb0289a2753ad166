package table

import "math"

// TimeUse is how much a job needs the time column.
type TimeUse uint8

// The uses of time.
const (
	TimeUnused   TimeUse = iota
	TimeOptional         // only to spell it in another format: a row without one gets NoTime
	TimeRequired
)

// Filter is what a reader does about --where and --hours.
type Filter uint8

// The ways to filter.
const (
	Unfiltered    Filter = iota
	DropUnmatched        // each batch lists its Matches, and rows that are none may be left out
	MarkUnmatched        // no row is left out, and each batch has Dropped too. The reader does not apply --hours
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

// KeepColumns counts the columns at the end of a plan's Numbers and Texts that serve --keep and --keep-changes.
// Canonical, Paired and Weights do not apply to them.
type KeepColumns struct {
	NumberCount      int // of conditions; date-times come as nanoseconds since 1970
	TestedTextCount  int // the Texts of conditions, which lose their padding
	WatchedTextCount int // the Texts after those, which lose their padding and have their numbers plain
}

// ReadPlan tells a reader what to put in its batches. Cells of other columns are never converted.
type ReadPlan struct {
	Time      TimeUse
	Filter    Filter
	Keys      []int
	Numbers   []int // date-times and booleans come as numbers in their natural order
	Texts     []int
	Recorded  []int // the columns that records must hold
	Canonical bool  // Texts has the numbers of numeric columns in their plain form
	// Paired says that each column of Numbers is among Texts too, in the same order, and that a cell is in
	// just one of them: in Numbers if no other value has its float, and else in Texts, beside a NaN.
	Paired bool
	// Weights says that a row is bad if one of its Numbers is negative or infinite.
	Weights     bool
	KeepColumns KeepColumns
	// Interpreted says that the records' numbers will be read too, for output in another format.
	Interpreted bool
	// AllValues says that the job is meant for every column of values, so those that start out as words are watched.
	AllValues bool

	// The rest are hints, which a reader may ignore.
	FewRecords  bool   // few records will be asked for
	Range       *Range // rows beyond it may be left out
	Skim        bool   // all but the first and last rows of each input may be left out
	MayMiscount bool   // no record will be asked for, and the number of rows may be off
}

// WithoutKeepColumns returns Numbers and Texts without the columns of --keep and --keep-changes, which come last.
func (p *ReadPlan) WithoutKeepColumns() (numbers, texts []int) {
	return p.Numbers[:len(p.Numbers)-p.KeepColumns.NumberCount], p.Texts[:len(p.Texts)-p.KeepColumns.TestedTextCount-p.KeepColumns.WatchedTextCount]
}
