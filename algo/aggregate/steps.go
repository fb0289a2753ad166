package aggregate

import (
	"math"

	"tsthin/internal/number"
)

// area is a sum of values times spans of time.
type area struct {
	sum    number.Sum
	shrunk float64 // the same scaled down, for when sum overflows
}

// plus adds a value that holds between two times.
func (a area) plus(value float64, from, to int64) area {
	if from == to {
		return a // Even an infinity adds nothing.
	}
	span := float64(uint64(to - from))
	return area{sum: a.sum.Plus(float64(value * span)), shrunk: a.shrunk + float64(value*(span*shrink))}
}

func (a area) merge(later area) area {
	return area{sum: a.sum.Merge(later.sum), shrunk: a.shrunk + later.shrunk}
}

// mean returns the area's mean height between two times.
func (a area) mean(from, to int64) float64 {
	span := float64(uint64(to - from))
	if sum := a.sum.Value(); number.IsFinite(sum) {
		return sum / span
	}
	return a.shrunk / (span * shrink)
}

// steps is the summary of a line that holds each value until the next point.
type steps struct {
	values      total
	first, last int64 // the times of its points
	latest      float64
	area        area // from first to last

	// The value that held before the first point, if there was one.
	carried float64
	carries bool
}

func (s *steps) isEmpty() bool { return s.values.count == 0 }

func (s *steps) add(c cells) {
	started := !s.isEmpty()
	times := c.rows.Times[c.lo:c.hi]
	for i, value := range c.floats() {
		if math.IsNaN(value) {
			continue
		}
		if started {
			s.area = s.area.plus(s.latest, s.last, times[i])
		} else {
			s.first = times[i]
			started = true
		}
		s.last = times[i]
		s.latest = value
	}
	s.values.add(c)
}

func (s steps) Merge(later steps) steps {
	if s.isEmpty() {
		return later
	}
	if !later.isEmpty() {
		s.area = s.area.plus(s.latest, s.last, later.first).merge(later.area)
		s.values = s.values.Merge(later.values)
		s.last = later.last
		s.latest = later.latest
	}
	return s
}
