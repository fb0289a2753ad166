package series

import "tsthin/internal/table"

// Under Merge the gate holds rows back as under KeepLast. A row that has absorbed duplicates is in no batch, so it
// waits in its packed form and passes as a copy. The other rows stay in their batch, and the two kinds take turns.

// RowMerger makes one row of two with the same time.
type RowMerger interface {
	// Merge appends that row to a buffer, with the position and the place of the later one.
	Merge(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int)
}

// turn is some of the runs that passed in their batch, and then some merged rows. It holds where each list ends.
type turn struct{ passed, merged int }

// absorb merges the i-th row into the latest of its series.
func (g *Gate) absorb(latest *LatestRow, series int32, rows *table.Rows, i int) {
	var before *table.Rows
	var at int
	if latest.isMerged {
		before = g.unpackEarlier(latest, series, rows)
	} else {
		before, at = g.rowOf(latest, series, rows)
	}
	g.merged.Reset(len(rows.Numbers), len(rows.Texts))
	g.RowMerger.Merge(&g.merged, before, at, rows, i)
	g.pack(series, &g.merged.Rows, 0, true)
	latest.isMerged = true
}

// passMerged lets through a row that was merged in the current batch, after the rows that have passed so far.
func (g *Gate) passMerged(latest *LatestRow, series int32) {
	latest.isMerged = false
	row := int32(g.carried.Len)
	g.unpack(&g.carried, latest, series)
	if n := len(g.turns); n == 0 || g.turns[n-1].passed < len(g.passed) {
		g.turns = append(g.turns, turn{passed: len(g.passed)})
	} else if last := &g.mergedRuns[len(g.mergedRuns)-1]; last.Series == series && last.To == row {
		last.To++
		return
	}
	g.mergedRuns = append(g.mergedRuns, table.Run{Series: series, From: row, To: row + 1, Rising: true})
	g.turns[len(g.turns)-1].merged = len(g.mergedRuns)
}

// inTurns lists all that has passed, in the order in which it has to be used.
func (g *Gate) inTurns(rows *table.Rows) []Passed {
	g.result = append(g.result[:0], Passed{Rows: &g.carried.Rows, Runs: g.carriedRuns})
	var done turn
	for _, next := range g.turns {
		g.result = append(g.result,
			Passed{Rows: rows, Runs: g.passed[done.passed:next.passed]},
			Passed{Rows: &g.carried.Rows, Runs: g.mergedRuns[done.merged:next.merged]})
		done = next
	}
	g.result = append(g.result, Passed{Rows: rows, Runs: g.passed[done.passed:]})
	return g.result
}
