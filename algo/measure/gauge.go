package measure

import (
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// gauge measures one column of an original series against the line through the finite points of a trace.
// Bound says what that line is.
type gauge struct {
	Deviation
	isLost bool   // the original has a finite point, and there is no line
	values extent // of the original's finite points

	line    trace
	next    int    // the line's first point that is not before the original's latest
	upright extent // of the line's points at the time of the next, once that is asked for
}

// extent is the least and greatest of some numbers.
type extent struct {
	least, greatest number.Number
	found           bool
}

func (e *extent) widen(n number.Number) {
	if !e.found || n.Less(e.least) {
		e.least = n
	}
	if !e.found || e.greatest.Less(n) {
		e.greatest = n
	}
	e.found = true
}

func newGauge(reduced trace) gauge {
	var g gauge
	for i, time := range reduced.times {
		if value := reduced.values.At(i); number.IsFinite(value.Float) {
			g.line.push(time, value)
		}
	}
	return g
}

// measure takes the original's next points, in time order.
func (g *gauge) measure(times []int64, values table.Numbers) {
	var offset Offset
	for i, time := range times {
		value := values.At(i)
		if !number.IsFinite(value.Float) {
			continue
		}
		if len(g.line.times) == 0 {
			g.isLost = true
			return
		}
		if isInside := g.values.least.Float < value.Float && value.Float < g.values.greatest.Float; !isInside {
			g.values.widen(value)
		}
		// Most points lie over the same piece as the one before.
		if offset.Done > 0 && time < g.line.times[g.next] {
			offset.Value = value
			offset.Done = uint64(time - g.line.times[g.next-1])
		} else {
			offset = g.offsetOf(time, value)
		}
		g.add(time, &offset)
	}
}

// offsetOf finds the piece of line above or below a point. Done is zero unless the point is between two of the line's.
func (g *gauge) offsetOf(t int64, value number.Number) Offset {
	times := g.line.times
	values := &g.line.values
	for g.next < len(times) && times[g.next] < t {
		g.next++
		g.upright = extent{}
	}
	switch at := g.next; {
	case at == len(times):
		return levelOffset(value, values.At(at-1))
	case times[at] == t:
		return levelOffset(value, g.nearestOnUpright(value))
	case at == 0:
		return levelOffset(value, values.At(0))
	default:
		done, whole := uint64(t-times[at-1]), uint64(times[at]-times[at-1])
		return Offset{Value: value, From: values.At(at - 1), To: values.At(at), Done: done, Whole: whole}
	}
}

// nearestOnUpright is for a time at which the line has points. Several of them make an upright piece of line.
func (g *gauge) nearestOnUpright(value number.Number) number.Number {
	if times := g.line.times; !g.upright.found {
		for at := g.next; at < len(times) && times[at] == times[g.next]; at++ {
			g.upright.widen(g.line.values.At(at))
		}
	}
	switch {
	case value.Less(g.upright.least):
		return g.upright.least
	case g.upright.greatest.Less(value):
		return g.upright.greatest
	}
	return value
}
