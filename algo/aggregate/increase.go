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

// followCounter computes a result that is read from the rises of a column.
func followCounter(r *reducer, to target, read func(*rises) result) {
	c := accumulatorOf(r, func(w *workspace) *counters { return &counters{summaries: summaries[rises]{workspace: w}} })
	c.readings = append(c.readings, reading[rises]{state: c.include(to.column), slot: to.slot, read: read})
	c.latest = newMatrix[table.Point](len(c.columns))
}

// counters measures each rise from the column's point before, whatever window that lies in. It never owes a result.
type counters struct {
	summaries[rises]
	readings []reading[rises]
	latest   matrix[table.Point] // by column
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

// rises sums up a counter's rises to some points. Between two restarts they add up to the last value less the first,
// so no rise is ever computed, or rounded.
type rises struct {
	peaks    total // the value before each restart, less the one that the first rise starts from
	latest   number.Number
	from, to int64 // the times of the point that the first rise starts from, and of the latest
	found    bool
}

// add takes the column's point before the cells, and moves it to their last.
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

// total has no values if there is no point.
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

// peakFinder holds the peaks of some cells as a column, so that they are summed as fast as any other.
type peakFinder struct {
	numbers [1]table.Numbers
	rows    table.Rows
}

// addPeaks adds each value that a lower one follows. previous is the value before the cells.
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

// gatherPeaks has no branch that depends on whether a value falls, which in noisy data no processor can predict.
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
