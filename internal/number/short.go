package number

import (
	"encoding/binary"
	"math/bits"
)

// These constants treat a uint64 as eight bytes side by side.
const (
	asciiZeros = 0x3030303030303030
	highBits   = 0x8080808080808080
	pastNine   = 0x7676767676767676 // adding it sets the high bit of each byte above 9
)

// Slack is how many readable bytes Short, Scan and Long need before a cell's end.
const Slack = 32

// EightDigits returns the number whose digits are the bytes of word. Each byte is from 0 to 9, and the lowest byte is the
// first digit. It joins neighbours into numbers of two digits, then four, then eight.
func EightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// digitsBefore loads the n <= 8 bytes before data[end] as digit values, with zeros in front. nonDigits has the high bit set in
// each byte that is no digit.
func digitsBefore(data []byte, end, n int) (word, nonDigits uint64) {
	word = (binary.LittleEndian.Uint64(data[end-8:end]) ^ asciiZeros) &^ (1<<uint(64-8*n) - 1)
	return word, (word + pastNine | word) & highBits
}

// dropMark takes the decimal mark out of word, and counts the digits after it.
// It fails unless the mark is the only byte that is no digit.
func dropMark(word, nonDigits uint64, mark byte) (digits uint64, places int, ok bool) {
	markShift := uint(bits.TrailingZeros64(nonDigits)) & 56
	before := word & (1<<markShift - 1)
	after := word >> markShift >> 8 << 8 << markShift
	return before<<8 | after, int(7 - markShift/8), nonDigits&(nonDigits-1) == 0 && byte(word>>markShift) == mark^'0'
}

// shortDigits reads the n <= 16 bytes before data[end], which must be digits with at most one mark among them.
// Their value is digits / 10^places.
func shortDigits(data []byte, end, n int, mark byte) (digits uint64, places int, ok bool) {
	low, lowNonDigits := digitsBefore(data, end, min(n, 8))
	highWeight := uint64(1e8)
	if lowNonDigits != 0 {
		low, places, ok = dropMark(low, lowNonDigits, mark)
		if !ok || n == 1 {
			return 0, 0, false
		}
		highWeight = 1e7
	}
	if n <= 8 {
		return EightDigits(low), places, true
	}
	high, highNonDigits := digitsBefore(data, end-8, n-8)
	if highNonDigits != 0 {
		high, places, ok = dropMark(high, highNonDigits, mark)
		if !ok || lowNonDigits != 0 {
			return 0, 0, false
		}
		places += 8
	}
	return EightDigits(high)*highWeight + EightDigits(low), places, true
}

// Short is the fast twin of Parse for data[start:end]. It reads decimals of 1 to 16 bytes, after an optional minus. It
// declines exponents, separators and plus signs. data must have Slack bytes before end.
func Short(data []byte, start, end int, mark byte) (float64, bool) {
	negative := data[start] == '-'
	if negative {
		start++
	}
	n := end - start
	if n < 1 || n > 16 {
		return 0, false
	}
	digits, places, ok := shortDigits(data, end, n, mark)
	// Both sides of the division are exact, so it rounds correctly. The mask only saves a bounds check.
	value := float64(int64(digits)) / powersOfTen[places&15]
	if negative {
		value = -value
	}
	return value, ok && digits <= ExactFloats
}
