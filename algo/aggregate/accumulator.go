package aggregate

import (
	"math/bits"
	"slices"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// accumulator keeps one kind of state for all series of a lane, and for each column that needs it.
type accumulator interface {
	add(rows *table.Rows, paneRows windowing.PaneRows)
	// close sets the results of its targets in the row of a window that has ended.
	close(row *windowRow)
	// prefetch brings the state of the runs' series into the cache, and changes nothing.
	prefetch(runs []table.Run)
}

// bulkAccumulator is an accumulator that is faster if it gets many short runs in one call.
type bulkAccumulator interface {
	// addAll has the effect of add on each, in order.
	addAll(rows *table.Rows, all []windowing.PaneRows)
}

// follower is an accumulator whose results also depend on the points around a window. Its Function sets LooksBeyond.
// Its close may leave a result for later, if it counts that in the row's owed until then.
type follower interface {
	accumulator
	// start is called ahead of a series' rows. before is nil unless there is a range to look beyond.
	start(series int32, before *table.Side)
	// skip takes the rows that lie between windows.
	skip(rows *table.Rows, paneRows windowing.PaneRows)
	// finish sets all results that are owed, once the series' last window has closed. after may be nil as before may.
	finish(series int32, after *table.Side)
}

// target is what an accumulator is asked for: the column to read, and where in a row the result goes.
type target struct {
	column algo.Column
	weight algo.Column // only for a weighted function
	slot   int
}

// accumulatorOf returns the reducer's one accumulator of a type, and creates it at the first call.
func accumulatorOf[A accumulator](r *reducer, create func(*workspace) A) A {
	for _, existing := range r.accumulators {
		if found, ok := existing.(A); ok {
			return found
		}
	}
	created := create(&r.workspace)
	r.accumulators = append(r.accumulators, created)
	if f, follows := accumulator(created).(follower); follows {
		r.followers = append(r.followers, f)
	}
	return created
}

// columnStates holds a state for each series and for each of some columns.
type columnStates[S any] struct {
	columns []algo.Column
	states  matrix[S]
}

func (c *columnStates[S]) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.PrefetchSlice(c.states.at(run.Series))
	}
}

// include returns the index of a column's state. It must not be called once there are rows.
func (c *columnStates[S]) include(column algo.Column) int {
	if i := slices.Index(c.columns, column); i >= 0 {
		return i
	}
	return c.addState(column)
}

// addState is include for a state that is not shared.
func (c *columnStates[S]) addState(column algo.Column) int {
	c.columns = append(c.columns, column)
	c.states = newMatrix[S](len(c.columns))
	return len(c.columns) - 1
}

// cells returns the stretch of the column that has the i-th state.
func (c *columnStates[S]) cells(i int, rows *table.Rows, paneRows windowing.PaneRows) cells {
	return cells{rows: rows, column: &c.columns[i], lo: paneRows.Lo, hi: paneRows.Hi}
}

// matrix is table.BySeries for several items a series. They lie side by side, so a wide row touches few cache lines.
type matrix[T any] struct {
	width int
	shift int // a page holds 1<<shift series
	pages [][]T
}

func newMatrix[T any](width int) matrix[T] {
	const itemsPerPage = 128
	return matrix[T]{width: width, shift: bits.Len(uint(itemsPerPage / 2 / max(width, 1)))}
}

// at returns the items of a series, which start out as the zero T and never move.
func (m *matrix[T]) at(series int32) []T {
	page := int(series) >> m.shift
	for page >= len(m.pages) {
		m.pages = append(m.pages, table.MakeWritten[T](m.width<<m.shift))
	}
	start := (int(series) - page<<m.shift) * m.width
	return m.pages[page][start : start+m.width]
}
