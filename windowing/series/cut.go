package series

import (
	"bytes"
	"slices"

	"tsthin/internal/table"
)

const (
	// minAverageRun is the average number of rows per series in a batch below which moving them together does not pay.
	minAverageRun = 4
	// inPlaceBatches is how many batches a grouper then leaves in place, before it tries again to move rows together.
	inPlaceBatches = 32
	// maxKeyMemory bounds Grouping.KeyMemory. Far beyond the processor's cache, remembering a key is no faster than sending it.
	maxKeyMemory = 8 << 20
)

// cut divides the kept rows into runs, and lists each run under its lane.
func (g *Grouper) cut(b *table.Batch) {
	if g.rowsWithoutKnownKeys > 0 {
		g.rowsWithoutKnownKeys -= b.Len
		g.cutWithoutKnownKeys(b)
		return
	}
	if g.known == nil {
		g.known = newKnownKeys(len(b.Keys), len(b.Lanes))
	}
	g.keyNumbers = table.Resize(g.keyNumbers, len(g.keptRows))
	g.known.numberAll(g.keyNumbers, b, g.keptRows)
	if g.InputOrder || g.inPlaceBatchesLeft > 0 {
		g.inPlaceBatchesLeft--
		g.cutInPlace(b)
		return
	}
	g.cutBySeries(b)
}

// limitKnownKeys forgets all keys once they take too much memory.
// If the keys were seldom met again, the grouper also stops remembering keys for a while.
func (g *Grouper) limitKnownKeys() {
	const minRowsPerKey = 8 // With fewer rows, remembering a key does not pay.
	const pauseFactor = 32  // The pause lasts for this many times as many rows as the failed try did.
	known := g.known
	if known == nil || known.size() <= min(g.KeyMemory, maxKeyMemory) {
		return
	}
	if known.rowsSeen < minRowsPerKey*len(known.homes) {
		g.rowsWithoutKnownKeys = pauseFactor * known.rowsSeen
	}
	g.known = nil
}

// newRun returns a run of the batch's rows. The rows must not be moved afterwards.
func newRun(b *table.Batch, alias, from, to int32) table.Run {
	return table.Run{Series: alias, From: from, To: to, Rising: to-from == 1 || risesBetween(b, from, to)}
}

func risesBetween(b *table.Batch, from, to int32) bool {
	return len(b.Times) > 0 && isRising(b.Times[from:to])
}

// cutInPlace starts a run wherever the key's number changes.
func (g *Grouper) cutInPlace(b *table.Batch) {
	numbers := g.keyNumbers
	homes := g.known.homes
	lanes := b.Lanes
	from := 0
	for i, number := range numbers {
		if i+1 < len(numbers) && numbers[i+1] == number {
			continue
		}
		home := homes[number]
		lane := &lanes[home.lane]
		lane.Runs = append(lane.Runs, newRun(b, home.alias, int32(from), int32(i+1)))
		from = i + 1
	}
}

// cutWithoutKnownKeys starts a run wherever the key changes. It sends the lane the key of every run, under a new alias.
func (g *Grouper) cutWithoutKnownKeys(b *table.Batch) {
	keyBytes := b.KeyBytes
	g.keyEnds = table.Resize(g.keyEnds, len(g.keptRows))
	ends := g.keyEnds
	for i, row := range g.keptRows {
		keyBytes = table.AppendKey(keyBytes, b.Keys, int(row))
		ends[i] = uint32(len(keyBytes))
	}
	b.KeyBytes = keyBytes
	// The keys are hashed in a second loop, because the processor stalls if it loads bytes that it has only just written.
	var runKey table.HashedKey
	var lane *table.LaneRuns
	start := uint32(0)
	for i, end := range ends {
		text := keyBytes[start:end]
		key := table.HashedKey{Hash: hashKey(text), Span: table.Span{Start: start, End: end}}
		start = end
		if i > 0 && key.Hash == runKey.Hash && bytes.Equal(text, keyBytes[runKey.Start:runKey.End]) {
			run := &lane.Runs[len(lane.Runs)-1]
			run.To++
			run.Rising = run.Rising && risesBetween(b, run.To-2, run.To)
			continue
		}
		runKey = key
		lane = &b.Lanes[laneOf(key.Hash, len(b.Lanes))]
		lane.Runs = append(lane.Runs, newRun(b, int32(len(lane.NewKeys)), int32(i), int32(i+1)))
		lane.NewKeys = append(lane.NewKeys, key)
	}
}

// cutBySeries makes a single run of each series. Where that means moving rows, it uses a counting sort.
func (g *Grouper) cutBySeries(b *table.Batch) {
	numbers := g.keyNumbers
	g.countRows()
	// The dropped rows count too. Otherwise a batch that a filter has nearly emptied would seem to have many series.
	sourceRowCount := len(b.Keys[0].Spans)
	if len(g.presentKeys)*minAverageRun > sourceRowCount {
		g.inPlaceBatchesLeft = inPlaceBatches
	}
	// Each key's count is replaced by the index at which its run will start. That index moves on with each row
	// that is assigned to the run, so it ends up as the end of the run.
	nextIndexes := g.rowCounts
	total := int32(0)
	areTogether := true
	for _, number := range g.presentKeys {
		rowCount := nextIndexes[number]
		nextIndexes[number] = total
		total += rowCount
		// A period of 1 means that all these rows have the same key.
		areTogether = areTogether && hasPeriod(numbers[nextIndexes[number]:total], 1)
	}
	if areTogether {
		g.cutInPlace(b)
	} else {
		for i, number := range numbers {
			numbers[i] = nextIndexes[number]
			nextIndexes[number]++
		}
		g.spares.scatter(&b.Rows, numbers)
		g.listRuns(b, nextIndexes)
	}
	for _, number := range g.presentKeys {
		g.rowCounts[number] = 0
	}
}

// listRuns lists the run of each present key under its lane. ends has the end of each run, by its key's number.
func (g *Grouper) listRuns(b *table.Batch, ends []int32) {
	from := int32(0)
	for _, number := range g.presentKeys {
		home := g.known.homes[number]
		lane := &b.Lanes[home.lane]
		lane.Runs = append(lane.Runs, newRun(b, home.alias, from, ends[number]))
		from = ends[number]
	}
}

// countRows fills rowCounts and presentKeys. If the keys repeat in a cycle, such as a b c a b c a,
// it counts only the first cycle and the incomplete last one.
func (g *Grouper) countRows() {
	numbers := g.keyNumbers
	if missing := len(g.known.homes) - len(g.rowCounts); missing > 0 {
		g.rowCounts = append(g.rowCounts, make([]int32, missing)...)
	}
	period := 1 + slices.Index(numbers[1:], numbers[0])
	if period == 0 || !hasPeriod(numbers, period) {
		period = len(numbers)
	}
	cycleCount := int32(len(numbers) / period)
	counts := g.rowCounts
	present := g.presentKeys[:0]
	for _, number := range numbers[:period] {
		if counts[number] == 0 {
			present = append(present, number)
		}
		counts[number] += cycleCount
	}
	for _, number := range numbers[:len(numbers)%period] {
		counts[number]++
	}
	g.presentKeys = present
}
