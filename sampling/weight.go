package sampling

import "math"

// Users' fixtures depend on every bit of these draws, so they must never change. docs/sample.md spells them out.
// The results of math.Log differ between processors, so it is not used. So do those of a product that is fused with a sum.
// The conversions to float64 keep the compiler from fusing.

// uniform turns a chance into a number between 0 and 1, exactly.
func uniform(chance uint64) float64 { return float64(float64(int64(chance>>11|1)) * 0x1p-53) }

// exponential returns -ln(1-u), for u between 0 and 1. The result is at least u but for rounding, which weightedDraw relies on.
func exponential(u float64) float64 {
	fraction, exponent := math.Frexp(1 - u)
	s := (1 - fraction) / (1 + fraction)
	square := float64(s * s)
	// The logarithm of the fraction is -2*atanh(s), which is summed as a power series.
	var series float64
	for k := 33.0; k > 0; k -= 2 {
		series = float64(series*square) + 2/k
	}
	return float64(series*s) - float64(float64(exponent)*math.Ln2)
}

// weightedDraw returns a member's draw: an exponential random number, divided by the member's weight. Keeping the lowest draws
// is the same as picking one member after another, each with a probability in proportion
// to its weight (Efraimidis and Spirakis, 2006).
//
// The draw is returned as the bits of a float, which sort as the float does.
// weightedDraw reports false if the draw is above highest, or if the member has no positive weight.
func weightedDraw(chance uint64, weight float64, highest uint64) (uint64, bool) {
	if weight <= 0 || math.IsNaN(weight) {
		return 0, false
	}
	u := uniform(chance)
	// u/2 is a lower bound of exponential(u). It rules out nearly all rows, without the cost of a logarithm.
	if math.Float64bits(u/2/weight) > highest {
		return 0, false
	}
	draw := math.Float64bits(exponential(u) / weight)
	return draw, draw <= highest
}
