package lttb

import (
	"tsthin/algo"
	"tsthin/internal/table"
)

// Where thousands of series take turns, most runs are a single row. The row logs would copy each of those with its record,
// which makes LTTB several times slower. So a gatherer lets the rows of many batches wait,
// and then feeds them as one run for each series. The logs can borrow such runs.

const (
	// Runs that are this long on average are fed as they come.
	longEnoughRun = 16
	// The waiting rows are fed once they make runs of this average length.
	wantedRun = 128
	// Gathering is worth its cost only if it joins at least this many runs into one, on average.
	minJoinedRuns = 2
	// After a gathering that was not worth its cost, this many times as many rows are fed as they come.
	pauseFactor = 16
)

// gatherer is a reducer that feeds another the same rows, but later and in longer runs.
type gatherer struct {
	inner     algo.Reducer
	maxBytes  int64 // the waiting rows are fed once they and their batches take this much
	pauseRows int   // while this is positive, nothing is gathered

	batch *gatheredBatch   // what the waiting rows will be fed in; nil if no rows wait
	spare []*gatheredBatch // those that inner has released

	runCount  int     // how many runs the waiting rows came in
	seriesOf  []int32 // for each waiting row, in the order in which they came
	present   []int32 // the series that have waiting rows
	rowCounts []int32 // by series: how many of its rows wait

	runs []table.Run // reused by flush
}

func newGatherer(inner algo.Reducer, memoryLimit int64) *gatherer {
	const mostBytes = 32 << 20
	return &gatherer{inner: inner, maxBytes: min(memoryLimit/16, mostBytes)}
}

func (g *gatherer) Feed(rows *table.Rows, runs []table.Run) error {
	rowCount := table.CountRows(runs)
	hasShortRuns := rowCount < longEnoughRun*len(runs)
	if g.pauseRows > 0 || !hasShortRuns {
		g.pauseRows -= rowCount
		if err := g.flush(); err != nil {
			return err
		}
		return g.inner.Feed(rows, runs)
	}
	g.add(rows, runs)
	if len(g.seriesOf) < wantedRun*len(g.present) && g.batch.Bytes < g.maxBytes {
		return nil
	}
	if g.runCount < minJoinedRuns*len(g.present) {
		g.pauseRows = pauseFactor * len(g.seriesOf)
	}
	return g.flush()
}

func (g *gatherer) Finish() error {
	if err := g.flush(); err != nil {
		return err
	}
	return g.inner.Finish()
}

func (g *gatherer) Pending(series int32) int64 {
	if g.batch == nil {
		return g.inner.Pending(series)
	}
	return min(g.batch.earliestPosition, g.inner.Pending(series))
}

// add lets some rows wait.
func (g *gatherer) add(rows *table.Rows, runs []table.Run) {
	if g.batch == nil {
		g.batch = g.newBatch(len(rows.Numbers))
	}
	g.batch.add(rows, runs)
	g.runCount += len(runs)
	for _, run := range runs {
		for int(run.Series) >= len(g.rowCounts) {
			g.rowCounts = append(g.rowCounts, 0)
		}
		if g.rowCounts[run.Series] == 0 {
			g.present = append(g.present, run.Series)
		}
		g.rowCounts[run.Series] += run.To - run.From
		for range run.Len() {
			g.seriesOf = append(g.seriesOf, run.Series)
		}
	}
}

// newBatch returns an empty batch with so many columns of numbers.
func (g *gatherer) newBatch(columns int) *gatheredBatch {
	var b *gatheredBatch
	if n := len(g.spare); n > 0 {
		b = g.spare[n-1]
		g.spare = g.spare[:n-1]
	} else {
		b = new(gatheredBatch)
		b.Recycle = func() {
			b.releaseParts()
			g.spare = append(g.spare, b)
		}
	}
	b.reset(columns)
	return b
}

// flush feeds the waiting rows, if there are any.
func (g *gatherer) flush() error {
	b := g.batch
	if b == nil {
		return nil
	}
	b.fill(g.layOutRuns())
	g.batch = nil
	g.runCount = 0
	g.seriesOf = g.seriesOf[:0]
	g.present = g.present[:0]
	b.Retain()
	defer b.Release()
	return g.inner.Feed(&b.Rows, g.runs)
}

// layOutRuns makes a run for each series, and returns where each waiting row belongs. It is a counting sort,
// which reuses the memory of seriesOf and leaves rowCounts zero.
func (g *gatherer) layOutRuns() (destinations []int32) {
	g.runs = g.runs[:0]
	next := g.rowCounts // by series: where its next row belongs
	start := int32(0)
	for _, series := range g.present {
		end := start + g.rowCounts[series]
		g.runs = append(g.runs, table.Run{Series: series, From: start, To: end})
		next[series] = start
		start = end
	}
	destinations = g.seriesOf
	for i, series := range g.seriesOf {
		destinations[i] = next[series]
		next[series]++
	}
	for _, series := range g.present {
		g.rowCounts[series] = 0
	}
	return destinations
}
