package aggregate

import "math"

// scaled is fraction * 2^exponent: a float whose exponent has no limit.
type scaled struct {
	fraction float64
	exponent int
}

func scaledOf(f float64) scaled {
	fraction, exponent := math.Frexp(f)
	return scaled{fraction: fraction, exponent: exponent}
}

func (s scaled) times(other scaled) scaled {
	return scaled{fraction: float64(s.fraction * other.fraction), exponent: s.exponent + other.exponent}
}

func (s scaled) plus(other scaled) scaled {
	switch {
	case other.fraction == 0:
		return s
	case s.fraction == 0:
		return other
	}
	exponent := max(s.exponent, other.exponent)
	sum := scaledOf(math.Ldexp(s.fraction, s.exponent-exponent) + math.Ldexp(other.fraction, other.exponent-exponent))
	sum.exponent += exponent
	return sum
}

// dividedBy returns the quotient as a result, which is null for a divisor of zero.
func (s scaled) dividedBy(divisor scaled) result {
	if divisor.fraction == 0 {
		return result{}
	}
	return floatResult(math.Ldexp(s.fraction/divisor.fraction, s.exponent-divisor.exponent))
}
