package aggregate

import (
	"math"

	"tsthin/internal/number"
)

func init() {
	register(Function{Name: "angle", between: angleBetween, wrap: onCompass, attach: summarize((*directions).angle)})
}

// directions is the summary for the mean of angles: the sum of a unit vector for each angle.
type directions struct {
	count          int64
	sines, cosines number.Sum
}

func (d *directions) add(c cells) {
	numbers := c.numbers()
	for row := c.lo; row < c.hi; row++ {
		n := numbers.At(row)
		if math.IsNaN(n.Float) {
			continue
		}
		if math.Abs(n.Float) > 360 {
			n.Float = math.Mod(n.Float, 360) + float64(n.Residual)
		}
		sine, cosine := sinCos(n.Float)
		d.count++
		d.sines = d.sines.Plus(sine)
		d.cosines = d.cosines.Plus(cosine)
	}
}

func (d directions) Merge(later directions) directions {
	return directions{count: d.count + later.count, sines: d.sines.Merge(later.sines), cosines: d.cosines.Merge(later.cosines)}
}

// angle returns the direction of the sum. It is null if the vectors cancel, as those of 0 and 180 degrees do,
// since only rounding errors are then left.
func (d *directions) angle() result {
	const noise = 1e-12
	sine := d.sines.Value()
	cosine := d.cosines.Value()
	if max(math.Abs(sine), math.Abs(cosine)) <= noise*float64(d.count) {
		return result{}
	}
	return floatResult(onCompass(atan2Degrees(sine, cosine)))
}

// angleBetween interpolates the short way round: halfway from 350 to 10 degrees is 0.
func angleBetween(a, b float64, done, whole uint64) float64 {
	return onCompass(number.Interpolate(a, a+math.Remainder(b-a, 360), done, whole))
}

// onCompass brings an angle of at least -360 degrees into the range from 0 up to 360.
// It drops the digits that are rounding errors, so that north is 0 and never 359.99999999999994.
func onCompass(degrees float64) float64 {
	const stepsPerDegree = 1e12
	const turn = 360 * stepsPerDegree
	steps := math.Round(float64(degrees * stepsPerDegree))
	return math.Mod(steps+turn, turn) / stepsPerDegree
}
