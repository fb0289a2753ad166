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

// countedReducer keeps Target points of each column: the first, the last, and one from each of Target-2 buckets of nearly equal
// size. Under ByWindow, the whole series counts as one window.
// The sizes come from Series.PointCount. If those counts prove wrong, the picks are useless, but the reducer does not fail.
type countedReducer struct {
	chooser
	series  algo.Series
	columns algo.ByColumn[countedColumn]
	picks   table.BySeries[*windowPicks]
}

// countedColumn is the state of one column in one series.
type countedColumn struct {
	totalPoints int64
	seenPoints  int64
	bucket      int64 // the open bucket's number, from 0
	bucketEnd   int64 // the open bucket is full once seenPoints reaches this
	firstRow    int64 // the row of the open bucket's first point, or noRow if it has none yet
}

func (r *countedReducer) startSeries(rows *table.Rows, run table.Run) {
	first := int(run.From)
	window := table.Window{Position: rows.Position(first), FirstTime: rows.Times[first], Series: run.Series}
	*r.picks.At(run.Series) = r.results.open(&window)
	for column := range r.Columns {
		c := r.columns.At(run.Series, column)
		c.totalPoints = r.series.PointCount(run.Series, r.Columns[column].Index)
		r.openBucket(c, 0)
	}
}

// picksOf returns a series' picks. Without ByWindow they are nil, and not looking them up saves a cache miss.
func (r *countedReducer) picksOf(series int32) *windowPicks {
	if !r.ByWindow {
		return nil
	}
	return *r.picks.At(series)
}

// openBucket starts a column's next bucket. The buckets share the inner points: all but the column's first and last.
func (r *countedReducer) openBucket(c *countedColumn, bucket int64) {
	c.bucket = bucket
	c.firstRow = noRow
	if buckets := r.Target - 2; c.totalPoints > r.Target && bucket < buckets {
		// innerPoints is (bucket+1) * (totalPoints-2) / buckets. The product takes 128 bits, so that it cannot overflow.
		upper, lower := bits.Mul64(uint64(bucket+1), uint64(c.totalPoints-2))
		innerPoints, _ := bits.Div64(upper, lower, uint64(buckets))
		c.bucketEnd = int64(innerPoints) + 1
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
	rowOffset := log.Len() - int64(run.From)
	log.Append(rows, int(run.From), int(run.To))
	firstNeeded := log.Len()
	hasClosed := false
	for column := range r.Columns {
		c := r.columns.At(run.Series, column)
		bucketBefore := c.bucket
		r.feedColumn(c, column, rows, run, rowOffset)
		hasClosed = hasClosed || c.bucket > bucketBefore
		if c.firstRow != noRow {
			firstNeeded = min(firstNeeded, c.firstRow)
		}
	}
	if hasClosed || firstNeeded == log.Len() {
		r.trim(run.Series, firstNeeded)
	}
}

// feedColumn takes one column of a run. The row at index i in rows has the number rowOffset+i in its series.
func (r *countedReducer) feedColumn(c *countedColumn, column int, rows *table.Rows, run table.Run, rowOffset int64) {
	values := &rows.Numbers[r.Columns[column].Index]
	for i := int(run.From); i < int(run.To) && c.seenPoints < c.totalPoints; {
		row := rowOffset + int64(i)
		switch {
		case values.HasNull && number.IsNull(values.Floats[i]):
			i++
		case c.seenPoints == 0 || c.seenPoints == c.totalPoints-1 || c.totalPoints <= r.Target:
			r.keepUnbucketed(c, r.columnOf(run.Series, column), rows, i, row)
			i++
		default:
			if c.firstRow == noRow {
				c.firstRow = row
			}
			i = c.fillBucket(values, i, int(run.To))
			if c.seenPoints == c.bucketEnd {
				span := spill.Span{From: c.firstRow, To: rowOffset + int64(i)}
				r.closeBucket(r.columnOf(run.Series, column), closedBucket{rows: span, picks: r.picksOf(run.Series)})
				r.openBucket(c, c.bucket+1)
			}
		}
	}
}

// keepUnbucketed keeps a point that is in no bucket: a column's first or last point, or any point of a column that has no more
// than Target. i is the index of the point's row in rows, and row is its number in the series.
func (r *countedReducer) keepUnbucketed(c *countedColumn, sc seriesColumn, rows *table.Rows, i int, row int64) {
	r.results.add(r.picksOf(sc.series), sc.column, r.results.pool.Hold(rows, i), middle)
	if c.seenPoints == 0 {
		r.setAnchor(sc, point{time: rows.Times[i], value: rows.Numbers[sc.numbersIndex].At(i)})
	}
	c.seenPoints++
	if c.seenPoints == c.totalPoints {
		r.finishColumn(sc, row)
	}
}

// fillBucket counts the points from index i on, until it reaches end or the bucket is full.
// It returns the index where it stopped.
func (c *countedColumn) fillBucket(values *table.Numbers, i, end int) int {
	for i < end && c.seenPoints < c.bucketEnd {
		// Take one cell for each point that the bucket lacks. If some cells are null, the next round takes more.
		cells := values.Floats[i : i+int(min(c.bucketEnd-c.seenPoints, int64(end-i)))]
		i += len(cells)
		c.seenPoints += int64(len(cells))
		if values.HasNull {
			c.seenPoints -= countNulls(cells)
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
