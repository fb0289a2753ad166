package algo

import (
	"errors"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Reducer is an algorithm at work on the series of one lane. It keeps its state by series number.
// Its methods are never called concurrently, but the reducers of other lanes run beside it.
type Reducer interface {
	// Feed takes more rows of some series. A series may have several runs, which then are in its order.
	// Only under Needs.Neighbours may a run be empty: it announces a series with no row in the range.
	Feed(rows *table.Rows, runs []table.Run) error
	// Finish is called after the last rows.
	Finish() error
	// Pending returns the earliest position of a result that is still to come from a series' rows so far,
	// or table.NothingPending. Results before the least such position are written. The series may have had no row yet.
	Pending(series int32) int64
}

// WarmedRuns is how many runs a reducer takes at a time. With many series, waiting for their state to come from memory
// is most of the cost of a short run. So the state of that many is first loaded in a tight loop, where the waits overlap.
const WarmedRuns = 64

// ErrDone is how a reducer says that no later row can change its results. The run then stops reading.
// It may be returned only if there is just one lane.
var ErrDone = errors.New("the reducer needs no more rows")

// Needs is what a reducer cannot do without.
type Needs struct {
	Numbers, Texts    []int // the table's columns that its rows have
	Canonical, Paired bool  // as in table.Plan

	// Counts and Span are guessed before the first row. A wrong guess starts the run over.
	Counts bool // Series.Counts
	Span   bool // Lane.Span
	// Neighbours asks for each series' nearest points beyond --from and --to.
	Neighbours bool
	// Rereads says that the input may be read again however long it is, so a pipe is kept whole.
	Rereads bool
	// RetainsBatches is for a reducer that uses the row logs of Lane.Store.
	// It sets memory aside for them, and has the workers summarize long runs.
	RetainsBatches bool
	// OneLane is for a reducer whose series depend on each other.
	OneLane bool

	// Repeats, if set, reports two rows of one time that agree. The second is then no duplicate, and is dropped.
	// It is called concurrently.
	Repeats func(a *table.Rows, i int, b *table.Rows, j int) bool
}

// Hints are promises of a reducer that make a run faster. Its results are the same without them.
type Hints struct {
	// FewRecords says that it keeps a small share of the rows.
	FewRecords bool
	// KeepsAtOnce says that its only results are calls of Output.Keep for the rows that it is being fed.
	KeepsAtOnce bool
	// Windows, if set, takes the lane's span. It returns a grid of time windows that do not overlap, each of
	// whose results depends on its own rows alone. Whole windows of a long series may then go to reducers on other cores.
	Windows func(span table.Range) windowing.Grid
	// NewSieve, if set, lets most rows be dropped before a sort. It takes the lane's span, and the bytes that the sieve may use.
	NewSieve func(span table.Range, memory int64) Sieve
}

// Sieve takes the rows of one lane in any order of time, and drops those that cannot change the reducer's results.
// It keeps the earliest and the latest row of each series.
type Sieve interface {
	// Sift appends the indexes of the rows that stay. It is false once it needs more than its memory.
	Sift(kept []int32, rows *table.Rows, runs []table.Run) ([]int32, bool)
}

// Lane is what one reducer works with. Nothing in it is shared with another goroutine.
type Lane struct {
	Series    Series
	Span      table.Range // the least and greatest time, or --from and --to
	Pool      *table.RowPool
	Store     *spill.Store
	Budget    *spill.Account
	Output    table.Output
	Selection table.Selection
}

// Series tells what is known of a lane's series, by their numbers.
type Series interface {
	// Key stays valid, and must not be changed.
	Key(series int32) []byte
	// Counts returns the number of rows, and of cells that are not null in each of Needs.Numbers.
	Counts(series int32) (rows int64, points []int64)
	// Neighbours is nil unless they are needed and there is a range.
	Neighbours(series int32) *table.Neighbours
}

// SeriesReducer is an algorithm at work on a single series.
type SeriesReducer interface {
	Feed(rows *table.Rows) error
	Finish() error
	Pending() int64
}

// EachSeries makes a reducer of an object for each series. That is the simplest kind
// to write, but with many series it takes more time and memory than flat state.
func EachSeries(start func(series int32) SeriesReducer) Reducer { return &eachSeries{start: start} }

type eachSeries struct {
	start    func(series int32) SeriesReducer
	reducers table.BySeries[SeriesReducer]
	view     table.Rows
}

func (e *eachSeries) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		reducer := e.reducers.At(run.Series)
		if *reducer == nil {
			*reducer = e.start(run.Series)
		}
		if run.Len() == 0 {
			continue
		}
		e.view.View(rows, int(run.From), int(run.To))
		if err := (*reducer).Feed(&e.view); err != nil {
			return err
		}
	}
	return nil
}

func (e *eachSeries) Finish() error {
	for series := range e.reducers.Len() {
		reducer := e.reducers.At(series)
		if *reducer == nil {
			continue
		}
		if err := (*reducer).Finish(); err != nil {
			return err
		}
		*reducer = nil
	}
	return nil
}

func (e *eachSeries) Pending(series int32) int64 {
	if reducer := *e.reducers.At(series); reducer != nil {
		return reducer.Pending()
	}
	return table.NothingPending
}
