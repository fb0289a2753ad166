package simplify

import (
	"math"
	"math/rand/v2"
	"testing"

	"tsthin/algo/algotest"
	"tsthin/internal/number"
)

// nearLine returns points that lie within rounding of one line, or of the bound from it.
func nearLine(random *rand.Rand) (points []point, bound float64) {
	unit := algotest.OneOf(random, 1, 0.1, 1e-7, 5e-324, 1e-305, 1e298, 4e306)
	tick := algotest.OneOf[int64](random, 1, 3, 1e9+7, 1<<58+1)
	isBig := random.IntN(5) == 0
	if isBig {
		unit = 700
	}
	slope := random.Int64N(3)
	for i := range int64(12) {
		units := slope*i + random.Int64N(2)
		value := number.Number{Float: float64(units) * unit}
		if isBig {
			value = number.FromInt(1<<62 + units*int64(unit))
		}
		points = append(points, point{time: math.MinInt64 + i*tick + random.Int64N(8)/7*(tick/1e9), value: value})
	}
	return points, unit * float64(random.IntN(3))
}

func TestConesDecideAsExactArithmeticDoes(t *testing.T) {
	for seed := range uint64(600) {
		points, bound := nearLine(rand.New(rand.NewPCG(seed, 1)))
		c := cones{bound: bound}
		c.grow(new(reducer))
		apex := points[0]
		c.prepareFor(apex.value)
		c.open(0, apex)
		lower := exactSlope(apex, target{point: points[1], shift: -bound})
		upper := exactSlope(apex, target{point: points[1], shift: bound})
		for i, p := range points[1:] {
			slope := exactSlope(apex, target{point: p})
			holds := slope.Cmp(lower) >= 0 && slope.Cmp(upper) <= 0
			if least := exactSlope(apex, target{point: p, shift: -bound}); least.Cmp(lower) > 0 {
				lower = least
			}
			if greatest := exactSlope(apex, target{point: p, shift: bound}); greatest.Cmp(upper) < 0 {
				upper = greatest
			}
			c.prepareFor(p.value)
			holding, empty := c.narrow(1, p)
			if holds != (holding != 0) || (lower.Cmp(upper) > 0) != (empty != 0) {
				t.Fatalf("seed %d, point %d: holding is %d, and empty %d", seed, i+1, holding, empty)
			}
			if empty != 0 {
				break
			}
		}
	}
}
