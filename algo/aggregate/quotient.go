package aggregate

import (
	"math"
	"math/bits"

	"tsthin/internal/number"
)

// isInteger reports whether v is an integer of at most 64 bits. The greatest of those have the float 2^64.
func isInteger(v float64) bool { return v == math.Trunc(v) && math.Abs(v) <= 1<<64 }

// numberResult keeps all digits of n. A float beyond int64 stays a float, since its digits would make a Parquet column text.
func numberResult(n number.Number) result {
	if n.Residual == 0 && math.Abs(n.Float) >= 1<<63 {
		return floatResult(n.Float)
	}
	return exactResult(n)
}

// quotient returns dividend / divisor: exactly if that is an integer, and else as the nearest float.
// The divisor must be from 1 to 2^53, and the quotient at most 2^64 in size.
func quotient(dividend number.Wide, divisor uint64) result {
	size := dividend.Abs()
	if size.High == 0 && size.Low <= number.ExactFloats {
		return floatResult(float64(int64(dividend.Low)) / float64(divisor))
	}
	positive := largeQuotient(size, divisor)
	if size != dividend {
		positive.number = positive.number.Negated()
	}
	return positive
}

// largeQuotient is quotient for a dividend above 2^53.
func largeQuotient(dividend number.Wide, divisor uint64) result {
	if dividend.High >= divisor {
		return floatResult(1 << 64)
	}
	whole, rest := bits.Div64(dividend.High, dividend.Low, divisor)
	if rest == 0 {
		return numberResult(number.FromUint(whole))
	}
	// These are more binary places than a float has, and leave the sign bit of a Wide clear.
	const places = 63
	fraction, rest := bits.Div64(rest>>(64-places), rest<<places, divisor)
	if rest != 0 {
		fraction |= 1 // More bits would follow, so this must not round as a tie.
	}
	fixed := number.Wide{High: whole >> (64 - places), Low: whole<<places | fraction}
	return floatResult(fixed.Float() / (1 << places))
}
