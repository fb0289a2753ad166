package aggregate

import (
	"math"
	"unsafe"

	"tsthin/internal/table"
	"tsthin/windowing"
)

func init() {
	register(Function{Name: "twmean", LooksBeyond: true, filling: withHeldFloat, attach: attachTwmean})
}

func attachTwmean(r *reducer, to target) {
	t := accumulatorOf(r, func(w *workspace) *twmeans { return &twmeans{summaries: summaries[steps]{workspace: w}} })
	t.readings = append(t.readings, twmeanReading{state: t.include(to.column), slot: to.slot})
	t.lines = newMatrix[line](len(t.readings))
}

// twmeans weighs each value by how long it held. A window's last value holds to the window's end
// only if another point follows, so each result is owed until one does, or the series ends.
type twmeans struct {
	summaries[steps]
	readings []twmeanReading
	lines    matrix[line] // by reading
	unused   *owedMean
}

type twmeanReading struct{ state, slot int }

// line is how far one column of a series has come.
type line struct {
	latest    float64
	hasLatest bool
	since     int64     // the time of the point before --from; nothing is known to hold earlier
	owed      *owedMean // the latest first
}

// owedMean is a window that has closed, and waits for the next point.
type owedMean struct {
	steps
	start, end int64
	hasEnd     bool // a window of rows ends only at the next row
	row        *windowRow
	next       *owedMean
}

const owedMeanSize = int64(unsafe.Sizeof(owedMean{}))

func (t *twmeans) start(series int32, before *table.Side) {
	lines := t.lines.at(series)
	for i := range lines {
		lines[i].since = math.MinInt64
		if point := t.pointOf(before, i); point.Found {
			lines[i] = line{latest: point.Value, hasLatest: true, since: point.Time}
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
	lines := t.lines.at(paneRows.Series)
	for i, r := range t.readings {
		if state := &states[r.state]; state.isEmpty() {
			state.carried = lines[i].latest
			state.carries = lines[i].hasLatest
		}
	}
	for i := range states {
		states[i].add(t.cells(i, rows, paneRows))
	}
	t.skip(rows, paneRows)
}

// skip follows the lines along rows, in a window or not. Their last value may be the one that holds when the next window starts.
func (t *twmeans) skip(rows *table.Rows, paneRows windowing.PaneRows) {
	lines := t.lines.at(paneRows.Series)
	for i, r := range t.readings {
		l := &lines[i]
		l.endWindowsAt(rows.Times[paneRows.Lo])
		c := t.cells(r.state, rows, paneRows)
		if row, found := c.lastValue(); found {
			l.latest = c.numbers().Floats[row]
			l.hasLatest = true
			t.settle(l, r.slot, true)
		}
	}
}

// endWindowsAt ends the windows of rows that have closed since the last row.
func (l *line) endWindowsAt(nextRow int64) {
	for o := l.owed; o != nil && !o.hasEnd; o = o.next {
		o.end = nextRow
		o.hasEnd = true
	}
}

func (t *twmeans) close(row *windowRow) {
	window := row.window
	totals := t.ofWindow(window)
	lines := t.lines.at(window.Series)
	for i, r := range t.readings {
		if totals[r.state].isEmpty() {
			row.results[r.slot] = result{}
			continue
		}
		l := &lines[i]
		o := t.newOwed()
		*o = owedMean{steps: totals[r.state], start: window.FirstTime, row: row, next: l.owed}
		if t.traits.Timed {
			o.start = max(window.Start, l.since)
			o.end = window.End
			o.hasEnd = true
		}
		l.owed = o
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
	lines := t.lines.at(series)
	for i, r := range t.readings {
		l := &lines[i]
		point := t.pointOf(after, i)
		if point.Found {
			l.endWindowsAt(after.Nearest)
			for o := l.owed; o != nil; o = o.next {
				o.end = min(o.end, point.Time)
			}
		}
		t.settle(l, r.slot, point.Found)
	}
}

// settle sets all results that a line owes. continues says whether a point follows their windows.
func (t *twmeans) settle(l *line, slot int, continues bool) {
	for l.owed != nil {
		o := l.owed
		o.row.results[slot] = o.mean(continues)
		o.row.owed--
		l.owed = o.next
		o.next = t.unused
		t.unused = o
		t.release(owedMeanSize)
	}
}

func (o *owedMean) mean(continues bool) result {
	from, to := o.first, o.last
	whole := o.area
	if o.carries {
		from = o.start
		whole = whole.plus(o.carried, o.start, o.first)
	}
	if continues {
		to = o.end
		whole = whole.plus(o.latest, o.last, o.end)
	}
	if from == to {
		return o.values.mean()
	}
	return floatResult(whole.mean(from, to))
}
