package exec

import (
	"cmp"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/commands/internal/pipeline/order"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// reducingLane is a Reduction's state for one lane. It takes the lane's stamped runs through the gate to its reducer.
// One goroutine at a time uses it.
type reducingLane struct {
	settings       *Settings
	number         int
	directory      *series.Directory
	gate           series.Gate
	resources      algo.Lane // the part of the lane that the reducer sees
	reducer        algo.Reducer
	actual         *Census // counted as the rows are fed, to verify Settings.Guess
	countedColumns []int   // for Census.Count: the indexes of all of Needs.Numbers
	rowsIn         int64

	membership table.BySeries[membership]
	shardRuns  []table.Run // reused by runsInShard

	route     route
	collector *layout.Collector // packs the reducer's results for the route; nil on the route nowhere
	liveQueue *order.LiveQueue  // only for viaLiveQueue

	// These serve the route viaMerger.
	toMerger           *order.Feeder
	crewWindows        *crewWindows // nil unless there is a crew
	rowsSinceWatermark int          // the input's rows since the watermark was last worked out
}

// membership says whether a series belongs to the shard that --shard asks for.
type membership uint8

const (
	unknownShard membership = iota
	inShard
	inOtherShard
)

func newReducingLane(r *Reduction, number int) *reducingLane {
	l := &reducingLane{settings: &r.Settings, number: number, directory: &r.Directories[number], actual: r.actual, route: r.route}
	l.gate = series.Gate{Policy: r.Policy, RowsAgree: r.Needs.RowsAgree, CopiesLatestRows: r.Live, Directory: l.directory}
	if r.Policy == series.Merge {
		l.gate.RowMerger = r.NewRowMerger()
	}
	for i := range r.Needs.Numbers {
		l.countedColumns = append(l.countedColumns, i)
	}
	l.resources = algo.Lane{
		Series:  l,
		Span:    r.Span,
		Pool:    new(table.RowPool),
		RowLogs: spill.NewStore(r.ctx, r.Budget, len(r.Directories)),
		Account: &spill.Account{Budget: r.Budget},
	}
	switch l.route {
	case withBatches:
		l.collector = r.Writer.NewCollector(nil) // It passes no results on, but lists the kept rows in their batch.
	case viaLiveQueue:
		l.liveQueue = order.NewLiveQueue(r.Writer.WriteResult)
		l.collector = r.Writer.NewCollector(l.liveQueue.Add)
	case viaMerger:
		l.toMerger = r.merger.NewFeeder()
		l.collector = r.Writer.NewCollector(l.toMerger.Add)
	}
	if l.collector != nil {
		l.resources.Output = l.collector
		l.resources.Selection = l.collector.Selection(l.resources.Pool)
	}
	if r.crew != nil {
		l.crewWindows = &crewWindows{crew: r.crew, directory: l.directory, collector: l.collector}
	}
	l.reducer = r.NewReducer(&l.resources)
	return l
}

// Key implements algo.Series.
func (l *reducingLane) Key(id int32) []byte { return l.directory.Key(id) }

// RowCount implements algo.Series.
func (l *reducingLane) RowCount(id int32) int64 { return l.settings.Guess.rowCount(l.number, id) }

// PointCount implements algo.Series.
func (l *reducingLane) PointCount(id int32, column int) int64 {
	return l.settings.Guess.pointCount(l.number, id, column)
}

// Neighbours implements algo.Series.
func (l *reducingLane) Neighbours(id int32) *table.Neighbours {
	if l.settings.NeighbourSearch == nil {
		return nil
	}
	return l.settings.NeighbourSearch.neighbours(l.number, id)
}

// visit is the lane's part of the pass's Visitor.
func (l *reducingLane) visit(b *table.Batch, runs []table.Run) error {
	if l.settings.Live && l.settings.NeighbourSearch != nil {
		runs = l.searchNeighbours(b, runs)
	}
	l.noteRowsIn(b, runs)
	if l.route == withBatches {
		l.collector.KeepIn(&b.Kept[l.number])
	}
	reduceErr := l.reduce(&b.Rows, l.runsInShard(runs))
	l.resources.RowLogs.ReleaseOldBatches()
	var writeErr error
	switch {
	case l.route == viaLiveQueue:
		writeErr = l.settings.Writer.Flush() // Even after a fault, the results before it are written.
	case l.route == viaMerger && reduceErr == nil:
		writeErr = l.advanceWatermark(b)
	}
	// A failure to read, store or write takes precedence. It may have caused reduceErr, or may concern earlier rows.
	return cmp.Or(b.Source.Err(), l.storedErr(), writeErr, reduceErr)
}

// noteRowsIn adds some runs to rowsIn and to the actual span. The series of other shards count too.
func (l *reducingLane) noteRowsIn(b *table.Batch, runs []table.Run) {
	l.rowsIn += int64(table.CountRows(runs))
	if l.settings.Needs.Span {
		l.actual.Widen(l.number, &b.Rows, runs)
	}
}

// storedErr returns the error of the row logs or the collector. Both hold on to their errors instead of returning them.
func (l *reducingLane) storedErr() error {
	err := l.resources.RowLogs.Err()
	if l.collector != nil {
		err = cmp.Or(err, l.collector.Err())
	}
	return err
}

// searchNeighbours passes the rows beyond the time range to the neighbour search, and returns the runs within the range.
func (l *reducingLane) searchNeighbours(b *table.Batch, runs []table.Run) []table.Run {
	search := l.settings.NeighbourSearch
	_ = search.Visit(l.number, b, runs) // It never fails.
	var within []table.Run
	for _, run := range runs {
		within = series.AppendWithin(within, b.Times, run, search.wanted)
	}
	return within
}

// runsInShard leaves out the series of other shards.
func (l *reducingLane) runsInShard(runs []table.Run) []table.Run {
	if l.settings.Shard.Count == 0 {
		return runs
	}
	l.shardRuns = l.shardRuns[:0]
	for _, run := range runs {
		if l.isInShard(run.Series) {
			l.shardRuns = append(l.shardRuns, run)
		}
	}
	return l.shardRuns
}

func (l *reducingLane) isInShard(id int32) bool {
	state := l.membership.At(id)
	if *state == unknownShard {
		*state = inOtherShard
		if l.settings.Shard.Holds(l.directory.Key(id)) {
			*state = inShard
		}
	}
	return *state == inShard
}

// reduce takes runs to the reducer: through the gate if their order is checked, and otherwise directly.
func (l *reducingLane) reduce(rows *table.Rows, runs []table.Run) error {
	switch {
	case l.settings.Policy == "":
		return l.feed(series.Passed{Rows: rows, Runs: runs})
	case !l.settings.Live:
		return l.feedThroughGate(rows, runs)
	}
	// Live output must follow the order in which the rows came.
	// The gate keeps that order only within a run, so it gets one run at a time.
	for i := range runs {
		if err := l.feedThroughGate(rows, runs[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (l *reducingLane) feedThroughGate(rows *table.Rows, runs []table.Run) error {
	if len(runs) == 0 {
		return nil
	}
	allPassed, violation := l.gate.Admit(rows, runs)
	// The rows that passed lie before any violation, so an error from them takes precedence.
	for _, passed := range allPassed {
		if err := l.feed(passed); err != nil {
			return err
		}
	}
	if violation != nil { // A nil pointer must not be returned as an error.
		return violation
	}
	return nil
}

func (l *reducingLane) feed(passed series.Passed) error {
	rows := passed.Rows
	runs := passed.Runs
	if len(runs) == 0 {
		return nil
	}
	if l.settings.Needs.Counts {
		l.actual.Count(l.number, rows, runs, l.countedColumns)
	}
	// The collector notes how each new series spells its key, before the reducer can give a result for that series.
	mayHaveNewSeries := l.collector != nil && l.collector.NotedKeyCount() < l.directory.Len()
	if mayHaveNewSeries {
		l.collector.NoteKeys(rows, runs)
	}
	if l.route == viaLiveQueue {
		return l.feedLive(rows, runs)
	}
	// The crew needs to retain the rows' batch. Rows that the gate has copied belong to no batch, so they stay in this lane.
	if l.crewWindows != nil && rows.Batch != nil {
		runs = l.crewWindows.shareOut(rows.Batch, runs)
	}
	return l.reducer.Feed(rows, runs)
}

// feedLive writes a series' results after each of its runs, up to the position that is still pending.
func (l *reducingLane) feedLive(rows *table.Rows, runs []table.Run) error {
	for i, run := range runs {
		feedErr := l.reducer.Feed(rows, runs[i:i+1])
		writeErr := l.liveQueue.Release(run.Series, l.pending(run.Series))
		if err := cmp.Or(writeErr, feedErr); err != nil {
			return err
		}
	}
	return nil
}

// pending returns the earliest position at which a series may yet give a result, from the reducer
// or from a row that the gate holds back.
func (l *reducingLane) pending(id int32) int64 { return min(l.reducer.Pending(id), l.gate.Pending(id)) }

// advanceWatermark gives the merger the lane's watermark: the earliest position at which the lane may yet give a result.
// Working that out means asking about every series, so it is put off until enough rows have been read since the last time.
func (l *reducingLane) advanceWatermark(b *table.Batch) error {
	const rowsPerSeries = 3
	l.rowsSinceWatermark += b.Len
	// b.Len counts the rows of all lanes, so compare it with the series of all lanes.
	// Assume that every lane has as many series as this one.
	estimatedSeries := int(l.directory.Len()) * len(l.settings.Directories)
	if l.rowsSinceWatermark < max(rowsPerSeries*estimatedSeries, l.settings.Thresholds.WatermarkRows) {
		return nil
	}
	l.rowsSinceWatermark = 0
	watermark := b.EndPosition() // If nothing is pending, the next result comes from a later batch.
	for id := range l.directory.Len() {
		watermark = min(watermark, l.pending(id))
	}
	if l.crewWindows != nil {
		earliest, err := l.crewWindows.pending()
		if err != nil {
			return err
		}
		watermark = min(watermark, earliest)
	}
	return l.toMerger.Advance(l.number, watermark)
}

// endInput feeds the rows that the gate has held back in case a duplicate followed.
func (l *reducingLane) endInput() error { return l.gate.Finish(l.feed) }

func (l *reducingLane) finish() error {
	if err := l.announceSurroundedSeries(); err != nil {
		return err
	}
	if err := l.reducer.Finish(); err != nil {
		return cmp.Or(l.storedErr(), err)
	}
	if l.crewWindows != nil {
		if err := l.crewWindows.wait(); err != nil {
			return err
		}
	}
	if err := l.storedErr(); err != nil {
		return err
	}
	switch l.route {
	case viaMerger:
		return l.toMerger.Flush()
	case viaLiveQueue:
		return l.liveQueue.Finish()
	}
	return nil
}

// announceSurroundedSeries feeds the reducer an empty run for each series that has rows both before --from and after --to.
// Such a series can have results within the range, by interpolation, even if it has no row there.
// In that case the empty run is the only way for the reducer to learn that the series exists.
func (l *reducingLane) announceSurroundedSeries() error {
	if l.settings.NeighbourSearch == nil || l.route == nowhere {
		return nil
	}
	var empty []table.Run
	l.settings.NeighbourSearch.visitSurrounded(l.number, func(id int32, keyRow *table.Row) {
		if l.isInShard(id) {
			l.collector.NoteKeyAt(id, keyRow)
			empty = append(empty, table.Run{Series: id})
		}
	})
	var none table.RowBuffer
	none.Reset(len(l.settings.Needs.Numbers), len(l.settings.Needs.Texts))
	return l.reducer.Feed(&none.Rows, empty)
}
