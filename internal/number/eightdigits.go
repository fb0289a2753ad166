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
	leadingZeros := bits.TrailingZeros64(digits) / 8
	dst = binary.LittleEndian.AppendUint64(dst, (digits|asciiZeros)>>(8*leadingZeros&63))
	return dst[:len(dst)-leadingZeros]
}

// appendEightDigits writes a float that is no integer as a decimal of up to eight digits, which is enough for most readings.
// It declines if no such decimal reads back as f. No two such decimals share a float, so the result is the shortest text.
func appendEightDigits(dst []byte, f float64) ([]byte, bool) {
	magnitude := math.Abs(f)
	if magnitude >= eightDigitLimit/10 {
		return dst, false
	}
	wholeDigits := 1
	for magnitude >= powersOfTen[wholeDigits] {
		wholeDigits++
	}
	scale := powersOfTen[8-wholeDigits]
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
	// All eight digits are written first. The point and the fraction then overwrite those after the whole part.
	binary.LittleEndian.PutUint64(dst[start:], digits|asciiZeros)
	binary.LittleEndian.PutUint64(dst[start+wholeDigits:], (digits|asciiZeros)>>(8*wholeDigits&63)<<8|'.')
	return dst[:start+9-bits.LeadingZeros64(digits)/8], true
}
