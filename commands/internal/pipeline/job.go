// Package pipeline is the one driver of all commands. It reads, orders and
// writes; a command hands it a reducer for each series.
package pipeline

import (
	"errors"
	"io"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/readers"
	"tsthin/windowing"
	"tsthin/writers"
)

// Options are the flags that all commands share.
type Options struct {
	Inputs readers.Inputs
	Read   readers.Options
	Write  *writers.Options // nil for a command that writes no rows
	Budget *spill.Budget

	From, To   string
	SkipBad    bool
	Sort       bool
	Policy     windowing.Policy // empty unless it was given
	Shard      windowing.Shard
	SplitEvery *windowing.Spec
	AllowEmpty bool

	Stderr         io.Writer
	IsTerminal     bool // stderr
	Verbose, Quiet bool
	Notes          []string // on what happened before the run
}

// Scope is the columns that a job looks at without their being named.
type Scope uint8

// The scopes.
const (
	NamedColumns Scope = iota
	NumericColumns
	AllColumns
)

// Job is a command, before the input is known.
type Job struct {
	NeedsTime bool
	Ordered   bool // reducers see each series in time order, with duplicates settled
	Scope     Scope
	Layout    Layout
	// Plan is called again whenever the schema changes.
	Plan func(*Setting) (*Task, error)
}

// Layout is the shape of the output.
type Layout string

// The layouts. Computed rows are a task's Lead, the keys, and its Rest.
const (
	Rows     Layout = "rows"
	Long     Layout = "long"
	Windows  Layout = "windows"
	Computed Layout = "computed"
)

// spellsKeys reports whether rows are built around the keys of their series, rather than from a row of the input.
func (l Layout) spellsKeys() bool { return l == Windows || l == Computed }

// Setting is what a job is planned for.
type Setting struct {
	*table.Schema
	Keys     []int
	From, To *int64
	Where    func(table.Place) string

	series *windowing.Directory
}

// Task is a job, planned for a schema.
type Task struct {
	Numbers, Texts    []int // the columns of each run
	Canonical, Paired bool  // as in table.Plan
	Sparse            bool
	Borrows           bool // reducers keep using batches after their turn

	Values       []int          // the value columns, as picks count them
	Lead, Rest   []table.Column // under Rows, Rest follows the input's columns
	TimedWindows bool           // windows have times rather than indexes
	PadsWindows  bool           // under Windows, one with no pick gives a row of nulls
	InOrder      bool           // a series' results come in order, each once

	// The facts that reducers need before they start. They are guessed, and a wrong guess starts the run over.
	NeedsCounts, NeedsSpan bool
	// Rereads lifts the cap on the copy of a pipe.
	Rereads bool
	// NeedsNeighbours asks for each series' nearest points beyond --from and --to. Such a task must set Rereads too.
	NeedsNeighbours bool

	Repeats func(a *table.Rows, i int, b *table.Rows, j int) bool // as in windowing.Gate
	OnBad   func(table.BadRow)                                    // takes the bad rows that are skipped, in place of a note
	Notes   []string

	// Start begins an attempt, and returns what makes the reducer of each series.
	Start func(*Stage) (func(Series) table.Reducer, error)
	// Done, if set, follows the last Finish. It may return ErrSort.
	Done func() error

	outskirts *outskirts // found once, for all attempts at this task
}

func (t *Task) needsCensus() bool { return t.NeedsCounts || t.NeedsSpan }

// ErrSort asks for another attempt, on the input sorted by time.
var ErrSort = errors.New("the input has to be sorted")

// ErrEmpty is returned for a job that writes no rows when there is not even a header.
var ErrEmpty = errors.New("the input is empty")

// Stage is what the reducers of one attempt work with.
type Stage struct {
	Pool      *table.RowPool
	Shelf     *spill.Store
	Budget    *spill.Budget
	Output    table.Output
	Selection table.Selection
	Span      table.Range // the least and greatest time, if the task needs them
	Sorted    bool
	// RowsRead counts the rows so far that lie within the range, those of other shards too.
	RowsRead func() int64
	// Explain finds what would keep the rows of some cases. It reads the input again, so it is for a task's Done.
	Explain func([]windowing.Case) ([]Remedy, error)
}

// Series is a series that has just appeared.
type Series struct {
	ID     int32
	Key    []byte
	Rows   int64   // if the task needs counts
	Points []int64 // likewise, for each of its Numbers

	Neighbours *table.Neighbours // if the task needs them and there is a range
}
