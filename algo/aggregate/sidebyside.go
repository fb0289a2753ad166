package aggregate

import (
	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// sideBySide is implemented by a summary that is faster if it adds to several columns or series in one call.
// The methods do not use their receiver.
type sideBySide[S any] interface {
	// addColumns adds the rows from lo up to hi of each column to the state with the same index.
	addColumns(states []S, columns []algo.Column, rows *table.Rows, lo, hi int)
	// addSingleRows adds runs of one row each to the states of their series.
	addSingleRows(states *columnStates[S], rows *table.Rows, all []windowing.PaneRows)
}

// addSingleRows implements sideBySide.
func (*total) addSingleRows(states *columnStates[total], rows *table.Rows, all []windowing.PaneRows) {
	for i := range states.columns {
		column := &states.columns[i]
		numbers := &rows.Numbers[column.Index]
		hasResiduals := len(numbers.Residuals) > 0
		for j := range all {
			row := all[j].Lo
			t := &states.states.at(all[j].Series)[i]
			value := numbers.Floats[row]
			isAdded := !hasResiduals && (t.addToFraction(value) || !t.isScaledDown && t.addSingle(value))
			if !isAdded {
				t.add(cells{rows: rows, column: column, lo: row, hi: row + 1})
			}
		}
	}
}

// addColumns implements sideBySide. A sum of floats depends on the order of its values, so a vector cannot take
// several values of one column. It takes one value from each of several columns instead.
func (*total) addColumns(totals []total, columns []algo.Column, rows *table.Rows, lo, hi int) {
	var group totalGroup
	for i := range totals {
		t := &totals[i]
		c := cells{rows: rows, column: &columns[i], lo: lo, hi: hi}
		if !t.needsOnlyFloats(c) {
			t.add(c)
			continue
		}
		group.totals[group.size] = t
		group.cells[group.size] = c
		group.size++
		if group.size == simd.SumColumns {
			group.add()
		}
	}
	if group.size > 0 {
		group.add()
	}
}

// needsOnlyFloats reports whether the cells need only be added as floats, because the total is or becomes fractional.
// It looks at just the first cell, so false means that it is unsure.
func (t *total) needsOnlyFloats(c cells) bool {
	return len(c.numbers().Residuals) == 0 && !t.isScaledDown && (t.fractional || isFractional(c.floats()[0]))
}

// totalGroup is the totals that one call of the kernel adds to, and their cells.
type totalGroup struct {
	size   int
	totals [simd.SumColumns]*total
	cells  [simd.SumColumns]cells
}

// add leaves each total just as total.add would, and empties the group.
func (g *totalGroup) add() {
	var sums simd.Sums
	var columns [simd.SumColumns][]float64
	for i, t := range g.totals[:g.size] {
		sums.Total[i] = t.floats.Total
		sums.Lost[i] = t.floats.Lost
		columns[i] = g.cells[i].floats()
	}
	simd.AddColumns(&sums, &columns)
	for i, t := range g.totals[:g.size] {
		floats := number.Sum{Total: sums.Total[i], Lost: sums.Lost[i]}
		if !t.acceptFloatSum(floats, int64(len(columns[i]))-sums.Missing[i]) {
			t.add(g.cells[i])
		}
	}
	g.size = 0
}
