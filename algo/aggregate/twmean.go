package aggregate

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

func twmeanFunction() Function {
	return Function{Name: "twmean", LooksBeyond: true, filling: withHeldFloat, start: func(r *Resample) Aggregate {
		return &twmean{folded: newFolded[steps](r, nil), timed: r.splitter.Timed, since: math.MinInt64}
	}}
}

// steps is a line that holds each value until the next point.
type steps struct {
	values      total
	first, last int64
	latest      float64
	area        area // from first to last
	// The value that was held when the pane began.
	carried float64
	carries bool
}

// area is a sum of values times spans.
type area struct {
	sum    number.Sum
	shrunk float64 // for when sum overflows
}

func (a area) plus(value float64, from, to int64) area {
	if from == to {
		return a // even for an infinity
	}
	span := float64(uint64(to - from))
	return area{a.sum.Plus(float64(value * span)), a.shrunk + float64(value*(span*shrink))}
}

func (a area) Merge(later area) area { return area{a.sum.Merge(later.sum), a.shrunk + later.shrunk} }

func (a area) over(span float64) float64 {
	if sum := a.sum.Value(); number.IsFinite(sum) {
		return sum / span
	}
	return a.shrunk / (span * shrink)
}

func (s steps) with(cells *Cells) steps {
	started := s.values.count > 0
	for i, t := range cells.Times {
		if !cells.counts(i) {
			continue
		}
		if started {
			s.area = s.area.plus(s.latest, s.last, t)
		} else {
			s.first, started = t, true
		}
		s.last, s.latest = t, cells.Numbers.Floats[i]
	}
	s.values = s.values.with(cells)
	return s
}

func (s steps) Merge(later steps) steps {
	if s.values.count == 0 {
		return later
	}
	if later.values.count > 0 {
		s.area = s.area.plus(s.latest, s.last, later.first).Merge(later.area)
		s.values, s.last, s.latest = s.values.Merge(later.values), later.last, later.latest
	}
	return s
}

// twmean holds back the windows that end with the latest point: it lasts to their end only if another follows.
type twmean struct {
	*folded[steps]
	timed   bool
	latest  float64
	seen    bool
	since   int64 // the time of the point before --from; nothing is known to hold earlier
	waiting []openEnded
}

type openEnded struct {
	steps
	slot       Slot
	start, end int64
	hasEnd     bool // a window of rows ends at the next row
}

func (w *twmean) startAfter(point table.Point) {
	if point.Found {
		w.latest = point.Value
		w.since = point.Time
		w.seen = true
	}
}

func (w *twmean) endBefore(point table.Point, nextRow int64) {
	if !point.Found {
		return
	}
	for i := range w.waiting {
		o := &w.waiting[i]
		if !o.hasEnd {
			o.end = nextRow
		}
		o.end = min(o.end, point.Time)
	}
	w.settle(true)
}

func (w *twmean) Push(cells *Cells) {
	if cells.Pane != w.pane {
		w.endPane()
		w.pane = cells.Pane
	}
	if w.current.values.count == 0 {
		w.current.carried, w.current.carries = w.latest, w.seen
	}
	w.folded.Push(cells)
	w.carry(cells)
}

// carry takes every row, in a window or not: its value may be the one that holds when the next window starts.
func (w *twmean) carry(cells *Cells) {
	for i := len(w.waiting) - 1; i >= 0 && !w.waiting[i].hasEnd; i-- {
		w.waiting[i].end, w.waiting[i].hasEnd = cells.Times[0], true
	}
	for i := len(cells.Times) - 1; i >= 0; i-- {
		if cells.counts(i) {
			w.latest, w.seen = cells.Numbers.Floats[i], true
			w.settle(true)
			return
		}
	}
}

func (w *twmean) Close(window *table.Window, slot Slot) {
	o := openEnded{w.total(window), slot, window.FirstTime, window.End, w.timed}
	if w.timed {
		o.start = max(window.Start, w.since)
	}
	if o.values.count == 0 {
		slot.set(Result{})
	} else {
		w.waiting = append(w.waiting, o)
	}
}

func (w *twmean) Finish() { w.settle(false) }

func (w *twmean) settle(continues bool) {
	for _, o := range w.waiting {
		from, to, area := o.first, o.last, o.area
		if o.carries {
			from, area = o.start, area.plus(o.carried, o.start, o.first)
		}
		if continues {
			to, area = o.end, area.plus(o.latest, o.last, o.end)
		}
		if from == to {
			o.slot.set(o.values.mean())
		} else {
			o.slot.set(floatResult(area.over(float64(uint64(to - from)))))
		}
	}
	w.waiting = slices.Delete(w.waiting, 0, len(w.waiting))
}
