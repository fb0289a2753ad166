package lttb

import (
	"math/bits"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// countedSeries is LTTB down to a number of points. Its one window is the whole series.
type countedSeries struct {
	lttbSeries
	series  int32
	target  int64
	rows    int64
	whole   *outcome
	columns []countedColumn
}

type countedColumn struct {
	total, seen int64 // points
	bucket, end int64 // the open bucket, and the first point after it
	open        tally
}

// NewCounted returns the reducer that keeps target points of each column of a series.
// If totals proves wrong, the picks are of no use, but nothing fails.
func (l *LTTB) NewCounted(series int32, target int64, totals []int64) algo.SeriesReducer {
	s := &countedSeries{lttbSeries: l.newSeries(), series: series, target: target, columns: make([]countedColumn, len(totals))}
	for i, total := range totals {
		s.columns[i] = countedColumn{total: total, bucket: -1}
		s.nextBucket(&s.columns[i])
	}
	return s
}

func (s *countedSeries) nextBucket(c *countedColumn) {
	if c.bucket++; c.total > s.target && c.bucket < s.target-2 {
		upper, lower := bits.Mul64(uint64(c.bucket+1), uint64(c.total-2))
		before, _ := bits.Div64(upper, lower, uint64(s.target-2))
		c.end = int64(before) + 1
	}
	c.open = tally{}
}

func (s *countedSeries) Feed(run *table.Rows) error {
	if s.whole == nil {
		s.whole = s.newOutcome(&table.Window{Position: run.Position(0), FirstTime: run.Times[0], Series: s.series})
	}
	s.log.Append(run)
	from, closed := s.rows+int64(run.Len), false
	for i := range s.columns {
		c := &s.columns[i]
		before := c.bucket
		s.feedColumn(i, run)
		if closed = closed || c.bucket > before; !c.open.isEmpty() {
			from = min(from, c.open.rows.From)
		}
	}
	if s.rows += int64(run.Len); closed || from == s.rows {
		s.trim(from)
	}
	return s.Shelf.Err()
}

func (s *countedSeries) feedColumn(column int, run *table.Rows) {
	c, index := &s.columns[column], s.Columns[column].Index
	values := &run.Numbers[index]
	for lo := 0; lo < run.Len && c.seen < c.total; {
		if number.IsNull(values.Floats[lo]) {
			lo++
			continue
		}
		if c.seen == 0 || c.seen == c.total-1 || c.total <= s.target {
			s.chains[column].see(pointsOf(run, index, lo, lo+1, s.rows+int64(lo)))
			s.pick(s.whole, column, s.rows+int64(lo), middle)
			if lo, c.seen = lo+1, c.seen+1; c.seen == c.total {
				s.finishChain(column)
			}
			continue
		}
		hi, taken := takePoints(values, lo, c.end-c.seen)
		points := pointsOf(run, index, lo, hi, s.rows+int64(lo))
		s.chains[column].see(points)
		c.open.add(points)
		if lo, c.seen = hi, c.seen+taken; c.seen == c.end {
			s.next = bucket{whole: [1]tally{c.open}}
			s.closeBucket(column, s.whole)
			s.nextBucket(c)
		}
	}
}

// takePoints returns where so many points from lo on end, or else the run, and how many there were.
func takePoints(values *table.Numbers, lo int, wanted int64) (hi int, taken int64) {
	if !values.HasNull {
		taken = min(wanted, int64(len(values.Floats)-lo))
		return lo + int(taken), taken
	}
	for hi = lo; hi < len(values.Floats) && taken < wanted; hi++ {
		if !number.IsNull(values.Floats[hi]) {
			taken++
		}
	}
	return hi, taken
}

func (s *countedSeries) Finish() error {
	s.settle(s.whole)
	s.log.Trim(s.rows, nil)
	return s.Shelf.Err()
}

func (s *countedSeries) Pending() int64 { return s.whole.window.Position }
