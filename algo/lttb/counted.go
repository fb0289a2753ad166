package lttb

import (
	"math/bits"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// countedReducer keeps Target points of each column. Its one window is the whole series.
// If the counts that it is given prove wrong, its picks are of no use, but nothing fails.
type countedReducer struct {
	chooser
	series  algo.Series
	columns algo.ByColumn[countedColumn]
	picks   table.BySeries[*windowPicks]
}

// countedColumn counts points, apart from firstRow.
type countedColumn struct {
	total, seen int64
	bucket, end int64 // the open bucket's number, and the first point after it
	firstRow    int64 // that of the open bucket's first point, or noRow
}

func (r *countedReducer) startSeries(rows *table.Rows, run table.Run) {
	first := int(run.From)
	window := table.Window{Position: rows.Position(first), FirstTime: rows.Times[first], Series: run.Series}
	*r.picks.At(run.Series) = r.results.open(&window)
	_, totals := r.series.Counts(run.Series)
	for column := range r.Columns {
		c := r.columns.At(run.Series, column)
		c.total = totals[r.Columns[column].Index]
		r.openBucket(c, 0)
	}
}

// picksOf saves a cache miss where all are nil.
func (r *countedReducer) picksOf(series int32) *windowPicks {
	if !r.ByWindow {
		return nil
	}
	return *r.picks.At(series)
}

// openBucket works in 128 bits, so that no product of counts overflows.
func (r *countedReducer) openBucket(c *countedColumn, bucket int64) {
	c.bucket = bucket
	c.firstRow = noRow
	if buckets := r.Target - 2; c.total > r.Target && bucket < buckets {
		upper, lower := bits.Mul64(uint64(bucket+1), uint64(c.total-2))
		inner, _ := bits.Div64(upper, lower, uint64(buckets))
		c.end = int64(inner) + 1
	}
}

func (r *countedReducer) Feed(rows *table.Rows, runs []table.Run) error {
	for group := range slices.Chunk(runs, algo.PrefetchGroupSize) {
		r.prefetch(group)
		for _, run := range group {
			simd.Prefetch(r.columns.At(run.Series, 0))
		}
		for _, run := range group {
			r.feedRun(rows, run)
		}
	}
	r.results.flush()
	return nil
}

func (r *countedReducer) feedRun(rows *table.Rows, run table.Run) {
	log := r.store.Log(run.Series)
	if log.Len() == 0 {
		r.startSeries(rows, run)
	}
	origin := log.Len() - int64(run.From)
	log.Append(rows, int(run.From), int(run.To))
	needed := log.Len()
	hasClosed := false
	for column := range r.Columns {
		c := r.columns.At(run.Series, column)
		before := c.bucket
		r.feedColumn(c, column, rows, run, origin)
		hasClosed = hasClosed || c.bucket > before
		if c.firstRow != noRow {
			needed = min(needed, c.firstRow)
		}
	}
	if hasClosed || needed == log.Len() {
		r.trim(run.Series, needed)
	}
}

// feedColumn takes a run whose i-th row has the number origin+i in its series.
func (r *countedReducer) feedColumn(c *countedColumn, column int, rows *table.Rows, run table.Run, origin int64) {
	values := &rows.Numbers[r.Columns[column].Index]
	for i := int(run.From); i < int(run.To) && c.seen < c.total; {
		row := origin + int64(i)
		switch {
		case values.HasNull && number.IsNull(values.Floats[i]):
			i++
		case c.seen == 0 || c.seen == c.total-1 || c.total <= r.Target:
			r.keepPoint(c, r.trackOf(run.Series, column), rows, i, row)
			i++
		default:
			if c.firstRow == noRow {
				c.firstRow = row
			}
			i = c.fillBucket(values, i, int(run.To))
			if c.seen == c.end {
				span := spill.Span{From: c.firstRow, To: origin + int64(i)}
				r.closeBucket(r.trackOf(run.Series, column), closedBucket{rows: span, picks: r.picksOf(run.Series)})
				r.openBucket(c, c.bucket+1)
			}
		}
	}
}

// keepPoint takes the i-th row, whose point is in no bucket. row is its number in the series.
func (r *countedReducer) keepPoint(c *countedColumn, t track, rows *table.Rows, i int, row int64) {
	r.results.add(r.picksOf(t.series), t.column, r.results.pool.Hold(rows, i), middle)
	if c.seen == 0 {
		r.start(t, point{time: rows.Times[i], value: rows.Numbers[t.index].At(i)})
	}
	c.seen++
	if c.seen == c.total {
		r.finish(t, row)
	}
}

// fillBucket counts the points from the i-th value on, up to end or until the bucket is full. It returns where that is.
func (c *countedColumn) fillBucket(values *table.Numbers, i, end int) int {
	for i < end && c.seen < c.end {
		// So many cells cannot have too many points.
		cells := values.Floats[i : i+int(min(c.end-c.seen, int64(end-i)))]
		i += len(cells)
		c.seen += int64(len(cells))
		if values.HasNull {
			c.seen -= countNulls(cells)
		}
	}
	return i
}

func countNulls(cells []float64) int64 {
	nulls := int64(0)
	for _, value := range cells {
		if number.IsNull(value) {
			nulls++
		}
	}
	return nulls
}

func (r *countedReducer) Finish() error {
	for series := range r.picks.Len() {
		r.results.done(*r.picks.At(series))
		log := r.store.Log(series)
		log.Trim(log.Len(), nil)
	}
	return r.store.Err()
}

// Pending holds back all results, as they rest on counts that only the end of the input confirms.
func (r *countedReducer) Pending(int32) int64 { return 0 }
