package aggregate

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() {
	register(Function{Name: "increase", KeepsType: true, LooksBeyond: true, filling: withZero, attach: attachIncrease})
}

func attachIncrease(r *reducer, to target) { followCounter(r, to, (*rises).increase) }

// followCounter sets up a target whose result is read from the rises of a counter.
func followCounter(r *reducer, to target, read func(*rises) result) {
	c := accumulatorOf(r, func(w *workspace) *counters { return &counters{summaries: summaries[rises]{workspace: w}} })
	c.readings = append(c.readings, reading[rises]{state: c.include(to.column), slot: to.slot, read: read})
	c.latest = newMatrix[table.Point](len(c.columns))
}

// counters is the accumulator of increase and rate. It measures the rise to each point from the column's previous point,
// even if that point lies in an earlier window. It never owes a result.
type counters struct {
	summaries[rises]
	readings []reading[rises]
	latest   matrix[table.Point] // each column's latest point
	peaks    peakFinder
}

func (c *counters) prefetch(runs []table.Run) {
	c.summaries.prefetch(runs)
	for _, run := range runs {
		simd.PrefetchSlice(c.latest.at(run.Series))
	}
}

func (c *counters) start(series int32, before *table.Side) {
	if before == nil {
		return
	}
	for i, column := range c.columns {
		c.latest.at(series)[i] = before.Points[column.Index]
	}
}

func (c *counters) add(rows *table.Rows, paneRows windowing.PaneRows) {
	states := c.ofPane(paneRows.Series, paneRows.PaneStart)
	latest := c.latest.at(paneRows.Series)
	for i := range states {
		states[i].add(c.cells(i, rows, paneRows), &latest[i], &c.peaks)
	}
}

func (c *counters) skip(rows *table.Rows, paneRows windowing.PaneRows) {
	latest := c.latest.at(paneRows.Series)
	for i := range latest {
		column := c.cells(i, rows, paneRows)
		if row, found := column.lastValue(); found {
			latest[i] = column.point(row)
		}
	}
}

func (c *counters) close(row *windowRow) { readInto(row, c.readings, c.ofWindow(row.window)) }

func (c *counters) finish(int32, *table.Side) {}

// rises is the summary of how far a counter has risen. A value below the previous one means that the counter has restarted
// from zero, and the previous value is then called a peak. The rises add up to the peaks, plus the latest value, less the
// starting value. For 10, 15, 3, 7, that is 15 + 7 - 10. So single rises are never computed, and add no rounding errors.
type rises struct {
	peaks    total // the sum of the peaks, less the starting value
	latest   number.Number
	from, to int64 // the times of the starting point and of the latest point
	found    bool  // a point has been added
}

// add takes some cells. before is the column's latest point before them, and add moves it on to their last point.
func (r *rises) add(c cells, before *table.Point, finder *peakFinder) {
	first, found := c.firstValue()
	if !found {
		return
	}
	if !r.found {
		r.begin(*before, c.point(first))
	}
	c.lo = first
	finder.addPeaks(&r.peaks, r.latest, c)
	last, _ := c.lastValue()
	*before = c.point(last)
	r.latest = before.Number()
	r.to = before.Time
}

// begin sets the starting point: the point before the first, if there is one. After a restart, the starting value is zero.
func (r *rises) begin(before, first table.Point) {
	if !before.Found {
		before = first
	}
	r.found = true
	r.from = before.Time
	r.latest = first.Number()
	if hasRestarted := r.latest.Less(before.Number()); !hasRestarted {
		r.peaks.addNumber(before.Number().Negated())
	}
}

func (r rises) Merge(later rises) rises {
	if !r.found {
		return later
	}
	if later.found {
		r.peaks = r.total().Merge(later.peaks)
		r.latest = later.latest
		r.to = later.to
	}
	return r
}

// total returns the sum of the rises. Its count is zero if there is no point.
func (r *rises) total() total {
	sum := r.peaks
	if r.found {
		sum.addNumber(r.latest)
	}
	return sum
}

func (r *rises) increase() result {
	sum := r.total()
	return sum.sum()
}

// peakFinder gathers the peaks of some cells into a column, so that the fast paths of total.add can sum them.
type peakFinder struct {
	numbers [1]table.Numbers
	rows    table.Rows
}

// addPeaks adds to sum each value that is followed by a lower one. previous is the value before the cells.
func (f *peakFinder) addPeaks(sum *total, previous number.Number, c cells) {
	numbers := c.numbers()
	if c.len() < minForKernel || len(numbers.Residuals) > 0 || previous.Residual != 0 {
		for row := c.lo; row < c.hi; row++ {
			value := numbers.At(row)
			if value.Less(previous) {
				sum.addNumber(previous)
			}
			if c.hasValue(row) {
				previous = value
			}
		}
		return
	}
	peaks := table.Resize(f.numbers[0].Floats, c.len())
	f.numbers[0].Floats = peaks
	f.rows.Numbers = f.numbers[:]
	if count := gatherPeaks(peaks, previous.Float, c.floats()); count > 0 {
		sum.add(cells{rows: &f.rows, column: &firstColumn, hi: count})
	}
}

// gatherPeaks writes the peaks among previous and values to the front of peaks, and counts them.
// No branch depends on whether a value falls, since a processor cannot predict that in noisy data.
func gatherPeaks(peaks []float64, previous float64, values []float64) (count int) {
	for _, value := range values {
		if math.IsNaN(value) {
			continue
		}
		falls := 0
		if value < previous {
			falls = 1
		}
		peaks[count] = previous
		count += falls
		previous = value
	}
	return count
}
