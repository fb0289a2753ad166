package series

import (
	"slices"

	"tsthin/internal/table"
)

// Grouping says how batches are cut into runs.
type Grouping struct {
	Range *table.Range // rows beyond it are dropped
	// BadValuesCountIn, if set, excuses the rows beyond it that have a bad value: they are dropped without counting as bad.
	BadValuesCountIn *table.Range
	SkipBad          bool // --on-bad-row skip
	// KeepsUnmatched leaves in the rows that fail --where. A Stamper needs them to work out later times, and then drops them.
	KeepsUnmatched bool
	// KeepsBadRows leaves in the bad rows that are skipped, also for a Stamper to count and then drop.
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
// With few series it moves each one's rows together, since long runs suit the vector kernels.
// With many there is nothing to gain from that, and most runs are a single row, left in its place.
type Grouper struct {
	Grouping
	// Number tells the groupers of a pass apart. They are numbered from 0.
	Number int

	rows      []int32 // the source's rows that stay
	scattered int     // for how many more batches there are taken to be many series

	known             *knownKeys // nil while it remembers none
	rowsWithoutMemory int        // for how many more rows it does not try to remember keys

	// These are reused for each batch.
	numbers []int32  // for each row: its key's number, and then its new place
	present []int32  // the numbers of the batch's keys, in the order that they first appear
	counts  []int32  // by a key's number: its rows in the batch. All are zero between batches.
	keyEnds []uint32 // for each row: the end of its key in KeyBytes
	spares  spares
}

// Prepare leaves in Bad the rows that were skipped and then the first row that cannot be skipped, if there is one.
// Rows after that are dropped. A batch with folds keeps its rows beyond the range, for a Stamper to drop.
func (g *Grouper) Prepare(b *table.Batch) {
	b.IsAllBad = isAllBad(b)
	if g.filter(b) {
		g.spares.gather(&b.Rows, g.rows)
	}
	b.Len = len(g.rows)
	g.limitKnownKeys()
	g.resetLanes(b)
	switch {
	case b.Len == 0:
	case len(b.Keys) == 0 || g.IgnoresKeys:
		own := &b.Lanes[0]
		own.Runs = append(own.Runs, newRun(b, 0, 0, int32(b.Len)))
		own.NewKeys = append(own.NewKeys, table.HashedKey{})
	default:
		g.cut(b)
	}
}

// resetLanes leaves the batch with no runs, and the lanes with the aliases that the grouper still knows.
func (g *Grouper) resetLanes(b *table.Batch) {
	b.Grouper = g.Number
	b.KeyBytes = b.KeyBytes[:0]
	b.Lanes = table.Resize(b.Lanes, max(g.Lanes, 1))
	for lane := range b.Lanes {
		own := &b.Lanes[lane]
		*own = table.LaneRuns{Runs: own.Runs[:0], NewKeys: own.NewKeys[:0]}
		if g.known != nil {
			own.KeptAliases = g.known.aliasCounts[lane]
		}
	}
}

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

// filter lists the rows that stay, and reports whether any is dropped.
func (g *Grouper) filter(b *table.Batch) bool {
	isRanged := g.Range != nil && len(b.Times) > 0 && len(b.Folds) == 0
	wanted := b.Index
	if b.IsFiltered && !g.KeepsUnmatched {
		wanted = b.Matches
	}
	g.rows = append(g.rows[:0], wanted...)
	if len(b.Bad) == 0 && !isRanged {
		return len(g.rows) < b.Len
	}
	const dropped = -1
	counted := b.Bad[:0]
	for _, bad := range b.Bad {
		isExcused := g.excuses(b, bad)
		if !isExcused {
			counted = append(counted, bad)
		}
		at, isWanted := slices.BinarySearch(wanted, bad.Row)
		if !isExcused && !g.CanSkip(bad) {
			g.rows = g.rows[:at]
			break
		}
		if isWanted && !bad.Unsplit && !g.KeepsBadRows {
			g.rows[at] = dropped
		}
	}
	b.Bad = counted
	g.rows = slices.DeleteFunc(g.rows, func(row int32) bool { return row == dropped || isRanged && !g.Range.Holds(b.Times[row]) })
	return len(g.rows) < b.Len
}

// excuses reports a bad value in a row that is sure to lie beyond BadValuesCountIn.
func (g *Grouper) excuses(b *table.Batch, bad table.BadRow) bool {
	if !bad.InValue || bad.Doubt != nil || g.BadValuesCountIn == nil || len(b.Times) == 0 {
		return false
	}
	first := b.Times[bad.Row]
	// In the hour that daylight saving repeats, it is not known yet which of two times the row has.
	second := first + b.Repeat(bad.Row)
	return !g.BadValuesCountIn.Holds(first) && !g.BadValuesCountIn.Holds(second)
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
