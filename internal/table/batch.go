package table

import (
	"math"
	"sync/atomic"

	"tsthin/internal/timestamp"
)

// TimeUse is how much a job needs the time column.
type TimeUse uint8

// The uses of time.
const (
	TimeUnused   TimeUse = iota
	TimeOptional         // only to spell it in another format: a row without one gets NoTime
	TimeRequired
)

// Range is the times from From to Last, both included.
type Range struct{ From, Last int64 }

// AllTime leaves no row out.
var AllTime = Range{math.MinInt64, math.MaxInt64}

// Holds reports whether t lies in the range.
func (r Range) Holds(t int64) bool { return t >= r.From && t <= r.Last }

// Plan tells a reader what to put in its batches. Cells of other columns are never converted.
type Plan struct {
	Time      TimeUse
	Keys      []int
	Numbers   []int // date-times and booleans come as numbers in their natural order
	Texts     []int
	Canonical bool // Texts has the numbers of numeric columns in their plain form
	// Paired says that each column of Numbers is among Texts too, in the same order, and that a cell is in just one of them:
	// in Numbers if no other value has its float, and else in Texts, beside a NaN.
	Paired bool
	// Interpreted says that the records' numbers will be read too, for output in another format.
	Interpreted bool
	// AllValues says that the job is meant for every column of values, so those that start out as words are watched.
	AllValues bool

	Recorded []int  // the columns that records must hold
	Sparse   bool   // few records will be asked for
	Range    *Range // the reader may leave out rows beyond it
	Skim     bool   // the reader may leave out all but the first and last rows of each input
	Guess    bool   // no record will be asked for, and the number of rows may be off
}

// BadRow is a row that cannot be used.
type BadRow struct {
	Row     int32 // in the batch; if it is Absent, the next one
	Place   Place
	Problem string
	Absent  bool        // it could not even be split into cells
	Timed   bool        // its time was read, so a range may excuse it
	Fatal   bool        // it cannot be skipped
	Doubt   *DoubtError // set if the row may yet prove fine
}

// Fold is a row whose clock reading occurs twice. Its time is the first; the second is Repeat later.
type Fold struct {
	Row    int32
	Repeat int64
}

// Run is the rows of one series within a batch.
type Run struct {
	Key      []byte
	Series   int32 // set by the consumer
	From, To int32
	Rising   bool // each time is greater than the one before
}

// Batch is a few thousand consecutive rows of the input, and the unit of parallel work.
//
// Its buffers belong to whoever made it, and are filled again once nobody refers to it. A function that is
// handed a batch may use it during the call. To use it for longer, it calls Retain, and later Release.
type Batch struct {
	Rows
	Keys  []Texts
	Bad   []BadRow // in row order
	Folds []Fold
	// Readings holds, by the source's rows, times that lack their year. Times is then to be completed from it.
	Readings []timestamp.Reading
	Novel    []Novelty
	Runs     []Run // set once the rows are filtered and grouped by series

	KeyBytes []byte // holds the groups' keys

	Bytes      int64  // roughly, the memory that it keeps
	Recycle    func() // is called when the last reference has gone
	references atomic.Int32
}

// Novelty is a column that the schema lacks.
type Novelty struct {
	Name  string
	Place Place
	Kind  CellKind // Number if the batch has one, and else that of its first cell that is not null
}

// Retain adds a reference. It may be called concurrently, by anyone who has one.
func (b *Batch) Retain() { b.references.Add(1) }

// Release ends a reference.
func (b *Batch) Release() {
	if b.references.Add(-1) == 0 && b.Recycle != nil {
		b.Recycle()
	}
}
