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

// LeavesOne reports whether the rows with one time become a single row.
func (p Policy) LeavesOne() bool { return p == KeepFirst || p.HoldsBack() }

// OrderViolation is a row whose time is not after that of the row before it in its series.
type OrderViolation struct {
	Key []byte
	// Before has a record only if the gate keeps rows, or if it is in the same batch as After.
	Before, After table.Row
}

func (v *OrderViolation) Error() string { return "a row is not after the one before it" }

// IsDuplicate tells equal times from a step back.
func (v *OrderViolation) IsDuplicate() bool { return v.Before.Time == v.After.Time }

// Gate checks the order of a lane's series. The rows that pass it are in time order, with duplicates settled.
// It moves no row. To drop one, it cuts its run in two.
type Gate struct {
	Policy    Policy
	RowMerger RowMerger // for Merge
	// RowsAgree, if set, reports rows that agree, of which the second is dropped rather than refused.
	RowsAgree func(a *table.Rows, i int, b *table.Rows, j int) bool
	// CopiesLatestRows copies each series' latest row, for a message about an input that cannot be read again.
	CopiesLatestRows bool
	Directory        *Directory

	Dropped int64 // the duplicates that the policy dropped or merged

	latest Tracker
	packed table.BySeries[[]byte] // the position and cells of each series' latest row, if they may be needed
	passed []table.Run

	// Under KeepLast and Merge a row passes only once the next one has a later time, which may be in a later batch.
	// carried has such rows of earlier batches.
	carried     table.RowBuffer
	carriedRuns []table.Run
	earlier     table.RowBuffer // one unpacked row

	merged     table.RowBuffer // one row, on its way to packed
	mergedRuns []table.Run     // in carried
	turns      []turn
	result     []Passed
}

// Passed is rows that have passed the gate. They last until its next call.
type Passed struct {
	Rows *table.Rows
	Runs []table.Run
}

// Admit takes a batch's runs. What passes has to be used in order, and starts with the rows of earlier batches that may now go.
// A series passes no row after its first violation. Of several, the one that comes first in the input is returned.
func (g *Gate) Admit(rows *table.Rows, runs []table.Run) (passed []Passed, violation *OrderViolation) {
	g.mergedRuns = g.mergedRuns[:0]
	g.turns = g.turns[:0]
	g.carriedRuns = g.carriedRuns[:0]
	g.carried.Reset(len(rows.Numbers), len(rows.Texts))
	holdsBack := g.Policy.HoldsBack()
	g.prefetch(runs)
	inOrder := 0
	if !holdsBack {
		inOrder = g.latest.advanceWhileRising(rows, runs)
	}
	if inOrder == len(runs) {
		g.endBatch(rows)
		g.result = append(g.result[:0], Passed{Rows: rows, Runs: runs})
		return g.result, nil
	}
	g.passed = append(g.passed[:0], runs[:inOrder]...)
	for _, run := range runs[inOrder:] {
		if violation != nil && rows.Position(int(run.From)) > violation.After.Position {
			continue
		}
		latest := g.latest.At(run.Series)
		startsLater := !latest.Exists() || rows.Times[run.From] > latest.Time
		if !holdsBack && run.Rising && startsLater {
			g.passed = append(g.passed, run)
			g.latest.Advance(latest, run.Series, rows, run.To-1)
			continue
		}
		found := g.admitEachRow(latest, rows, run)
		if found != nil && (violation == nil || found.After.Position < violation.After.Position) {
			violation = found
		}
	}
	g.endBatch(rows)
	return g.inTurns(rows), violation
}

// prefetch brings what is known of many series into the cache.
func (g *Gate) prefetch(runs []table.Run) {
	if len(runs) > cachedKeys {
		for _, run := range runs {
			simd.Prefetch(g.latest.At(run.Series))
		}
	}
}

// admitEachRow takes a run row by row.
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
		case isDuplicate && g.isRepeat(latest, run.Series, rows, int(i)):
			continue
		default:
			return g.violation(latest, run.Series, rows, int(i))
		}
		g.latest.Advance(latest, run.Series, rows, i)
	}
	return nil
}

// pass lets a row of the current batch through, as part of the last run if it follows that.
func (g *Gate) pass(series, i int32) {
	if n := len(g.passed); n > 0 && g.passed[n-1].Series == series && g.passed[n-1].To == i {
		g.passed[n-1].To++
		g.passed[n-1].Rising = g.Policy != KeepAll
		return
	}
	g.passed = append(g.passed, table.Run{Series: series, From: i, To: i + 1, Rising: true})
}

// passHeld lets through the row that was held back.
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
	into.Unpack(g.packedPosition(series), latest.Time, (*g.packed.At(series))[8:])
}

func (g *Gate) packedPosition(series int32) int64 {
	return int64(binary.LittleEndian.Uint64(*g.packed.At(series)))
}

// rowOf finds a series' latest row, which must be in the current batch or packed.
func (g *Gate) rowOf(latest *LatestRow, series int32, rows *table.Rows) (*table.Rows, int) {
	if latest.location == inCurrentBatch {
		return rows, int(latest.index)
	}
	return g.unpackEarlier(latest, series, rows), 0
}

// unpackEarlier returns a series' packed row, with the columns of rows.
func (g *Gate) unpackEarlier(latest *LatestRow, series int32, rows *table.Rows) *table.Rows {
	g.earlier.Reset(len(rows.Numbers), len(rows.Texts))
	g.unpack(&g.earlier, latest, series)
	return &g.earlier.Rows
}

func (g *Gate) isRepeat(latest *LatestRow, series int32, rows *table.Rows, i int) bool {
	if g.RowsAgree == nil {
		return false
	}
	before, at := g.rowOf(latest, series, rows)
	return g.RowsAgree(before, at, rows, i)
}

func (g *Gate) violation(latest *LatestRow, series int32, rows *table.Rows, i int) *OrderViolation {
	v := &OrderViolation{Key: g.Directory.Key(series)}
	rows.CopyRow(&v.After, i)
	// The record of a merged row is not fit for every decoder.
	if latest.location == inCurrentBatch || g.CopiesLatestRows && g.Policy != Merge {
		before, at := g.rowOf(latest, series, rows)
		before.CopyRow(&v.Before, at)
	} else {
		v.Before = table.Row{Time: latest.Time, Place: latest.place}
	}
	return v
}

// endBatch copies what is needed of each series' latest row, before its batch goes.
func (g *Gate) endBatch(rows *table.Rows) {
	needsRecord := g.Policy.HoldsBack() || g.CopiesLatestRows
	needsCells := needsRecord || g.RowsAgree != nil && g.Policy == Refuse
	if !needsCells {
		g.latest.EndBatch(rows, nil)
		return
	}
	g.latest.EndBatch(rows, func(series int32, i int) {
		if latest := g.latest.At(series); latest.isMerged {
			latest.isMerged = false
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

// Pending returns the position of the row that a series has waiting, or table.NothingPending.
func (g *Gate) Pending(series int32) int64 {
	if !g.Policy.HoldsBack() || !g.latest.At(series).Exists() {
		return table.NothingPending
	}
	return g.packedPosition(series)
}

// Finish calls use with the rows that are still held back, some at a time.
func (g *Gate) Finish(use func(Passed) error) error {
	const step = 4096
	if !g.Policy.HoldsBack() {
		return nil
	}
	for from := int32(0); from < g.latest.Len(); from += step {
		g.carriedRuns = g.carriedRuns[:0]
		g.carried.Reset(len(g.carried.Numbers), len(g.carried.Texts))
		for series := from; series < min(from+step, g.latest.Len()); series++ {
			latest := g.latest.At(series)
			g.passHeld(latest, series)
			*latest = LatestRow{} // Nothing of the series is pending any more.
		}
		if err := use(Passed{Rows: &g.carried.Rows, Runs: g.carriedRuns}); err != nil {
			return err
		}
	}
	return nil
}
