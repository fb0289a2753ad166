package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// appendUsual is the fast twin of strconv's shortest format 'f', for magnitudes from 1e-6 to below 2^53.
func appendUsual(dst []byte, f float64) []byte {
	if whole := int64(f); float64(whole) == f {
		return AppendInt(dst, whole)
	}
	if short, ok := appendEightDigits(dst, f); ok {
		return short
	}
	mantissa, exponent := Split(math.Abs(f))
	if mantissa == 1<<52 {
		// Below a power of two the floats lie closer together than above it, which shortestDigits does not allow for.
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	digits, places := shortestDigits(uint64(mantissa), exponent)
	return appendDecimal(dst, digits, places)
}

// shortestDigits returns the shortest decimal that reads back as mantissa * 2^exponent, as digits / 10^places. digits has 16
// or 17 digits, and may end in zeros. The exponent must be from -72 to -1.
//
// This is Giulietti's Schubfach method. In this range 5^places fits 64 bits, so all products are exact.
func shortestDigits(mantissa uint64, exponent int) (uint64, int) {
	// The scale makes the gap between neighbouring floats more than 1 and less than 10. 78913 / 2^18 is log10(2).
	places := -exponent*78913>>18 + 1
	shift := uint(1-exponent-places) & 63
	// scale multiplies halves * 2^(exponent-1) by 10^places. The fraction counts in units of 2^-64.
	scale := func(halves uint64) (whole, fraction uint64) {
		high, low := bits.Mul64(halves, powersOfFive[places])
		return high<<(64-shift) | low>>shift, low << (64 - shift)
	}
	// All that lies between the midpoints to both neighbours reads back as this float. Neither midpoint is an integer.
	below, _ := scale(2*mantissa - 1)
	above, _ := scale(2*mantissa + 1)
	if multipleOfTen := above / 10 * 10; multipleOfTen > below {
		return multipleOfTen, places // It saves a digit, and the gap is too narrow for a second one.
	}
	const half = 1 << 63
	nearest, fraction := scale(2 * mantissa)
	// The lowest bit of the fraction is free. Setting it for an odd number sends a tie to the even one.
	_, carry := bits.Add64(fraction|nearest&1, half-1, 0)
	return nearest + carry, places
}

// appendDecimal writes digits / 10^places without trailing zeros. digits must have 16 or 17 digits, and the quotient must not
// be an integer.
func appendDecimal(dst []byte, digits uint64, places int) []byte {
	middle := spreadDigits(digits / 1e8 % 1e8)
	low := spreadDigits(digits % 1e8)
	var text [24]byte
	binary.LittleEndian.PutUint64(text[0:], digits/1e16<<56|asciiZeros)
	binary.LittleEndian.PutUint64(text[8:], middle|asciiZeros)
	binary.LittleEndian.PutUint64(text[16:], low|asciiZeros)

	point := len(text) - places
	start := len(text) - 16
	if digits >= 1e16 {
		start--
	}
	end := len(text) - bits.LeadingZeros64(low)/8
	if low == 0 {
		end -= bits.LeadingZeros64(middle) / 8
	}
	dst = append(dst, text[min(start, point-1):point]...)
	dst = append(dst, '.')
	return append(dst, text[point:end]...)
}

// spreadDigits undoes EightDigits. It splits n into two numbers of four digits, each of those into two, and so on. A
// multiplication and a shift divide all parts at once: 10486 / 2^20 stands for 1/100, and 103 / 2^10 for 1/10.
func spreadDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
