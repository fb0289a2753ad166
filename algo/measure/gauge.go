package measure

import (
	"math"

	"tsthin/internal/number"
)

// Deviation is how far the finite points of an original lie from a reduced line.
type Deviation struct {
	Max float64

	points  int64
	squares number.Sum
}

// RMS returns the root of the mean square.
func (d *Deviation) RMS() float64 { return math.Sqrt(d.squares.Value() / float64(max(d.points, 1))) }

func (d *Deviation) add(distance float64) {
	d.points++
	d.Max = max(d.Max, distance)
	// The conversion keeps the compiler from fusing the product into the sum, which would differ between processors.
	d.squares = d.squares.Plus(float64(distance * distance))
}

func (d *Deviation) merge(other Deviation) {
	d.points += other.points
	d.Max = max(d.Max, other.Max)
	d.squares = d.squares.Merge(other.squares)
}

// gauge measures one column of an original series against the line through the finite points of a trace.
// Beyond its ends the line is level.
type gauge struct {
	Deviation
	isLost bool // the original has a finite point, and there is no line

	line trace
	next int // the line's first point that is not before the original's latest
}

func newGauge(reduced trace) gauge {
	var g gauge
	for i, value := range reduced.values {
		if number.IsFinite(value) {
			g.line.push(reduced.times[i], value)
		}
	}
	return g
}

// measure takes the original's next points, in time order.
func (g *gauge) measure(times []int64, values []float64) {
	for i, value := range values {
		if !number.IsFinite(value) {
			continue
		}
		if len(g.line.times) == 0 {
			g.isLost = true
			return
		}
		g.add(g.distance(times[i], value))
	}
}

// distance returns how far a point lies above or below the line.
func (g *gauge) distance(t int64, value float64) float64 {
	times := g.line.times
	values := g.line.values
	for g.next < len(times) && times[g.next] < t {
		g.next++
	}
	switch at := g.next; {
	case at == len(times):
		return math.Abs(value - values[at-1])
	case times[at] == t:
		return g.distanceFromUpright(t, value)
	case at == 0:
		return math.Abs(value - values[0])
	default:
		onLine := number.Between(values[at-1], values[at], uint64(t-times[at-1]), uint64(times[at]-times[at-1]))
		return math.Abs(value - onLine)
	}
}

// distanceFromUpright is for a time at which the line has points. Several of them make an upright piece of line.
func (g *gauge) distanceFromUpright(t int64, value float64) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for at := g.next; at < len(g.line.times) && g.line.times[at] == t; at++ {
		low = min(low, g.line.values[at])
		high = max(high, g.line.values[at])
		if low <= value && value <= high {
			return 0
		}
	}
	return max(low-value, value-high)
}
