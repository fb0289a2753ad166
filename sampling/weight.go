package sampling

import "math"

// Users' fixtures depend on every bit of these draws, so they must never change. docs/sample.md spells them out.
// math.Log differs between processors, and so does a product that is fused with a sum. A conversion to float64 forbids that.

// uniform turns a chance into a number between 0 and 1, exactly.
func uniform(chance uint64) float64 { return float64(float64(int64(chance>>11|1)) * 0x1p-53) }

// exponential returns -ln(1-u), for u between 0 and 1. It is never much less than u.
func exponential(u float64) float64 {
	fraction, exponent := math.Frexp(1 - u)
	s := (1 - fraction) / (1 + fraction)
	square := float64(s * s)
	var series float64
	for k := 33.0; k > 0; k -= 2 {
		series = float64(series*square) + 2/k
	}
	return float64(series*s) - float64(float64(exponent)*math.Ln2)
}

// weightedDraw is when a member would finish a race in which its weight is its speed. The lowest draws stay, which is
// to pick one member after another with a chance in proportion to its weight (Efraimidis and Spirakis, 2006).
// It returns a float's bits, which are in the float's order, and false for a draw above highest or a member with no weight.
func weightedDraw(chance uint64, weight float64, highest uint64) (uint64, bool) {
	if weight <= 0 || math.IsNaN(weight) {
		return 0, false
	}
	u := uniform(chance)
	// This lower bound spares nearly all rows the logarithm.
	if math.Float64bits(u/2/weight) > highest {
		return 0, false
	}
	draw := math.Float64bits(exponential(u) / weight)
	return draw, draw <= highest
}
