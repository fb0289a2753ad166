package series

import (
	"slices"

	"tsthin/internal/table"
)

// Grouping says how batches are cut into runs.
type Grouping struct {
	Range *table.Range // rows beyond it are dropped
	// ExcusesBadValuesOutside, if set, has a row beyond this range dropped in silence if it has a bad value.
	ExcusesBadValuesOutside *table.Range
	SkipBad                 bool // --on-bad-row skip
	// KeepsUnmatched leaves in the rows that fail --where. A Stamper needs them to work out later times, and then drops them.
	KeepsUnmatched bool
	// KeepsBadRows leaves in the bad rows that are skipped. A Stamper needs to count them, and then drops them.
	KeepsBadRows bool
	Lanes        int
	// InputOrder leaves the rows where they are, so that each lane's runs are in input order.
	InputOrder bool
	// IgnoresKeys makes one run of all rows.
	IgnoresKeys bool
	// KeyMemory is how many bytes each grouper may spend on remembering keys.
	KeyMemory int
}

// CanSkip reports whether the reading goes on past a bad row.
func (g *Grouping) CanSkip(bad table.BadRow) bool { return g.SkipBad && !bad.Fatal && bad.Doubt == nil }

// Grouper drops a batch's unwanted rows and cuts the rest into runs. Each worker needs its own.
//
// If the batch has few series, the grouper moves the rows of each series together, since long runs suit the vector kernels.
// If it has many, moving gains nothing. The rows then stay in place, and most runs are a single row.
type Grouper struct {
	Grouping
	// Number tells the groupers of a pass apart. They are numbered from 0.
	Number int

	keptRows           []int32 // the source's rows that are not dropped
	inPlaceBatchesLeft int     // while this is positive, the grouper assumes many series, and does not move rows together

	known                *knownKeys // nil while the grouper remembers no keys
	rowsWithoutKnownKeys int        // while this is positive, the grouper does not try to remember keys

	// These are reused for each batch.
	keyNumbers  []int32  // for each row: its key's number, which cutBySeries replaces by the row's new index
	presentKeys []int32  // the numbers of the batch's keys, in the order that they first appear
	rowCounts   []int32  // by a key's number: its rows in the batch. All are zero between batches.
	keyEnds     []uint32 // for each row: the end of its key in KeyBytes
	spares      spares
}

// Prepare drops a batch's unwanted rows, and fills b.Lanes with the runs of the others.
//
// Afterwards b.Bad has the bad rows that were skipped, followed by the first that cannot be skipped, if there is one.
// All rows from that one on are dropped. A batch with folds keeps its rows beyond the range, since their times
// are not final. A Stamper drops them later.
func (g *Grouper) Prepare(b *table.Batch) {
	b.IsAllBad = isAllBad(b)
	if g.listKeptRows(b) {
		g.spares.gather(&b.Rows, g.keptRows)
	}
	b.Len = len(g.keptRows)
	g.limitKnownKeys()
	g.resetLanes(b)
	switch {
	case b.Len == 0:
	case len(b.Keys) == 0 || g.IgnoresKeys:
		laneRuns := &b.Lanes[0]
		laneRuns.Runs = append(laneRuns.Runs, newRun(b, 0, 0, int32(b.Len)))
		laneRuns.NewKeys = append(laneRuns.NewKeys, table.HashedKey{})
	default:
		g.cut(b)
	}
}

// resetLanes empties the batch's runs, and tells each lane how many of the grouper's aliases are still valid.
func (g *Grouper) resetLanes(b *table.Batch) {
	b.Grouper = g.Number
	b.KeyBytes = b.KeyBytes[:0]
	b.Lanes = table.Resize(b.Lanes, max(g.Lanes, 1))
	for lane := range b.Lanes {
		laneRuns := &b.Lanes[lane]
		*laneRuns = table.LaneRuns{Runs: laneRuns.Runs[:0], NewKeys: laneRuns.NewKeys[:0]}
		if g.known != nil {
			laneRuns.KeptAliases = g.known.aliasCounts[lane]
		}
	}
}

// isAllBad reports whether the batch has several bad rows and no good one.
func isAllBad(b *table.Batch) bool {
	badRows := 0
	for _, bad := range b.Bad {
		if !bad.Unsplit { // An unsplit line is not among the batch's rows.
			badRows++
		}
	}
	return len(b.Bad) > 1 && badRows >= b.Len
}

func isRising(times []int64) bool {
	for ; len(times) > 4; times = times[4:] {
		if times[1] <= times[0] || times[2] <= times[1] || times[3] <= times[2] || times[4] <= times[3] {
			return false
		}
	}
	for i := 1; i < len(times); i++ {
		if times[i] <= times[i-1] {
			return false
		}
	}
	return true
}

// listKeptRows fills keptRows, trims b.Bad as Prepare describes, and reports whether any row is dropped.
func (g *Grouper) listKeptRows(b *table.Batch) bool {
	checksRange := g.Range != nil && knowsTimes(b) && len(b.Folds) == 0
	wanted := b.Index
	if b.IsFiltered && !g.KeepsUnmatched {
		wanted = b.Matches
	}
	g.keptRows = append(g.keptRows[:0], wanted...)
	if len(b.Bad) == 0 && !checksRange {
		return len(g.keptRows) < b.Len
	}
	const dropped = -1
	counted := b.Bad[:0]
	for _, bad := range b.Bad {
		isExcused := g.isExcused(b, bad)
		if !isExcused {
			counted = append(counted, bad)
		}
		index, isWanted := slices.BinarySearch(wanted, bad.Row)
		if !isExcused && !g.CanSkip(bad) {
			g.keptRows = g.keptRows[:index]
			break
		}
		if isWanted && !bad.Unsplit && !g.KeepsBadRows {
			g.keptRows[index] = dropped
		}
	}
	b.Bad = counted
	g.keptRows = slices.DeleteFunc(g.keptRows, func(row int32) bool {
		return row == dropped || checksRange && !g.Range.Holds(b.Times[row])
	})
	return len(g.keptRows) < b.Len
}

// knowsTimes is false if the times are still to come from the Stamper, as row numbers and times without a year are.
// The Stamper then drops the rows beyond the range, and no bad value is excused.
func knowsTimes(b *table.Batch) bool { return len(b.Times) > 0 && len(b.Readings) == 0 }

// isExcused reports whether the fault is a bad value in a row that is sure to lie beyond ExcusesBadValuesOutside.
func (g *Grouper) isExcused(b *table.Batch, bad table.BadRow) bool {
	if !bad.InValue || bad.Doubt != nil || g.ExcusesBadValuesOutside == nil || !knowsTimes(b) {
		return false
	}
	first := b.Times[bad.Row]
	// In the hour that daylight saving repeats, it is not known yet which of two times the row has.
	second := first + b.Repeat(bad.Row)
	return !g.ExcusesBadValuesOutside.Holds(first) && !g.ExcusesBadValuesOutside.Holds(second)
}

// AppendWithin appends the parts of a run whose times lie in a range.
func AppendWithin(dst []table.Run, times []int64, run table.Run, span table.Range) []table.Run {
	return appendWanted(dst, times, run, func(i int32) bool { return span.Holds(times[i]) })
}

// appendWanted appends the parts of a run whose rows are wanted.
func appendWanted(dst []table.Run, times []int64, run table.Run, isWanted func(i int32) bool) []table.Run {
	for lo := run.From; lo < run.To; lo++ {
		hi := lo
		for hi < run.To && isWanted(hi) {
			hi++
		}
		if hi > lo {
			dst = append(dst, table.Run{Series: run.Series, From: lo, To: hi, Rising: isRising(times[lo:hi])})
		}
		lo = hi
	}
	return dst
}
