package series

import "tsthin/internal/table"

// Under Merge the gate holds rows back as under KeepLast. A row that has absorbed duplicates is in no batch, so it
// waits in its packed form and passes as a copy. The other rows pass within their batch.
// To keep each series in order, the result of Admit alternates between the two kinds of row.

// RowMerger makes one row of two with the same time.
type RowMerger interface {
	// Merge appends the merged row to a buffer, with the position and the place of the later row.
	Merge(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int)
}

// round is one alternation: some of Gate.passedRuns, followed by some of Gate.mergedRuns.
// It holds its end in each list, and starts where the round before it ends.
type round struct{ passedEnd, mergedEnd int }

// absorb merges the i-th row into the latest row of its series, and packs the result.
func (g *Gate) absorb(latest *LatestRow, series int32, rows *table.Rows, i int) {
	var before *table.Rows
	var beforeIndex int
	if latest.isMerged {
		before = g.unpackEarlier(latest, series, rows)
	} else {
		before, beforeIndex = g.rowOf(latest, series, rows)
	}
	g.mergedRow.Reset(len(rows.Numbers), len(rows.Texts))
	g.RowMerger.Merge(&g.mergedRow, before, beforeIndex, rows, i)
	g.pack(series, &g.mergedRow.Rows, 0, true)
	latest.isMerged = true
}

// passMerged lets through a row that was merged in the current batch, after the rows that have passed so far.
func (g *Gate) passMerged(latest *LatestRow, series int32) {
	latest.isMerged = false
	row := int32(g.carried.Len)
	g.unpack(&g.carried, latest, series)
	if n := len(g.rounds); n == 0 || g.rounds[n-1].passedEnd < len(g.passedRuns) {
		g.rounds = append(g.rounds, round{passedEnd: len(g.passedRuns)})
	} else if last := &g.mergedRuns[len(g.mergedRuns)-1]; last.Series == series && last.To == row {
		last.To++
		return
	}
	g.mergedRuns = append(g.mergedRuns, table.Run{Series: series, From: row, To: row + 1, Rising: true})
	g.rounds[len(g.rounds)-1].mergedEnd = len(g.mergedRuns)
}

// listPassed lists all rows that have passed, in the order in which they have to be used.
func (g *Gate) listPassed(rows *table.Rows) []Passed {
	g.result = append(g.result[:0], Passed{Rows: &g.carried.Rows, Runs: g.carriedRuns})
	var previous round
	for _, current := range g.rounds {
		g.result = append(g.result,
			Passed{Rows: rows, Runs: g.passedRuns[previous.passedEnd:current.passedEnd]},
			Passed{Rows: &g.carried.Rows, Runs: g.mergedRuns[previous.mergedEnd:current.mergedEnd]})
		previous = current
	}
	g.result = append(g.result, Passed{Rows: rows, Runs: g.passedRuns[previous.passedEnd:]})
	return g.result
}
