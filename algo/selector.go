package algo

import (
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Column says where a value column's cells are in a run.
type Column struct {
	Index  int
	IsText bool // it is among Texts, not Numbers
}

// Selector is what the algorithms that keep points share.
type Selector struct {
	Columns []Column
	Pool    *table.RowPool
	Out     table.Selection

	picks []table.Pick
}

func (c Column) isNull(run *table.Rows, i int) bool {
	if c.IsText {
		return run.Texts[c.Index].IsNull(i)
	}
	return number.IsNull(run.Numbers[c.Index].Floats[i])
}

// Ends returns the first and last point from lo up to hi. If there is none, first is hi.
func (c Column) Ends(run *table.Rows, lo, hi int) (first, last int) {
	if first, last = lo, hi-1; !c.IsText && !run.Numbers[c.Index].HasNull {
		return first, last
	}
	for first < hi && c.isNull(run, first) {
		first++
	}
	for last > first && c.isNull(run, last) {
		last--
	}
	return first, last
}

// replace holds the run's i-th row in place of another.
func (s *Selector) replace(held **table.Row, run *table.Rows, i int) {
	s.Pool.Release(*held)
	*held = s.Pool.Hold(run, i)
}

// Both runs two reducers on the same rows.
type Both [2]Reducer

// Feed implements Reducer.
func (b Both) Feed(rows *table.Rows, runs []table.Run) error {
	if err := b[0].Feed(rows, runs); err != nil {
		return err
	}
	return b[1].Feed(rows, runs)
}

// Finish implements SeriesReducer.
func (b Both) Finish() error {
	if err := b[0].Finish(); err != nil {
		return err
	}
	return b[1].Finish()
}

// Pending implements Reducer.
func (b Both) Pending(series int32) int64 { return min(b[0].Pending(series), b[1].Pending(series)) }
