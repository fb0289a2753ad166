package ndjson

import (
	"bytes"
	"math/bits"

	"tsthin/internal/number"
)

// stringEnd, numberEnd, scalarEnd and flatArrayEnd return the end of the value at data[pos].
// They return zero unless they are sure that the value is valid. A line end and a margin must follow the value.

// These serve to test the eight bytes of a word at once. ones*b is a word that has b in each byte.
const (
	ones     = 0x0101010101010101
	highBits = 0x8080808080808080
)

// stringEnd returns the end of a string. It sets s.escapes if the string has an escape.
func (s *scanner) stringEnd(data []byte, pos int) int {
	pos++
	for {
		// A subtraction sets the high bit of a byte that is a quote, a backslash or a control character.
		// The lowest such flag is exact. Borrows can only set false ones above it.
		word := wordAt(data, pos)
		quotes := (word ^ ones*'"') - ones
		backslashes := (word ^ ones*'\\') - ones
		controls := word - ones*' '
		special := (quotes | backslashes | controls) &^ word & highBits
		if special == 0 {
			pos += 8
			continue
		}
		pos += bits.TrailingZeros64(special) / 8
		switch data[pos] {
		case '"':
			return pos + 1
		case '\\':
			size := escapeSize(data[pos : pos+longestEscape])
			if size == 0 {
				return 0
			}
			s.escapes = true
			pos += size
		default:
			return 0
		}
	}
}

const longestEscape = len(`\u0000`)

// escapeSize returns the length of the escape that text starts with, or zero if it is invalid.
func escapeSize(text []byte) int {
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(bytes.TrimLeft(text[2:], "0123456789abcdefABCDEF")) == 0 {
			return longestEscape
		}
	}
	return 0
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// skipDigits returns the offset of the first byte from pos on that is not a digit.
func skipDigits(data []byte, pos int) int {
	for {
		// The digits become 0 to 9. Adding 0x76 sets the high bit of anything above that.
		word := wordAt(data, pos) ^ ones*'0'
		if others := ((word + ones*0x76) | word) & highBits; others != 0 {
			return pos + bits.TrailingZeros64(others)/8
		}
		pos += 8
	}
}

func numberEnd(data []byte, pos int) int {
	if data[pos] == '-' {
		pos++
	}
	end := skipDigits(data, pos)
	if end == pos {
		return 0
	}
	if data[pos] == '0' && end > pos+1 {
		return 0 // JSON has no leading zeros.
	}
	if data[end] == '.' {
		fraction := end + 1
		end = skipDigits(data, fraction)
		if end == fraction {
			return 0
		}
	}
	if toLower(data[end]) == 'e' {
		exponent := end + 1
		if data[exponent] == '+' || data[exponent] == '-' {
			exponent++
		}
		end = skipDigits(data, exponent)
		if end == exponent {
			return 0
		}
	}
	return end
}

// toLower is right for ASCII letters, and makes no other byte a letter.
func toLower(b byte) byte { return b | 0x20 }

func isLetter(b byte) bool { return toLower(b)-'a' < 26 }

// skipWord skips an optional minus and the letters after it. It returns pos itself if there are no letters.
// It needs no margin.
func skipWord(data []byte, pos int) int {
	first := pos
	if first < len(data) && data[first] == '-' {
		first++
	}
	end := first
	for end < len(data) && isLetter(data[end]) {
		end++
	}
	if end == first {
		return pos
	}
	return end
}

// scalarEnd takes any value but an array or an object. Beyond JSON, it takes bare words such as NaN and Infinity.
func (s *scanner) scalarEnd(data []byte, pos int) int {
	if data[pos] == '"' {
		return s.stringEnd(data, pos)
	}
	if end := numberEnd(data, pos); end > 0 {
		return end
	}
	end := skipWord(data, pos)
	word := data[pos:end]
	isLiteral := string(word) == "null" || string(word) == "true" || string(word) == "false"
	if isLiteral || number.IsNaNOrInfinity(word) {
		return end
	}
	return 0
}

// flatArrayEnd takes an array of scalars, with at most one space before each.
func (s *scanner) flatArrayEnd(data []byte, pos int) int {
	if data[pos+1] == ']' {
		return pos + 2
	}
	for {
		pos++ // This skips the bracket or a comma.
		if data[pos] == ' ' {
			pos++
		}
		pos = s.scalarEnd(data, pos)
		switch {
		case pos == 0:
			return 0
		case data[pos] == ']':
			return pos + 1
		case data[pos] != ',':
			return 0
		}
	}
}
