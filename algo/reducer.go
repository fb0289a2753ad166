package algo

import (
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Reducer is an algorithm at work on the series of one lane. It keeps its state by series number.
// Its methods are never called concurrently, but the reducers of other lanes run beside it.
type Reducer interface {
	// Feed takes the next rows of some series. If a series has several runs, they come in the order of its rows.
	// No run is empty, unless the reducer has asked for Needs.Neighbours.
	Feed(rows *table.Rows, runs []table.Run) error
	// Finish is called after the last rows.
	Finish() error
	// Pending returns the position (the number in input order) of a series' earliest row that the reducer
	// has not decided on yet, or table.NothingPending. Results are written in input order, so those after
	// that position have to wait. It may be called for a series that has had no row yet.
	Pending(series int32) int64
}

// PrefetchGroupSize is how many runs a reducer takes at a time. With many series, most of the cost of a short run is the wait
// for its series' state to come from memory. So a reducer first prefetches the state of a whole group, and the waits overlap.
const PrefetchGroupSize = 64

// DoneError is how Feed says that no later row can change the results, as under sample --first.
// The pipeline then feeds no more rows, and ends the reading early. Faults in later rows, such as duplicates, go unreported.
// A reducer may return it only if the job has one series, and the user has not given --on-duplicate, which concerns all rows.
type DoneError struct {
	LastUsed int64 // the position of the last row that the reducer has used
}

func (*DoneError) Error() string { return "the reducer needs no more rows" }

// Needs is what a reducer cannot do without.
type Needs struct {
	// Numbers and Texts are the input's columns that the reducer is fed as Rows.Numbers and Rows.Texts.
	Numbers, Texts []int

	// Canonical spells the numbers among Texts with a decimal point and without separators or units: 1.234,5 as 1234.5.
	Canonical bool
	// Paired is for comparing cells exactly, even if they have more digits than a float holds. The job must then list
	// each column in both Numbers and Texts. A cell comes as a number if that loses nothing, and otherwise as text.
	Paired bool
	// Weights makes a row bad if one of its Numbers is negative or infinite.
	Weights bool
	// ColumnsForKeep says how many columns at the end of Numbers and Texts are read for --keep and --keep-changes.
	ColumnsForKeep table.ColumnsForKeep

	// Counts and Span ask for facts about the whole input, which the reducer gets before it is fed any row.
	// The pipeline guesses them, and starts over with new reducers if a guess proves wrong.
	Counts bool // the reducer calls Series.RowCount or PointCount
	Span   bool // the reducer needs the input's first or last time, which it gets in Lane.Span
	// Neighbours asks for each series' nearest points beyond --from and --to, from which a reducer can interpolate.
	// It can do so even for a series that has no row within the range, but it must learn that the series exists.
	// So just before Finish, it is fed an empty run for each series that has rows both before --from and after --to.
	// That is skipped in a pass that writes no rows.
	Neighbours bool
	// Rereads says that the input may have to be read again, so all of a pipe is kept, however long it is.
	// The check command sets it, since it sorts the input afterwards if it finds disorder.
	Rereads bool
	// SettledMarks asks for each file's decimal mark to be certain before the reading.
	// It is for a job that may never parse the cell that proves an assumed mark wrong.
	// A sampler is such a job: it may stop early, and parses only the rows that it writes.
	SettledMarks bool
	// UsesRowLogs is for a reducer that keeps many rows per series in Lane.RowLogs. The pipeline sets memory aside for them.
	UsesRowLogs bool
	// OneLane is for a reducer whose series depend on each other.
	OneLane bool

	// RowsAgree, if set, reports whether two rows with the same time agree. If they do, the second is dropped
	// instead of being refused as a duplicate. It is called concurrently.
	RowsAgree func(a *table.Rows, i int, b *table.Rows, j int) bool
}

// Hints let the pipeline work faster. They do not change the output.
type Hints struct {
	// FewRecords promises that the reducer keeps only a small share of the rows, as a sampler does.
	// The reader then decodes a record only when it is asked for.
	FewRecords bool
	// DecidesInFeed promises that the reducer keeps or drops each row during the call of Feed that brings it,
	// and that it computes no rows of its own.
	DecidesInFeed bool
	// Windows, if set, returns the reducer's time windows, given Lane.Span. It promises that they do not overlap, and that
	// a window's results depend only on its own rows. Whole windows of a long series may then go to reducers on other cores.
	Windows func(span table.Range) windowing.Grid
	// NewSieve, if set, lets most rows be dropped before a sort. It takes Lane.Span, and the bytes that the sieve may use.
	NewSieve func(span table.Range, memory int64) Sieve
}

// Sieve takes the rows of one lane in any order of time, and drops those that cannot change the reducer's results.
// It must keep the earliest and the latest row of each series, since the span and the order of the series come from those.
type Sieve interface {
	// Sift appends to dst the indexes of the rows that stay. fits is false once the sieve has outgrown its memory.
	Sift(dst []int32, rows *table.Rows, runs []table.Run) (kept []int32, fits bool)
}

// Lane is what one reducer works with. Nothing in it is shared with another goroutine.
// The series are divided among lanes, which run side by side.
type Lane struct {
	Series Series
	// Span is the range that a grid of windows covers. Its ends are --from and --to, where those are given.
	// An end that no flag gives is the input's first or last time, if Needs.Span is set. Otherwise it is meaningless.
	Span    table.Range
	Pool    *table.RowPool // holds copies of single rows that must outlive their batch
	RowLogs *spill.Store   // holds logs of many rows, on disk if need be
	Account *spill.Account // charges the memory budget for state that grows with the input

	// These two are nil in a pass that writes no rows.
	Output    table.Output    // takes results one by one: input rows that are kept, or rows that are computed
	Selection table.Selection // takes results window by window: the points that were picked in each column
}

// Series tells what is known of a lane's series, by their numbers.
type Series interface {
	// Key returns the series' key. The bytes stay valid, and must not be changed.
	Key(series int32) []byte
	// RowCount returns how many rows the series has in the whole input. It requires Needs.Counts.
	RowCount(series int32) int64
	// PointCount is like RowCount, but counts only the rows whose cell in a column of Rows.Numbers is not null.
	PointCount(series int32, column int) int64
	// Neighbours returns the series' nearest points beyond --from and --to.
	// It returns nil without Needs.Neighbours, or if neither flag is given.
	Neighbours(series int32) *table.Neighbours
}

// SeriesReducer is an algorithm at work on a single series.
type SeriesReducer interface {
	Feed(rows *table.Rows) error
	Finish() error
	Pending() int64
}

// EachSeries returns a Reducer that calls start for each series, to give it a SeriesReducer of its own. That is the
// simplest way to write an algorithm, but with many series it takes more time and memory than arrays by series number.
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
			continue // It only announces the series; see Needs.Neighbours.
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
