package lttb

import (
	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Settings choose the buckets: Target points of each column, or else one point for each window of Grid.
type Settings struct {
	Columns   []algo.Column
	Target    int64
	Grid      windowing.Grid
	Endpoints bool // with Grid: also keep each column's first and last point
	// ByWindow passes all picks of a window to the Selection in one call. Otherwise each pick is passed on by itself.
	ByWindow bool
	// Live has each row worked on as soon as it is fed. Otherwise rows may wait for later ones; see gather.go.
	Live bool
}

// NewReducer returns the reducer of a lane.
func (s Settings) NewReducer(lane *algo.Lane) algo.Reducer {
	reducer := s.newPlainReducer(lane)
	if !s.Live {
		reducer = newGatherer(reducer, lane.Account.Budget.Limit)
	}
	if s.Grid == nil && !s.ByWindow {
		reducer = &shortSeries{Reducer: reducer, Settings: s, lane: lane}
	}
	return reducer
}

func (s Settings) newPlainReducer(lane *algo.Lane) algo.Reducer {
	shared := chooser{
		Settings: s,
		store:    lane.RowLogs,
		results:  results{pool: lane.Pool, out: lane.Selection, store: lane.RowLogs, byWindow: s.ByWindow},
		progress: algo.NewByColumn[columnProgress](len(s.Columns)),
		cache:    newBucketCache(len(s.Columns)),
		spare:    new(bucket),
	}
	if s.Grid == nil {
		return &countedReducer{chooser: shared, series: lane.Series, columns: algo.NewByColumn[countedColumn](len(s.Columns))}
	}
	return &windowedReducer{
		chooser:  shared,
		splitter: windowing.NewSplitter(s.Grid, lane.Account),
		budget:   lane.Account,
		ends:     algo.NewByColumn[columnEnds](len(s.Columns)),
	}
}

// chooser picks a point of each bucket that it is given. Both reducers are built on it.
type chooser struct {
	Settings
	store    *spill.Store
	results  results
	progress algo.ByColumn[columnProgress]

	cache       bucketCache
	spare       *bucket // the buffer for the next bucket that closes
	triangle    triangle
	spansToKeep []spill.Span // rows that the next call of trim must keep
}

// point is a cell that is not null.
type point struct {
	time  int64
	value number.Number
}

// columnProgress is how far the picking has come in one column of one series.
// A closed bucket waits until a later bucket with a finite point has closed, whose mean is its C.
type columnProgress struct {
	anchor    point // A: the latest finite pick, or else the column's first finite point
	hasAnchor bool
	waiting   closedBucket // it has no rows if no bucket is waiting
}

// closedBucket is a bucket whose pick has not been made yet.
type closedBucket struct {
	rows     spill.Span
	position int64        // the position of its window's first row
	picks    *windowPicks // the picks of its window; nil without ByWindow
}

func (c *columnProgress) isWaiting() bool { return c.waiting.rows.Len() > 0 }

// seriesColumn is one column of one series, with the log from which its points are read.
type seriesColumn struct {
	log          spill.RowLog
	series       int32
	column       int // the index in Settings.Columns
	numbersIndex int // the index in the log's Numbers
}

func (c *chooser) columnOf(series int32, column int) seriesColumn {
	return seriesColumn{log: c.store.Log(series), series: series, column: column, numbersIndex: c.Columns[column].Index}
}

// prefetch brings the state of some runs' series into the processor's cache.
func (c *chooser) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(c.progress.At(run.Series, 0))
	}
	c.store.Prefetch(runs)
}

// pointAt returns the point in a row. It returns the zero point if the log's file has failed, in which case no more picks are
// passed on and the job ends with that error.
func (sc seriesColumn) pointAt(row int64) point {
	time, value := sc.log.Point(sc.numbersIndex, row)
	return point{time: time, value: value}
}

// firstPoint returns the number of the first row in a span whose cell is not null. There must be one.
func (sc seriesColumn) firstPoint(rows spill.Span) int64 {
	for points := range sc.log.Points(sc.numbersIndex, rows) {
		for i, value := range points.Values.Floats {
			if !number.IsNull(value) {
				return points.First + int64(i)
			}
		}
	}
	return rows.From
}

// lastFinitePoint returns the number of the last row in a span whose cell is finite. The span's first cell must be finite.
func (sc seriesColumn) lastFinitePoint(rows spill.Span) int64 {
	last := rows.From
	for points := range sc.log.Points(sc.numbersIndex, rows) {
		for i, value := range points.Values.Floats {
			if number.IsFinite(value) {
				last = points.First + int64(i)
			}
		}
	}
	return last
}

// pick adds a row of the log to the results. If the row still lies in its batch, fetching it may be put off.
func (c *chooser) pick(sc seriesColumn, row int64, picks *windowPicks, stage pickStage) {
	// Fetching is put off only if there are few columns.
	// Many columns often pick the same row, which the pool fetches only once.
	const fewColumns = 8
	if picks == nil && len(c.Columns) <= fewColumns {
		if rows, i := sc.log.Borrowed(row); rows != nil {
			c.results.addLater(sc.column, rows, i)
			return
		}
	}
	c.results.add(picks, sc.column, sc.log.Hold(row, c.results.pool), stage)
}

// setAnchor makes a column's first point the A of its first triangle. If the point is not finite, the column is left without an
// anchor, and closeBucket takes the first finite point instead.
func (c *chooser) setAnchor(sc seriesColumn, first point) {
	progress := c.progress.At(sc.series, sc.column)
	progress.anchor = first
	progress.hasAnchor = number.IsFinite(first.value.Float)
}

// closeBucket takes a column's next bucket. It decides the waiting bucket, and lets the new bucket wait in its place.
func (c *chooser) closeBucket(sc seriesColumn, closed closedBucket) {
	next := c.spare
	next.load(sc, closed.rows)
	// A bucket without a finite point takes no part in any triangle. Its pick is its first NaN or infinity, if it has one.
	if next.total.Count == 0 {
		if next.total.HasPoint {
			c.pick(sc, sc.firstPoint(closed.rows), closed.picks, middle)
		}
		return
	}
	progress := c.progress.At(sc.series, sc.column)
	if !progress.hasAnchor {
		c.setAnchor(sc, sc.pointAt(next.total.First.Row))
	}
	closed.picks.expect()
	if progress.isWaiting() {
		c.decideWaiting(sc, progress, next)
	}
	progress.waiting = closed
	// The new bucket's summary moves to the cache, and the buffer that it displaces becomes the spare.
	slot := c.cache.slotOf(sc, closed.rows)
	*slot, c.spare = c.spare, *slot
}

// loadWaitingBucket returns the summary of the waiting bucket, from the cache if it is still there.
// The summary is valid until another bucket is closed or loaded.
func (c *chooser) loadWaitingBucket(sc seriesColumn, progress *columnProgress) *bucket {
	b := *c.cache.slotOf(sc, progress.waiting.rows)
	if b.series != sc.series || b.rows != progress.waiting.rows {
		b.load(sc, progress.waiting.rows)
	}
	return b
}

// decideWaiting picks the point of the waiting bucket, with the mean of next as C.
func (c *chooser) decideWaiting(sc seriesColumn, progress *columnProgress, next *bucket) {
	row := c.triangle.choose(sc, progress.anchor, c.loadWaitingBucket(sc, progress), next)
	progress.anchor = sc.pointAt(row)
	c.pick(sc, row, progress.waiting.picks, middle)
	c.results.done(progress.waiting.picks)
	progress.waiting = closedBucket{}
}

// noRow stands for a row's number where there is none.
const noRow = -1

// finishColumn decides a column's last bucket. No bucket follows, so C is the column's last finite point.
// lastRow is the row of the column's last point if that point is in no bucket, and otherwise noRow.
func (c *chooser) finishColumn(sc seriesColumn, lastRow int64) {
	progress := c.progress.At(sc.series, sc.column)
	if !progress.isWaiting() {
		return
	}
	if lastRow == noRow || !number.IsFinite(sc.pointAt(lastRow).value.Float) {
		waiting := c.loadWaitingBucket(sc, progress)
		lastRow = sc.lastFinitePoint(spill.Span{From: waiting.total.Last.Row, To: waiting.rows.To})
	}
	c.spare.load(sc, spill.Span{From: lastRow, To: lastRow + 1})
	c.decideWaiting(sc, progress, c.spare)
}

// trim lets a series' log forget the rows before from, except for those of the waiting buckets and of spansToKeep.
func (c *chooser) trim(series int32, from int64) {
	for column := range c.Columns {
		if progress := c.progress.At(series, column); progress.isWaiting() {
			c.spansToKeep = append(c.spansToKeep, progress.waiting.rows)
		}
	}
	c.store.Log(series).Trim(from, c.spansToKeep)
	c.spansToKeep = c.spansToKeep[:0]
}
