package series

import (
	"encoding/binary"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Policy is what to do with rows of one series that have the same time.
type Policy string

// The policies.
const (
	Refuse    Policy = "error"
	KeepFirst Policy = "first"
	KeepLast  Policy = "last"
	KeepAll   Policy = "keep"
	Merge     Policy = "merge"
)

// HoldsBack reports whether a later duplicate may change a row, which therefore has to wait for the next.
func (p Policy) HoldsBack() bool { return p == KeepLast || p == Merge }

// CollapsesDuplicates reports whether the rows with one time become a single row.
func (p Policy) CollapsesDuplicates() bool { return p == KeepFirst || p.HoldsBack() }

// OrderViolation is a row whose time is not after that of the row before it in its series.
type OrderViolation struct {
	Key []byte
	// Before has a record only if the gate keeps rows, or if it is in the same batch as After.
	Before, After table.Row
}

func (v *OrderViolation) Error() string { return "a row is not after the one before it" }

// IsDuplicate reports whether the two times are equal. If they are not, the violation is a step back.
func (v *OrderViolation) IsDuplicate() bool { return v.Before.Time == v.After.Time }

// Gate checks the order of a lane's series. The rows that pass it are in time order, with duplicates settled.
// It moves no row: to drop one, it cuts the row's run in two. It belongs to the lane's goroutine.
type Gate struct {
	Policy    Policy
	RowMerger RowMerger // for Merge
	// RowsAgree, if set, reports whether two rows with the same time agree. If so, Refuse drops the second without an error.
	RowsAgree func(a *table.Rows, i int, b *table.Rows, j int) bool
	// CopiesLatestRows copies each series' latest row, for a message about an input that cannot be read again.
	CopiesLatestRows bool
	Directory        *Directory

	Dropped int64 // the duplicates that the policy dropped or merged

	tracker Tracker
	// packed has a copy of each series' latest row, if one may be needed: its position, its cells and perhaps its record.
	packed     table.BySeries[[]byte]
	passedRuns []table.Run // the rows that pass within the current batch

	// Under KeepLast and Merge a row passes only once the next one has a later time, which may be in a later batch.
	// carried has the rows that pass as copies: those held back from earlier batches, and those that were merged.
	carried     table.RowBuffer
	carriedRuns []table.Run     // the rows of earlier batches, in carried
	earlierRow  table.RowBuffer // reused by unpackEarlier

	mergedRow  table.RowBuffer // one merged row, on its way to packed
	mergedRuns []table.Run     // the rows that were merged in the current batch, in carried
	rounds     []round
	result     []Passed // reused for the result of Admit
}

// positionSize is the size of the position at the start of a packed row.
const positionSize = 8

// Passed is rows that have passed the gate. They are valid until the gate is called again.
type Passed struct {
	Rows *table.Rows
	Runs []table.Run
}

// Admit checks a batch's runs, and returns the rows that pass. The caller must use the items of passed in order.
// The rows that were held back from earlier batches come first.
//
// A series passes no row after its first violation. Of several violations, the one that comes first in the input is returned.
func (g *Gate) Admit(rows *table.Rows, runs []table.Run) (passed []Passed, violation *OrderViolation) {
	g.mergedRuns = g.mergedRuns[:0]
	g.rounds = g.rounds[:0]
	g.carriedRuns = g.carriedRuns[:0]
	g.carried.Reset(len(rows.Numbers), len(rows.Texts))
	holdsBack := g.Policy.HoldsBack()
	g.prefetch(runs)
	orderedCount := 0
	if !holdsBack {
		orderedCount = g.tracker.advanceWhileRising(rows, runs)
	}
	if orderedCount == len(runs) {
		g.endBatch(rows)
		g.result = append(g.result[:0], Passed{Rows: rows, Runs: runs})
		return g.result, nil
	}
	g.passedRuns = append(g.passedRuns[:0], runs[:orderedCount]...)
	for _, run := range runs[orderedCount:] {
		if violation != nil && rows.Position(int(run.From)) > violation.After.Position {
			continue
		}
		latest := g.tracker.At(run.Series)
		startsLater := !latest.Exists() || rows.Times[run.From] > latest.Time
		if !holdsBack && run.Rising && startsLater {
			g.passedRuns = append(g.passedRuns, run)
			g.tracker.Advance(latest, run.Series, rows, run.To-1)
			continue
		}
		found := g.admitEachRow(latest, rows, run)
		if found != nil && (violation == nil || found.After.Position < violation.After.Position) {
			violation = found
		}
	}
	g.endBatch(rows)
	return g.listPassed(rows), violation
}

// prefetch brings the latest rows of the runs' series into the processor's cache, if they are too many to have stayed there.
func (g *Gate) prefetch(runs []table.Run) {
	if len(runs) > cachedKeys {
		for _, run := range runs {
			simd.Prefetch(g.tracker.At(run.Series))
		}
	}
}

// admitEachRow applies the policy to each row of a run, up to the first violation.
func (g *Gate) admitEachRow(latest *LatestRow, rows *table.Rows, run table.Run) *OrderViolation {
	holdsBack := g.Policy.HoldsBack()
	for i := run.From; i < run.To; i++ {
		isLater := !latest.Exists() || rows.Times[i] > latest.Time
		isDuplicate := !isLater && rows.Times[i] == latest.Time
		switch {
		case isLater && holdsBack:
			g.passHeld(latest, run.Series)
		case isLater, isDuplicate && g.Policy == KeepAll:
			g.pass(run.Series, i)
		case isDuplicate && g.Policy == KeepLast:
			g.Dropped++
		case isDuplicate && g.Policy == Merge:
			g.Dropped++
			g.absorb(latest, run.Series, rows, int(i))
		case isDuplicate && g.Policy == KeepFirst:
			g.Dropped++
			continue
		case isDuplicate && g.agreesWithLatest(latest, run.Series, rows, int(i)):
			continue
		default:
			return g.violation(latest, run.Series, rows, int(i))
		}
		g.tracker.Advance(latest, run.Series, rows, i)
	}
	return nil
}

// pass lets the i-th row of the current batch through. If possible, it extends the last of passedRuns.
func (g *Gate) pass(series, i int32) {
	if n := len(g.passedRuns); n > 0 && g.passedRuns[n-1].Series == series && g.passedRuns[n-1].To == i {
		g.passedRuns[n-1].To++
		g.passedRuns[n-1].Rising = g.Policy != KeepAll
		return
	}
	g.passedRuns = append(g.passedRuns, table.Run{Series: series, From: i, To: i + 1, Rising: true})
}

// passHeld lets through the row that a series has held back, if there is one.
func (g *Gate) passHeld(latest *LatestRow, series int32) {
	switch {
	case latest.isMerged:
		g.passMerged(latest, series)
	case latest.location == inCurrentBatch:
		g.pass(series, latest.index)
	case latest.location == inEarlierBatch:
		row := int32(g.carried.Len)
		g.carriedRuns = append(g.carriedRuns, table.Run{Series: series, From: row, To: row + 1, Rising: true})
		g.unpack(&g.carried, latest, series)
	}
}

func (g *Gate) unpack(into *table.RowBuffer, latest *LatestRow, series int32) {
	into.Unpack(g.packedPosition(series), latest.Time, (*g.packed.At(series))[positionSize:])
}

func (g *Gate) packedPosition(series int32) int64 {
	return int64(binary.LittleEndian.Uint64(*g.packed.At(series)))
}

// rowOf returns the rows that hold a series' latest row, and its index there. The row must be in the current batch or packed.
func (g *Gate) rowOf(latest *LatestRow, series int32, rows *table.Rows) (*table.Rows, int) {
	if latest.location == inCurrentBatch {
		return rows, int(latest.index)
	}
	return g.unpackEarlier(latest, series, rows), 0
}

// unpackEarlier unpacks a series' packed row into a buffer of its own, which has the same columns as rows.
func (g *Gate) unpackEarlier(latest *LatestRow, series int32, rows *table.Rows) *table.Rows {
	g.earlierRow.Reset(len(rows.Numbers), len(rows.Texts))
	g.unpack(&g.earlierRow, latest, series)
	return &g.earlierRow.Rows
}

func (g *Gate) agreesWithLatest(latest *LatestRow, series int32, rows *table.Rows, i int) bool {
	if g.RowsAgree == nil {
		return false
	}
	before, beforeIndex := g.rowOf(latest, series, rows)
	return g.RowsAgree(before, beforeIndex, rows, i)
}

func (g *Gate) violation(latest *LatestRow, series int32, rows *table.Rows, i int) *OrderViolation {
	v := &OrderViolation{Key: g.Directory.Key(series)}
	rows.CopyRow(&v.After, i)
	// Under Merge the copy may be a merged row, whose record not every decoder can read.
	hasUsableCopy := g.CopiesLatestRows && g.Policy != Merge
	if latest.location == inCurrentBatch || hasUsableCopy {
		before, beforeIndex := g.rowOf(latest, series, rows)
		before.CopyRow(&v.Before, beforeIndex)
	} else {
		v.Before = table.Row{Time: latest.Time, Place: latest.place}
	}
	return v
}

// endBatch copies what is needed of each series' latest row, before the batch is reused.
func (g *Gate) endBatch(rows *table.Rows) {
	needsRecord := g.Policy.HoldsBack() || g.CopiesLatestRows
	needsCells := needsRecord || g.RowsAgree != nil && g.Policy == Refuse
	if !needsCells {
		g.tracker.EndBatch(rows, nil)
		return
	}
	g.tracker.EndBatch(rows, func(series int32, i int) {
		if latest := g.tracker.At(series); latest.isMerged {
			latest.isMerged = false // absorb has packed the row already.
			return
		}
		g.pack(series, rows, i, needsRecord)
	})
}

func (g *Gate) pack(series int32, rows *table.Rows, i int, withRecord bool) {
	packed := g.packed.At(series)
	*packed = binary.LittleEndian.AppendUint64((*packed)[:0], uint64(rows.Position(i)))
	*packed = rows.AppendCells(*packed, i)
	if withRecord {
		*packed = rows.AppendRecord(*packed, i)
	}
}

// Pending returns the position of the row that a series has held back, or table.NothingPending.
func (g *Gate) Pending(series int32) int64 {
	if !g.Policy.HoldsBack() || !g.tracker.At(series).Exists() {
		return table.NothingPending
	}
	return g.packedPosition(series)
}

// Finish calls use with the rows that are still held back, some at a time.
func (g *Gate) Finish(use func(Passed) error) error {
	const seriesPerCall = 4096
	if !g.Policy.HoldsBack() {
		return nil
	}
	for from := int32(0); from < g.tracker.Len(); from += seriesPerCall {
		g.carriedRuns = g.carriedRuns[:0]
		g.carried.Reset(len(g.carried.Numbers), len(g.carried.Texts))
		for series := from; series < min(from+seriesPerCall, g.tracker.Len()); series++ {
			latest := g.tracker.At(series)
			g.passHeld(latest, series)
			*latest = LatestRow{} // Nothing of the series is pending any more.
		}
		if err := use(Passed{Rows: &g.carried.Rows, Runs: g.carriedRuns}); err != nil {
			return err
		}
	}
	return nil
}
