package aggregate

import (
	"math"
	"unsafe"

	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() {
	register(Function{Name: "twmean", LooksBeyond: true, filling: withLatestFloat, attach: attachTwmean})
}

func attachTwmean(r *reducer, to target) {
	t := accumulatorOf(r, func(w *workspace) *twmeans { return &twmeans{summaries: summaries[steps]{workspace: w}} })
	t.readings = append(t.readings, twmeanReading{state: t.include(to.column), slot: to.slot})
	t.progress = newMatrix[twmeanProgress](len(t.readings))
}

// twmeans is the accumulator of twmean, which weighs each value by how long it held. A window's last value holds to
// the window's end only if another point follows. So each result is owed until that point comes, or the series ends.
type twmeans struct {
	summaries[steps]
	readings []twmeanReading
	progress matrix[twmeanProgress] // by series and reading
	unused   *owedMean              // a linked list, for reuse
}

// twmeanReading is a reading without a read function, since its result is set later.
type twmeanReading struct{ state, slot int }

// twmeanProgress is what a reading remembers of a series from one window to the next.
type twmeanProgress struct {
	latest    float64 // the column's latest value
	hasLatest bool
	since     int64     // the time of the point before --from, or math.MinInt64; no mean starts earlier
	owed      *owedMean // a linked list, with the latest window first
}

// owedMean is a window that has closed, and waits for the next point.
type owedMean struct {
	steps
	start, end int64
	hasEnd     bool // false for a window that is counted in rows, until the next row gives its end
	row        *windowRow
	next       *owedMean
}

const owedMeanSize = int64(unsafe.Sizeof(owedMean{}))

func (t *twmeans) start(series int32, before *table.Side) {
	progress := t.progress.at(series)
	for i := range progress {
		progress[i].since = math.MinInt64
		if point := t.pointOf(before, i); point.Found {
			progress[i] = twmeanProgress{latest: point.Value, hasLatest: true, since: point.Time}
		}
	}
}

// pointOf returns a reading's nearest point on one side of the range.
func (t *twmeans) pointOf(side *table.Side, reading int) table.Point {
	if side == nil {
		return table.Point{}
	}
	return side.Points[t.columns[t.readings[reading].state].Index]
}

func (t *twmeans) add(rows *table.Rows, paneRows windowing.PaneRows) {
	states := t.ofPane(paneRows.Series, paneRows.PaneStart)
	progress := t.progress.at(paneRows.Series)
	for i, r := range t.readings {
		if state := &states[r.state]; state.isEmpty() {
			state.valueBefore = progress[i].latest
			state.hasValueBefore = progress[i].hasLatest
		}
	}
	for i := range states {
		states[i].add(t.cells(i, rows, paneRows))
	}
	t.skip(rows, paneRows) // What skip does is needed for the rows within a window too.
}

// skip notes the latest value of each column, which may be the one that holds when the next window starts.
// If the rows have a point, it also sets the results that waited for one.
func (t *twmeans) skip(rows *table.Rows, paneRows windowing.PaneRows) {
	progress := t.progress.at(paneRows.Series)
	for i, r := range t.readings {
		p := &progress[i]
		p.endWindowsAt(rows.Times[paneRows.Lo])
		c := t.cells(r.state, rows, paneRows)
		if row, found := c.lastValue(); found {
			p.latest = c.numbers().Floats[row]
			p.hasLatest = true
			t.settle(p, r.slot, true)
		}
	}
}

// endWindowsAt gives the time of the next row to the owed windows that have no end yet.
func (p *twmeanProgress) endWindowsAt(nextRowTime int64) {
	for o := p.owed; o != nil && !o.hasEnd; o = o.next {
		o.end = nextRowTime
		o.hasEnd = true
	}
}

func (t *twmeans) close(row *windowRow) {
	window := row.window
	totals := t.ofWindow(window)
	progress := t.progress.at(window.Series)
	for i, r := range t.readings {
		if totals[r.state].isEmpty() {
			row.results[r.slot] = result{}
			continue
		}
		p := &progress[i]
		o := t.newOwed()
		*o = owedMean{steps: totals[r.state], start: window.FirstTime, row: row, next: p.owed}
		if t.traits.Timed {
			o.start = max(window.Start, p.since)
			o.end = window.End
			o.hasEnd = true
		}
		p.owed = o
		row.owed++
	}
}

func (t *twmeans) newOwed() *owedMean {
	t.require(owedMeanSize, holdingRows)
	o := t.unused
	if o == nil {
		return new(owedMean)
	}
	t.unused = o.next
	return o
}

func (t *twmeans) finish(series int32, after *table.Side) {
	progress := t.progress.at(series)
	for i, r := range t.readings {
		p := &progress[i]
		point := t.pointOf(after, i)
		if point.Found {
			p.endWindowsAt(after.Nearest)
			for o := p.owed; o != nil; o = o.next {
				o.end = min(o.end, point.Time)
			}
		}
		t.settle(p, r.slot, point.Found)
	}
}

// settle sets all results that a reading owes. pointFollows says whether a point follows their windows.
func (t *twmeans) settle(p *twmeanProgress, slot int, pointFollows bool) {
	for p.owed != nil {
		o := p.owed
		o.row.results[slot] = o.mean(pointFollows)
		o.row.owed--
		p.owed = o.next
		o.next = t.unused
		t.unused = o
		t.release(owedMeanSize)
	}
}

// mean returns the mean from the first point to the last. It starts at the start of the window instead if a value
// held before, and goes on to the end of the window if a point follows.
func (o *owedMean) mean(pointFollows bool) result {
	from, to := o.first, o.last
	whole := o.area
	if o.hasValueBefore {
		from = o.start
		whole = whole.plus(o.valueBefore, o.start, o.first)
	}
	if pointFollows {
		to = o.end
		whole = whole.plus(o.latest, o.last, o.end)
	}
	if from == to {
		return o.values.mean()
	}
	return floatResult(whole.mean(from, to))
}
