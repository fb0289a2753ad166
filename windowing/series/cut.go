package series

import (
	"bytes"
	"slices"

	"tsthin/internal/table"
)

const (
	// shortestRun is the average length below which runs are not worth forming.
	shortestRun = 4
	// scatteredBatches is how long a grouper goes without trying again to form runs.
	scatteredBatches = 32
	// maxKeyMemory bounds Grouping.KeyMemory. Far beyond the processor's cache, remembering a key is no faster than sending it.
	maxKeyMemory = 8 << 20
)

// cut divides the rows that stay into runs, and lists each run under its lane.
func (g *Grouper) cut(b *table.Batch) {
	if g.rowsWithoutMemory > 0 {
		g.rowsWithoutMemory -= b.Len
		g.cutWithoutMemory(b)
		return
	}
	if g.known == nil {
		g.known = newKnownKeys(len(b.Keys), len(b.Lanes))
	}
	g.numbers = table.Resize(g.numbers, len(g.rows))
	g.known.numberAll(g.numbers, b, g.rows)
	if g.InputOrder || g.scattered > 0 {
		g.scattered--
		g.cutInPlace(b)
		return
	}
	g.bringTogether(b)
}

// limitKnownKeys forgets all keys once they take too much memory.
// If few of them have come again, the grouper then does without for a while.
func (g *Grouper) limitKnownKeys() {
	const usesPerKey = 8 // that repay remembering it
	const pauseFactor = 32
	known := g.known
	if known == nil || known.size() <= min(g.KeyMemory, maxKeyMemory) {
		return
	}
	if known.rowsSeen < usesPerKey*len(known.homes) {
		g.rowsWithoutMemory = pauseFactor * known.rowsSeen
	}
	g.known = nil
}

// newRun takes rows that are in their final places.
func newRun(b *table.Batch, alias, from, to int32) table.Run {
	return table.Run{Series: alias, From: from, To: to, Rising: to-from == 1 || risesBetween(b, from, to)}
}

func risesBetween(b *table.Batch, from, to int32) bool {
	return len(b.Times) > 0 && isRising(b.Times[from:to])
}

// cutInPlace starts a run wherever the key's number changes.
func (g *Grouper) cutInPlace(b *table.Batch) {
	numbers := g.numbers
	homes := g.known.homes
	lanes := b.Lanes
	from := 0
	for i, number := range numbers {
		if i+1 < len(numbers) && numbers[i+1] == number {
			continue
		}
		home := homes[number]
		own := &lanes[home.lane]
		own.Runs = append(own.Runs, newRun(b, home.alias, int32(from), int32(i+1)))
		from = i + 1
	}
}

// cutWithoutMemory starts a run wherever the key changes, and sends each run's key as a new one.
func (g *Grouper) cutWithoutMemory(b *table.Batch) {
	keyBytes := b.KeyBytes
	g.keyEnds = table.Resize(g.keyEnds, len(g.rows))
	ends := g.keyEnds
	for i, row := range g.rows {
		keyBytes = table.AppendKey(keyBytes, b.Keys, int(row))
		ends[i] = uint32(len(keyBytes))
	}
	b.KeyBytes = keyBytes
	// Hashing is a loop of its own, because the processor stalls on bytes that it has only just written.
	var latest table.HashedKey
	var own *table.LaneRuns
	start := uint32(0)
	for i, end := range ends {
		text := keyBytes[start:end]
		key := table.HashedKey{Hash: hashKey(text), Span: table.Span{Start: start, End: end}}
		start = end
		if i > 0 && key.Hash == latest.Hash && bytes.Equal(text, keyBytes[latest.Start:latest.End]) {
			run := &own.Runs[len(own.Runs)-1]
			run.To++
			run.Rising = run.Rising && risesBetween(b, run.To-2, run.To)
			continue
		}
		latest = key
		own = &b.Lanes[laneOf(key.Hash, len(b.Lanes))]
		own.Runs = append(own.Runs, newRun(b, int32(len(own.NewKeys)), int32(i), int32(i+1)))
		own.NewKeys = append(own.NewKeys, key)
	}
}

// bringTogether makes one run of each series, by a counting sort.
func (g *Grouper) bringTogether(b *table.Batch) {
	numbers := g.numbers
	g.countRows()
	// The dropped rows count too, or a batch that a filter has nearly emptied would pass for one of many series.
	if len(g.present)*shortestRun > len(b.Keys[0].Spans) {
		g.scattered = scatteredBatches
	}
	// Each count becomes the place of the key's next row, and so in the end the end of its run.
	places := g.counts
	total := int32(0)
	areTogether := true
	for _, number := range g.present {
		rows := places[number]
		places[number] = total
		total += rows
		areTogether = areTogether && hasPeriod(numbers[places[number]:total], 1)
	}
	if areTogether {
		g.cutInPlace(b)
	} else {
		for i, number := range numbers {
			numbers[i] = places[number]
			places[number]++
		}
		g.spares.scatter(&b.Rows, numbers)
		g.listRuns(b, places)
	}
	for _, number := range g.present {
		g.counts[number] = 0
	}
}

// listRuns takes the end of each key's run.
func (g *Grouper) listRuns(b *table.Batch, ends []int32) {
	from := int32(0)
	for _, number := range g.present {
		home := g.known.homes[number]
		own := &b.Lanes[home.lane]
		own.Runs = append(own.Runs, newRun(b, home.alias, from, ends[number]))
		from = ends[number]
	}
}

// countRows fills counts and present. If the series take turns, it looks only at the first turn.
func (g *Grouper) countRows() {
	numbers := g.numbers
	if missing := len(g.known.homes) - len(g.counts); missing > 0 {
		g.counts = append(g.counts, make([]int32, missing)...)
	}
	period := 1 + slices.Index(numbers[1:], numbers[0])
	if period == 0 || !hasPeriod(numbers, period) {
		period = len(numbers)
	}
	turns := int32(len(numbers) / period)
	counts := g.counts
	present := g.present[:0]
	for _, number := range numbers[:period] {
		if counts[number] == 0 {
			present = append(present, number)
		}
		counts[number] += turns
	}
	for _, number := range numbers[:len(numbers)%period] {
		counts[number]++
	}
	g.present = present
}
