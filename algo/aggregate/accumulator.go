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
	// add takes the next rows of a series, which all lie in one pane.
	add(rows *table.Rows, paneRows windowing.PaneRows)
	// close puts the results of the accumulator's targets into the row of a window that has ended.
	close(row *windowRow)
	// prefetch brings the state of the runs' series into the cache, and changes nothing.
	prefetch(runs []table.Run)
}

// bulkAccumulator is an accumulator that is faster if it gets many short runs in one call.
type bulkAccumulator interface {
	// addAll has the same effect as calling add for each element of all, in order.
	addAll(rows *table.Rows, all []windowing.PaneRows)
}

// follower is an accumulator whose results also depend on the points around a window. Its Function sets LooksBeyond.
// Its close may leave a result for later. It must then increment windowRow.owed, and decrement it on setting the result.
type follower interface {
	accumulator
	// start is called before a series' first row. before is what the series has before --from. It is nil without a range.
	start(series int32, before *table.Side)
	// skip takes the rows that lie between windows.
	skip(rows *table.Rows, paneRows windowing.PaneRows)
	// finish sets all results that are owed, once the series' last window has closed.
	// after is what the series has after --to. It is nil without a range.
	finish(series int32, after *table.Side)
}

// target is what an accumulator is asked for: the column to read, and where in a row the result goes.
type target struct {
	column algo.Column
	weight algo.Column // only for a weighted function
	slot   int         // an index into windowRow.results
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

// include returns the index of a column's state, and adds a state if the column has none.
// It must be called before the first row, since adding a state drops all that were gathered.
func (c *columnStates[S]) include(column algo.Column) int {
	if i := slices.Index(c.columns, column); i >= 0 {
		return i
	}
	return c.addState(column)
}

// addState adds a state for a column, even if the column has one already, and returns its index.
func (c *columnStates[S]) addState(column algo.Column) int {
	c.columns = append(c.columns, column)
	c.states = newMatrix[S](len(c.columns))
	return len(c.columns) - 1
}

// cells returns the cells that paneRows has in the column of the i-th state.
func (c *columnStates[S]) cells(i int, rows *table.Rows, paneRows windowing.PaneRows) cells {
	return cells{rows: rows, column: &c.columns[i], lo: paneRows.Lo, hi: paneRows.Hi}
}

// matrix is like table.BySeries, but holds several items for each series.
// The items of a series are adjacent, so a row with many columns touches few cache lines.
type matrix[T any] struct {
	width int // how many items a series has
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
