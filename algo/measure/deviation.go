package measure

import (
	"cmp"
	"math"
	"math/big"

	"tsthin/internal/number"
)

// Deviation is how far the finite points of an original lie from a reduced line.
type Deviation struct {
	points   int64
	squares  number.SquareSum // of the distances
	farthest measuredPoint    // judged by exact distance; of several equally far, the earliest
}

// measuredPoint is a point whose exact distance from the line lies from low to high.
// The two are equal if that float is known to be the exact distance.
type measuredPoint struct {
	Offset
	time      int64
	low, high float64
}

// Max returns the greatest distance, rounded up.
func (d *Deviation) Max() float64 { return roundUp(d.exactMax()) }

// MaxTime returns the earliest time at which the distance is greatest. It reports false if there is no point.
func (d *Deviation) MaxTime() (int64, bool) { return d.farthest.time, d.points > 0 }

// RMS returns the root of the mean square.
func (d *Deviation) RMS() float64 { return d.squares.Root(float64(max(d.points, 1))) }

func (d *Deviation) exactMax() *big.Rat {
	if d.points == 0 {
		return new(big.Rat)
	}
	return d.farthest.Distance()
}

// add takes the next point in time order. For nearly all points, an estimate in floats shows that they are not the farthest.
func (d *Deviation) add(time int64, offset *Offset) {
	distance, slack := offset.estimate()
	if isNearer := distance+slack < d.farthest.low; !isNearer {
		distance = d.addContender(time, offset, distance, slack)
	}
	d.points++
	d.squares = d.squares.Plus(distance, distance)
}

// addContender takes a point that may be the farthest, with its estimated distance. It narrows the estimate if it can,
// keeps the point if it is the farthest so far, and returns the best estimate.
func (d *Deviation) addContender(time int64, offset *Offset, distance, slack float64) float64 {
	point := measuredPoint{Offset: *offset, time: time, low: distance - slack, high: distance + slack}
	if plain, isExact := offset.plainDistance(); isExact {
		distance = plain
		point.low, point.high = plain, plain
	} else if refined, refinedSlack, ok := offset.refine(); ok {
		distance = refined
		point.low, point.high = refined-refinedSlack, refined+refinedSlack
	} else if !number.IsFinite(point.high) {
		distance = roundUp(offset.Distance())
		point.low = math.Nextafter(distance, 0)
		point.high = distance
	}
	if d.points == 0 || point.compare(&d.farthest) > 0 {
		d.farthest = point
	}
	return distance
}

// compare orders two points by their exact distances.
func (m *measuredPoint) compare(other *measuredPoint) int {
	switch {
	case m.low > other.high:
		return 1
	case m.high < other.low:
		return -1
	case m.low == m.high && other.low == other.high, m.Offset == other.Offset:
		return 0
	}
	// Each distance is a fraction with Whole as its denominator, so the two are compared by cross-multiplying.
	return multiply(m.distanceTimesWhole(), other.Whole).Cmp(multiply(other.distanceTimesWhole(), m.Whole))
}

// outranks reports whether m is farther from the line than other, or equally far and earlier.
func (m *measuredPoint) outranks(other *measuredPoint) bool {
	return cmp.Or(m.compare(other), cmp.Compare(other.time, m.time)) > 0
}

func (d *Deviation) merge(other Deviation) {
	if other.points == 0 {
		return
	}
	if d.points == 0 || other.farthest.outranks(&d.farthest) {
		d.farthest = other.farthest
	}
	d.points += other.points
	d.squares = d.squares.Merge(other.squares)
}
