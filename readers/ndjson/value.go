package ndjson

import (
	"bytes"
	"math/bits"

	"tsthin/internal/number"
)

// The functions for strings, numbers, scalars and arrays return the end of the value at data[at],
// or zero if it is not one that they know to be valid. A line end and a margin must follow the value.

// These let one word stand for eight bytes: ones*b has b in each of them.
const (
	ones     = 0x0101010101010101
	highBits = 0x8080808080808080
)

// stringEnd also notes whether the string has an escape.
func (s *scanner) stringEnd(data []byte, at int) int {
	at++
	for {
		// A subtraction sets the high bit of a byte that is a quote, a backslash or a control character.
		// The lowest such flag is exact. Borrows can only set false ones above it.
		word := wordAt(data, at)
		quotes := (word ^ ones*'"') - ones
		backslashes := (word ^ ones*'\\') - ones
		controls := word - ones*' '
		special := (quotes | backslashes | controls) &^ word & highBits
		if special == 0 {
			at += 8
			continue
		}
		at += bits.TrailingZeros64(special) / 8
		switch data[at] {
		case '"':
			return at + 1
		case '\\':
			size := escapeSize(data[at : at+longestEscape])
			if size == 0 {
				return 0
			}
			s.escapes = true
			at += size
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

// skipDigits returns the first place from at on that holds no digit.
func skipDigits(data []byte, at int) int {
	for {
		// The digits become 0 to 9. Adding 0x76 sets the high bit of anything above that.
		word := wordAt(data, at) ^ ones*'0'
		if others := ((word + ones*0x76) | word) & highBits; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
		at += 8
	}
}

func numberEnd(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	end := skipDigits(data, at)
	if end == at {
		return 0
	}
	if data[at] == '0' && end > at+1 {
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

// skipWord skips an optional minus and the letters after it. It returns at itself if there are no letters.
// It needs no margin.
func skipWord(data []byte, at int) int {
	first := at
	if first < len(data) && data[first] == '-' {
		first++
	}
	end := first
	for end < len(data) && isLetter(data[end]) {
		end++
	}
	if end == first {
		return at
	}
	return end
}

// scalarEnd takes any value but an array or an object. Beyond JSON, it takes bare words such as NaN and Infinity.
func (s *scanner) scalarEnd(data []byte, at int) int {
	if data[at] == '"' {
		return s.stringEnd(data, at)
	}
	if end := numberEnd(data, at); end > 0 {
		return end
	}
	end := skipWord(data, at)
	word := data[at:end]
	isLiteral := string(word) == "null" || string(word) == "true" || string(word) == "false"
	if isLiteral || number.IsWord(word) {
		return end
	}
	return 0
}

// flatArrayEnd takes an array of scalars, with at most one space before each.
func (s *scanner) flatArrayEnd(data []byte, at int) int {
	if data[at+1] == ']' {
		return at + 2
	}
	for {
		at++ // This skips the bracket or a comma.
		if data[at] == ' ' {
			at++
		}
		at = s.scalarEnd(data, at)
		switch {
		case at == 0:
			return 0
		case data[at] == ']':
			return at + 1
		case data[at] != ',':
			return 0
		}
	}
}
