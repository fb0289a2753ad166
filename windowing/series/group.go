package series

import (
	"bytes"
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
}

// Grouper drops a batch's unwanted rows and cuts the rest into runs. Each worker needs its own.
//
// With few series it moves each one's rows together, since long runs suit the vector kernels.
// With many there is nothing to gain from that, and most runs are a single row, left in its place.
type Grouper struct {
	Grouping

	rows      []int32 // the source's rows that stay
	scattered int     // for how many more batches there are taken to be many series

	keys    batchKeys
	joined  table.Texts // the keys, if they have several columns
	key     []byte
	numbers []int32 // for each row: its key's number, and then its new place
	starts  []int32
	spares  spares

	spareRuns []table.Run
	spareKeys []table.RunKey
}

const (
	// shortestRun is the average length below which runs are not worth forming.
	shortestRun = 6
	// scatteredBatches is how long a worker goes without trying again.
	scatteredBatches = 32
)

// Prepare leaves in Bad the rows that were skipped and then the first row that cannot be skipped, if there is one.
// Rows after that are dropped. A batch with folds keeps its rows beyond the range, for a Stamper to drop.
func (g *Grouper) Prepare(b *table.Batch) {
	b.IsAllBad = isAllBad(b)
	if g.filter(b) {
		g.spares.gather(&b.Rows, g.rows)
	}
	b.Len = len(g.rows)
	b.Runs = b.Runs[:0]
	b.RunKeys = b.RunKeys[:0]
	b.KeyBytes = b.KeyBytes[:0]
	switch {
	case b.Len == 0:
	case len(b.Keys) == 0 || g.IgnoresKeys:
		b.Runs = append(b.Runs, table.Run{To: int32(b.Len)})
		b.RunKeys = append(b.RunKeys, table.RunKey{})
	case g.InputOrder || g.scattered > 0:
		g.scattered--
		g.cutInPlace(b)
	default:
		g.bringTogether(b)
	}
	for i := range b.Runs {
		run := &b.Runs[i]
		run.Rising = run.Len() == 1 || len(b.Times) > 0 && isRising(b.Times[run.From:run.To])
	}
	g.sortByLane(b)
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
		mayBeExcused := bad.InValue && bad.Doubt == nil && g.BadValuesCountIn != nil && len(b.Times) > 0
		isExcused := mayBeExcused && !g.BadValuesCountIn.Holds(b.Times[bad.Row])
		if !isExcused {
			counted = append(counted, bad)
		}
		at, isWanted := slices.BinarySearch(wanted, bad.Row)
		if !isExcused && (!g.SkipBad || bad.Fatal || bad.Doubt != nil) {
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

// cutInPlace starts a run wherever the key changes.
func (g *Grouper) cutInPlace(b *table.Batch) {
	keyBytes := b.KeyBytes
	keys := table.Resize(b.RunKeys, len(g.rows))
	for i, row := range g.rows {
		keys[i].Start = uint32(len(keyBytes))
		keyBytes = table.AppendKey(keyBytes, b.Keys, int(row))
		keys[i].End = uint32(len(keyBytes))
	}
	// Hashing is a loop of its own, because the processor stalls on bytes that it has only just written.
	runs := b.Runs
	var latest []byte
	for i, key := range keys {
		text := keyBytes[key.Start:key.End]
		key.Hash = hashKey(text)
		if last := len(runs) - 1; i > 0 && key.Hash == keys[last].Hash && bytes.Equal(text, latest) {
			runs[last].To++
			continue
		}
		latest = text
		keys[len(runs)] = key
		runs = append(runs, table.Run{From: int32(i), To: int32(i + 1)})
	}
	b.Runs = runs
	b.RunKeys = keys[:len(runs)]
	b.KeyBytes = keyBytes
}

// keysOf returns the keys as one column.
func (g *Grouper) keysOf(b *table.Batch) *table.Texts {
	if len(b.Keys) == 1 {
		return &b.Keys[0]
	}
	g.joined.Reset(len(b.Keys[0].Spans), nil)
	for _, row := range g.rows {
		g.key = table.AppendKey(g.key[:0], b.Keys, int(row))
		g.joined.Set(int(row), g.key)
	}
	return &g.joined
}

// bringTogether makes one run of each series, by a counting sort.
func (g *Grouper) bringTogether(b *table.Batch) {
	g.numbers = table.Resize(g.numbers, len(g.rows))
	g.keys.numberAll(g.numbers, g.keysOf(b), g.rows)
	// The dropped rows count too, or a batch that a filter has nearly emptied would pass for one of many series.
	if len(g.keys.entries)*shortestRun > len(b.Keys[0].Spans) {
		g.scattered = scatteredBatches
	}
	b.KeyBytes = append(b.KeyBytes, g.keys.text...)
	g.starts = table.Resize(g.starts, len(g.keys.entries))
	numbers := g.numbers
	starts := g.starts
	count(starts, numbers)
	total := int32(0)
	for number, rows := range starts {
		key := table.Span{Start: g.keys.entries[number].start, End: g.keys.entries[number].end}
		b.Runs = append(b.Runs, table.Run{From: total, To: total + rows})
		b.RunKeys = append(b.RunKeys, table.RunKey{Hash: hashKey(b.KeyBytes[key.Start:key.End]), Span: key})
		starts[number] = total
		total += rows
	}
	// Keys are numbered as they appear, so the numbers never fall if each series is together already.
	if slices.IsSorted(numbers) {
		return
	}
	for i, number := range numbers {
		numbers[i] = starts[number]
		starts[number]++
	}
	g.spares.scatter(&b.Rows, numbers)
}

// count tells how often each number occurs. It has a short cut for series that take turns.
func count(counts, numbers []int32) {
	keys := len(counts)
	if hasPeriod(numbers, keys) {
		for number := range counts {
			counts[number] = int32((len(numbers) - number + keys - 1) / keys)
		}
		return
	}
	clear(counts)
	for _, number := range numbers {
		counts[number]++
	}
}

// sortByLane is a stable counting sort of the runs.
func (g *Grouper) sortByLane(b *table.Batch) {
	if g.Lanes <= 1 {
		b.LaneEnds = append(b.LaneEnds[:0], int32(len(b.Runs)))
		return
	}
	next := table.Resize(b.LaneEnds, g.Lanes)
	clear(next)
	for _, key := range b.RunKeys {
		next[laneOf(key.Hash, g.Lanes)]++
	}
	total := int32(0)
	for lane, runs := range next {
		next[lane] = total
		total += runs
	}
	runs := table.Resize(g.spareRuns, len(b.Runs))
	keys := table.Resize(g.spareKeys, len(b.Runs))
	for i, key := range b.RunKeys {
		at := &next[laneOf(key.Hash, g.Lanes)]
		runs[*at] = b.Runs[i]
		keys[*at] = key
		*at++
	}
	g.spareRuns = b.Runs
	g.spareKeys = b.RunKeys
	b.Runs = runs
	b.RunKeys = keys
	b.LaneEnds = next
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
