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
	squares  number.Sum
	farthest measured // in exact arithmetic; of several, the earliest
}

// measured is a point, with bounds on its exact distance that are equal if a float holds it.
type measured struct {
	Offset
	time      int64
	low, high float64
}

// Max returns the greatest distance, rounded up.
func (d *Deviation) Max() float64 { return roundUp(d.exactMax()) }

// MaxTime returns the earliest time at which the distance is greatest. There is none without a point.
func (d *Deviation) MaxTime() (int64, bool) { return d.farthest.time, d.points > 0 }

// RMS returns the root of the mean square.
func (d *Deviation) RMS() float64 { return math.Sqrt(d.squares.Value() / float64(max(d.points, 1))) }

func (d *Deviation) exactMax() *big.Rat {
	if d.points == 0 {
		return new(big.Rat)
	}
	return d.farthest.Distance()
}

// add takes the next point in time order. Floats rule out nearly all points as the farthest.
func (d *Deviation) add(time int64, offset *Offset) {
	distance, slack := offset.estimate()
	if isNearer := distance+slack < d.farthest.low; !isNearer {
		distance = d.addContender(time, offset, distance, slack)
	}
	d.points++
	// The conversion keeps the compiler from fusing the product into the sum, which would differ between processors.
	d.squares = d.squares.Plus(float64(distance * distance))
}

// addContender takes a point that may be the farthest, with its estimate. It returns the best float for its distance.
func (d *Deviation) addContender(time int64, offset *Offset, distance, slack float64) float64 {
	point := measured{Offset: *offset, time: time, low: distance - slack, high: distance + slack}
	if plain, isExact := offset.plainDistance(); isExact {
		distance = plain
		point.low, point.high = plain, plain
	} else if refined, lessSlack, ok := offset.refine(); ok {
		distance = refined
		point.low, point.high = refined-lessSlack, refined+lessSlack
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
func (m *measured) compare(other *measured) int {
	switch {
	case m.low > other.high:
		return 1
	case m.high < other.low:
		return -1
	case m.low == m.high && other.low == other.high, m.Offset == other.Offset:
		return 0
	}
	return times(m.timesWhole(), other.Whole).Cmp(times(other.timesWhole(), m.Whole))
}

func (d *Deviation) merge(other Deviation) {
	if other.points == 0 {
		return
	}
	if d.points == 0 || cmp.Or(other.farthest.compare(&d.farthest), cmp.Compare(d.farthest.time, other.farthest.time)) > 0 {
		d.farthest = other.farthest
	}
	d.points += other.points
	d.squares = d.squares.Merge(other.squares)
}
