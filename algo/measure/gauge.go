package measure

import (
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// gauge measures one column of an original series against the line through the finite points of a trace.
// Bound says what that line is.
type gauge struct {
	Deviation
	isLost bool   // the original has a finite point, but the trace has none
	values extent // of the original's finite points
	kept   extent // of the line's points

	line     trace
	next     int    // the index of the line's first point that is not before the original's latest point
	vertical extent // of the line's points that share the time of next; nearestOnVertical fills it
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
			g.kept.widen(value)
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
		// Most points lie over the same piece of line as the previous point, so most of the offset stays the same.
		if offset.Done > 0 && time < g.line.times[g.next] {
			offset.Value = value
			offset.Done = uint64(time - g.line.times[g.next-1])
		} else {
			offset = g.offsetOf(time, value)
		}
		g.add(time, &offset)
	}
}

// offsetOf returns a point's offset from the piece of line above or below it.
// Done is above zero only if the point lies strictly between two points of the line.
func (g *gauge) offsetOf(t int64, value number.Number) Offset {
	times := g.line.times
	values := &g.line.values
	for g.next < len(times) && times[g.next] < t {
		g.next++
		g.vertical = extent{}
	}
	switch next := g.next; {
	case next == len(times):
		return levelOffset(value, values.At(next-1))
	case times[next] == t:
		return levelOffset(value, g.nearestOnVertical(value))
	case next == 0:
		return levelOffset(value, values.At(0))
	default:
		done, whole := uint64(t-times[next-1]), uint64(times[next]-times[next-1])
		return Offset{Value: value, From: values.At(next - 1), To: values.At(next), Done: done, Whole: whole}
	}
}

// nearestOnVertical returns the line's value that is nearest to value, at the time of the line's next point.
// If several points share that time, the line is vertical there, and covers all values between them.
func (g *gauge) nearestOnVertical(value number.Number) number.Number {
	if times := g.line.times; !g.vertical.found {
		for i := g.next; i < len(times) && times[i] == times[g.next]; i++ {
			g.vertical.widen(g.line.values.At(i))
		}
	}
	switch {
	case value.Less(g.vertical.least):
		return g.vertical.least
	case g.vertical.greatest.Less(value):
		return g.vertical.greatest
	}
	return value
}
