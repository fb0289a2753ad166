package table

import "math"

// NothingPending is later than every position. It stands for a series that owes no further results.
const NothingPending = math.MaxInt64

// Window is a window of one series that holds at least one row.
type Window struct {
	Start, End int64 // times; for other windows, Start is the index
	From, To   int64 // the numbers of its rows in the series; To is set when it closes
	FirstTime  int64
	Position   int64  // of its first row
	Rank       uint32 // among the windows that start at that row
	Series     int32
}

// Pick is a point that a reducer keeps.
type Pick struct {
	Column int  // among the value columns
	Row    Held // in the lane's pool
}

// Selection receives the points that a reducer keeps of a window. The picks are ordered by column and then by time, and last
// only for the call. If they will be written as rows or points, the reducer may send them at any time, with a nil window.
type Selection interface {
	Select(window *Window, picks []Pick)
}

// Output receives results in any order, and writes them in the order of their positions.
// It copies what it is given. A failure in it stops the run after the current batch.
type Output interface {
	// Keep writes the rows from lo up to hi.
	Keep(rows *Rows, lo, hi int)
	// KeepAs writes a row at a position, with more cells after its own. Rows at the same position keep the order of the calls.
	KeepAs(position int64, row *Row, more []Cell)
	// Emit writes a computed row: lead, then the keys of the window's series, then rest.
	Emit(window *Window, lead, rest []Cell)
}

// Prefetcher is an Output whose Emit is faster if Prefetch has just been called with the runs of the same series.
type Prefetcher interface {
	Prefetch(runs []Run)
}

// RowError is a fault of one row. Its text completes a sentence about the row's time.
type RowError struct {
	Problem  error
	Position int64
	Place    Place
	Time     int64 // NoTime if it has none
}

func (e *RowError) Error() string { return e.Problem.Error() }

// ErrorAt returns a RowError for a problem with the i-th row.
func (r *Rows) ErrorAt(i int, problem error) *RowError {
	return &RowError{Problem: problem, Position: r.Position(i), Place: r.Place(i), Time: r.Times[i]}
}
