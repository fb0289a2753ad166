package aggregate

import (
	"math"

	"tsthin/internal/number"
)

// area is a sum of values times spans of time.
type area struct {
	sum       number.Sum
	scaledSum float64 // the sum times overflowScale, in case sum overflows
}

// plus adds a value that holds between two times.
func (a area) plus(value float64, from, to int64) area {
	if from == to {
		return a // Even an infinity adds nothing.
	}
	span := float64(uint64(to - from))
	return area{sum: a.sum.Plus(float64(value * span)), scaledSum: a.scaledSum + float64(value*(span*overflowScale))}
}

func (a area) merge(later area) area {
	return area{sum: a.sum.Merge(later.sum), scaledSum: a.scaledSum + later.scaledSum}
}

// mean returns the area's mean height between two times.
func (a area) mean(from, to int64) float64 {
	span := float64(uint64(to - from))
	if sum := a.sum.Value(); number.IsFinite(sum) {
		return sum / span
	}
	return a.scaledSum / (span * overflowScale)
}

// steps is the summary for twmean. It describes a step line, on which each value holds until the next point.
type steps struct {
	values      total
	first, last int64   // the times of the first and the last point
	latest      float64 // the value of the last point
	area        area    // from first to last

	valueBefore    float64 // the value that held before the first point
	hasValueBefore bool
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
