package table

import (
	"errors"
	"math"
)

// ErrStop ends the reading early, as a success.
var ErrStop = errors.New("enough has been read")

// Reducer is an algorithm at work on one series.
type Reducer interface {
	// Feed takes the series' next rows.
	Feed(run *Rows) error
	// Finish is called after the last of them.
	Finish() error
	// Pending returns the earliest position of a result still to come from the rows fed so far, or NothingPending.
	Pending() int64
}

// NothingPending is later than every position.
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

// Pick is a point that an algorithm keeps.
type Pick struct {
	Column int // among the value columns
	Row    *Row
}

// Selection receives the points of a window. Picks come by column, then in time order, and are valid during the call.
type Selection interface {
	Select(window *Window, picks []Pick)
}

// Output receives results in any order, and writes them in the order of their positions.
// A failure in it stops the run after the current batch.
type Output interface {
	// Keep writes a run's i-th row.
	Keep(run *Rows, i int)
	// KeepAs writes a row with more cells after its own. Of two at one position, the first one given leads.
	KeepAs(position int64, row *Row, more []Cell)
	// Emit writes a computed row: lead, then the keys of the window's series, then rest.
	Emit(window *Window, lead, rest []Cell)
}
