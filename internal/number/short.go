package number

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	zeros    = 0x3030303030303030
	highBits = 0x8080808080808080
	pastNine = 0x7676767676767676
)

// Slack is how many readable bytes the functions of this file need before a cell's end.
const Slack = 24

// EightDigits returns the number whose digits are the bytes of word, the lowest byte first.
func EightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// digitsBefore loads the n <= 8 bytes before data[end] as digit values, and flags those that are none.
func digitsBefore(data []byte, end, n int) (word, strays uint64) {
	word = (binary.LittleEndian.Uint64(data[end-8:end]) ^ zeros) &^ (1<<uint(64-8*n) - 1)
	return word, (word + pastNine | word) & highBits
}

// dropMark closes up the one stray byte of word, if it is the mark, and counts the digits after it.
func dropMark(word, strays uint64, mark byte) (closed uint64, places int, ok bool) {
	at := uint(bits.TrailingZeros64(strays)) & 56
	before := word & (1<<at - 1)
	return before<<8 | word>>at>>8<<8<<at, int(7 - at/8), strays&(strays-1) == 0 && byte(word>>at) == mark^'0'
}

// shortDigits reads up to 16 bytes of digits with at most one mark among them.
func shortDigits(data []byte, end, n int, mark byte) (digits uint64, places int, ok bool) {
	low, lowStrays := digitsBefore(data, end, min(n, 8))
	weight := uint64(1e8)
	if lowStrays != 0 {
		if low, places, ok = dropMark(low, lowStrays, mark); !ok || n == 1 {
			return 0, 0, false
		}
		weight = 1e7
	}
	if n <= 8 {
		return EightDigits(low), places, true
	}
	high, highStrays := digitsBefore(data, end-8, n-8)
	if highStrays != 0 {
		if high, places, ok = dropMark(high, highStrays, mark); !ok || lowStrays != 0 {
			return 0, 0, false
		}
		places += 8
	}
	return EightDigits(high)*weight + EightDigits(low), places, true
}

// Short is the fast twin of Parse for data[start:end]. It declines all but
// short decimals with no exponent, separator or plus sign.
func Short(data []byte, start, end int, mark byte) (float64, bool) {
	negative := data[start] == '-'
	if negative {
		start++
	}
	if uint(end-start-1) >= 16 {
		return 0, false
	}
	digits, places, ok := shortDigits(data, end, end-start, mark)
	near := float64(int64(digits)) / powersOfTen[places&15]
	if negative {
		near = -near
	}
	return near, ok && digits <= ExactFloats
}

// ShortFixed is the fast twin of Fixed for data[start:end]. It declines signs and whatever needs rounding.
func ShortFixed(data []byte, start, end int, mark byte, scale int) (int64, bool) {
	n := end - start
	if uint(n-1) >= 19 {
		return 0, false
	}
	digits, places, ok := shortDigits(data, end, min(n, 16), mark)
	if n > 16 {
		top, strays := digitsBefore(data, end-16, n-16)
		weight := uint64(1e16)
		if data[end-1-places] == mark {
			weight = 1e15
		}
		digits, ok = digits+EightDigits(top)*weight, ok && strays == 0
	}
	if !ok || places > scale {
		return 0, false
	}
	over, ticks := bits.Mul64(digits, uint64(Pow10(scale-places)))
	return int64(ticks), over == 0 && int64(ticks) >= 0
}

// Long is Short for up to 19 digits that count, which covers every float as programs print it without an exponent.
func Long(data []byte, start, end int, mark byte) (float64, bool) {
	negative := data[start] == '-'
	if negative {
		start++
	}
	if uint(end-start-17) >= 8 {
		return 0, false
	}
	low, places, ok := shortDigits(data, end, 16, mark)
	high, strays := digitsBefore(data, end-16, end-start-16)
	weight := uint64(1e15)
	if data[end-1-places] != mark {
		var marked bool
		high, places, marked = dropMark(high, strays, mark)
		places, weight, ok = places+16, 1e16, ok && marked && strays != 0
	} else if strays != 0 {
		return 0, false
	}
	if high = EightDigits(high); !ok || high >= 1000 {
		return 0, false
	}
	near := quotient(high*weight+low, places)
	if negative {
		near = -near
	}
	return near, true
}

var powersOfFive = func() (powers [24]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, power*5 {
		powers[i] = power
	}
	return powers
}()

// quotient returns the float nearest to digits / 10^places. It divides to 62 bits or more, and keeps a trace of the remainder.
func quotient(digits uint64, places int) float64 {
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(powersOfFive[places])
	digits <<= up & 63
	whole, rest := bits.Div64(digits>>2, digits<<62, powersOfFive[places]<<down)
	exponent := down - up - 62 - places
	return float64(int64(whole|min(rest, 1))) * math.Float64frombits(uint64(1023+exponent)<<52)
}
