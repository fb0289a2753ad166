package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// eightDigitLimit is the least number of nine digits.
const eightDigitLimit = 100_000_000

// AppendInt is the fast twin of strconv.AppendInt in base 10.
func AppendInt(dst []byte, n int64) []byte {
	if n <= 0 || n >= eightDigitLimit {
		return strconv.AppendInt(dst, n, 10)
	}
	digits := spreadDigits(uint64(n))
	zeros := bits.TrailingZeros64(digits) / 8
	dst = binary.LittleEndian.AppendUint64(dst, (digits|asciiZeros)>>(8*zeros&63))
	return dst[:len(dst)-zeros]
}

// appendEightDigits writes a float that is no integer, if a decimal of up to eight digits reads back as it, as is true of
// most readings. No two such decimals share a float, so that one is the shortest.
func appendEightDigits(dst []byte, f float64) ([]byte, bool) {
	magnitude := math.Abs(f)
	if magnitude >= eightDigitLimit/10 {
		return dst, false
	}
	whole := 1 // digits before the point
	for magnitude >= powersOfTen[whole] {
		whole++
	}
	scale := powersOfTen[8-whole]
	scaled := int64(magnitude*scale + 0.5)
	if float64(scaled)/scale != magnitude {
		return dst, false
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	digits := spreadDigits(uint64(scaled))
	start := len(dst)
	dst = slices.Grow(dst, 16)[:start+16]
	// The digits are written twice: those before the point, and then the rest over their tail.
	binary.LittleEndian.PutUint64(dst[start:], digits|asciiZeros)
	binary.LittleEndian.PutUint64(dst[start+whole:], (digits|asciiZeros)>>(8*whole&63)<<8|'.')
	return dst[:start+9-bits.LeadingZeros64(digits)/8], true
}
