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
	// ByWindow makes each window's picks come in one call. Without it they come as soon as they are final.
	ByWindow bool
}

// NewReducer returns the reducer of a lane.
func (s Settings) NewReducer(lane *algo.Lane) algo.Reducer {
	shared := chooser{
		Settings: s,
		store:    lane.RowLogs,
		results:  results{pool: lane.Pool, out: lane.Selection, store: lane.RowLogs, byWindow: s.ByWindow},
		chains:   algo.NewByColumn[chain](len(s.Columns)),
		recent:   newRecentBuckets(len(s.Columns)),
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
	store   *spill.Store
	results results
	chains  algo.ByColumn[chain]

	recent   recentBuckets
	spare    *bucket
	triangle triangle
	islands  []spill.Span // rows that the next trim keeps
}

// point is a cell that is not null.
type point struct {
	time  int64
	value number.Number
}

// chain is one column's way through its buckets. A bucket waits until the next one with a finite point has closed.
type chain struct {
	anchor    point // the latest finite pick, or else the first finite point
	hasAnchor bool
	waiting   closedBucket // has no rows if there is none
}

// closedBucket is a bucket whose pick has not been made yet.
type closedBucket struct {
	rows     spill.Span
	position int64        // of its window
	picks    *windowPicks // of its window, if they are gathered
}

func (c *chain) isWaiting() bool { return c.waiting.rows.Len() > 0 }

// track is a column of one series.
type track struct {
	log    spill.RowLog
	series int32
	column int // among the value columns
	index  int // among the log's Numbers
}

func (c *chooser) trackOf(series int32, column int) track {
	return track{log: c.store.Log(series), series: series, column: column, index: c.Columns[column].Index}
}

// prefetch brings the state of some runs' series into the processor's cache.
func (c *chooser) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(c.chains.At(run.Series, 0))
	}
	c.store.Prefetch(runs)
}

// pointAt returns the zero point if the log's file has failed. The run then stops, and nothing more is picked.
func (t track) pointAt(row int64) point {
	time, value := t.log.Point(t.index, row)
	return point{time: time, value: value}
}

// firstPoint returns the first of some rows whose cell is not null. There must be one.
func (t track) firstPoint(rows spill.Span) int64 {
	for points := range t.log.Points(t.index, rows) {
		for i, value := range points.Values.Floats {
			if !number.IsNull(value) {
				return points.First + int64(i)
			}
		}
	}
	return rows.From
}

// lastFinitePoint returns the last of some rows whose cell is finite. The first must be so.
func (t track) lastFinitePoint(rows spill.Span) int64 {
	last := rows.From
	for points := range t.log.Points(t.index, rows) {
		for i, value := range points.Values.Floats {
			if number.IsFinite(value) {
				last = points.First + int64(i)
			}
		}
	}
	return last
}

func (c *chooser) pick(t track, row int64, picks *windowPicks, at stage) {
	// Many columns often pick the same row, which the pool then fetches only once.
	const fewColumns = 8
	if picks == nil && len(c.Columns) <= fewColumns {
		if rows, i := t.log.Borrowed(row); rows != nil {
			c.results.addLater(t.column, rows, i)
			return
		}
	}
	c.results.add(picks, t.column, t.log.Hold(row, c.results.pool), at)
}

// start takes a column's first point, where that is in no bucket.
func (c *chooser) start(t track, first point) {
	chain := c.chains.At(t.series, t.column)
	chain.anchor = first
	chain.hasAnchor = number.IsFinite(first.value.Float)
}

// closeBucket takes a column's next bucket.
func (c *chooser) closeBucket(t track, closed closedBucket) {
	ahead := c.spare
	ahead.load(t, closed.rows)
	if ahead.total.Count == 0 {
		if ahead.total.HasPoint {
			c.pick(t, t.firstPoint(closed.rows), closed.picks, middle)
		}
		return
	}
	chain := c.chains.At(t.series, t.column)
	if !chain.hasAnchor {
		c.start(t, t.pointAt(ahead.total.First.Row))
	}
	closed.picks.expect()
	if chain.isWaiting() {
		c.decide(t, chain, ahead)
	}
	chain.waiting = closed
	slot := c.recent.slotOf(t, closed.rows)
	*slot, c.spare = c.spare, *slot
}

// waitingBucket returns the pieces of the bucket that waits, which last until the next one closes.
func (c *chooser) waitingBucket(t track, chain *chain) *bucket {
	b := *c.recent.slotOf(t, chain.waiting.rows)
	if b.series != t.series || b.rows != chain.waiting.rows {
		b.load(t, chain.waiting.rows)
	}
	return b
}

// decide picks the point of the bucket that waits.
func (c *chooser) decide(t track, chain *chain, ahead *bucket) {
	row := c.triangle.choose(t, chain.anchor, c.waitingBucket(t, chain), ahead)
	chain.anchor = t.pointAt(row)
	c.pick(t, row, chain.waiting.picks, middle)
	c.results.done(chain.waiting.picks)
	chain.waiting = closedBucket{}
}

// noRow stands for a row's number where there is none.
const noRow = -1

// finish aims the last bucket at the column's last finite point. final is the last point if that is in no bucket, or noRow.
func (c *chooser) finish(t track, final int64) {
	chain := c.chains.At(t.series, t.column)
	if !chain.isWaiting() {
		return
	}
	if final == noRow || !number.IsFinite(t.pointAt(final).value.Float) {
		own := c.waitingBucket(t, chain)
		final = t.lastFinitePoint(spill.Span{From: own.total.Last.Row, To: own.rows.To})
	}
	c.spare.load(t, spill.Span{From: final, To: final + 1})
	c.decide(t, chain, c.spare)
}

// trim lets a series' log forget the rows before from, but for the waiting buckets and the islands.
func (c *chooser) trim(series int32, from int64) {
	for column := range c.Columns {
		if chain := c.chains.At(series, column); chain.isWaiting() {
			c.islands = append(c.islands, chain.waiting.rows)
		}
	}
	c.store.Log(series).Trim(from, c.islands)
	c.islands = c.islands[:0]
}
