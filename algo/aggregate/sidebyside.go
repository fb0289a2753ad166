package aggregate

import (
	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// sideBySide is a summary that adds to several columns or series faster together than one by one. Its receiver is not used.
type sideBySide[S any] interface {
	addColumns(states []S, columns []algo.Column, rows *table.Rows, lo, hi int)
	// addLoneRows takes runs of one row each.
	addLoneRows(states *columnStates[S], rows *table.Rows, all []windowing.PaneRows)
}

// addLoneRows implements sideBySide.
func (*total) addLoneRows(states *columnStates[total], rows *table.Rows, all []windowing.PaneRows) {
	for i := range states.columns {
		column := &states.columns[i]
		numbers := &rows.Numbers[column.Index]
		hasResiduals := len(numbers.Residuals) > 0
		for j := range all {
			row := all[j].Lo
			t := &states.states.at(all[j].Series)[i]
			value := numbers.Floats[row]
			isAdded := !hasResiduals && (t.addToFraction(value) || !t.shrunk && t.addLone(value))
			if !isAdded {
				t.add(cells{rows: rows, column: column, lo: row, hi: row + 1})
			}
		}
	}
}

// addColumns implements sideBySide. A sum in floats must take its values in order, so only columns can share a vector.
func (*total) addColumns(totals []total, columns []algo.Column, rows *table.Rows, lo, hi int) {
	var group totalGroup
	for i := range totals {
		t := &totals[i]
		c := cells{rows: rows, column: &columns[i], lo: lo, hi: hi}
		if !t.isPlainFraction(c) {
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

// isPlainFraction reports whether it is clear at a glance that the cells need only be added as floats.
func (t *total) isPlainFraction(c cells) bool {
	return len(c.numbers().Residuals) == 0 && !t.shrunk && (t.fractional || isFractional(c.floats()[0]))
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
		if !t.takeFractions(floats, int64(len(columns[i]))-sums.Missing[i]) {
			t.add(g.cells[i])
		}
	}
	g.size = 0
}
