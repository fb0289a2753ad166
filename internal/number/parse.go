package number

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"
)

// decimal is a plain number taken apart. Its slices point into the text.
type decimal struct {
	negative        bool
	whole, fraction []byte
	exponent        int
	integer         bool // spelled with neither a point nor an exponent
}

// safeDigits is the number of decimal digits that always fit uint64.
const safeDigits = 19

// hugeExponent caps the exponents that are read. It is far past float64's range, yet adding a cell's length cannot overflow.
const hugeExponent = 1 << 28

func isDigit(b byte) bool { return b-'0' <= 9 }

func isExponentLetter(b byte) bool { return b == 'e' || b == 'E' }

func leadingDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

// read takes text apart into d, which must be the zero value. It reports whether all of text is a plain number.
func (d *decimal) read(text []byte) bool {
	d.negative, text = cutSign(text)
	d.whole, text = leadingDigits(text)
	d.integer = len(text) == 0
	if len(text) > 0 && text[0] == '.' {
		d.fraction, text = leadingDigits(text[1:])
	}
	if len(d.whole)+len(d.fraction) == 0 {
		return false
	}
	if len(text) == 0 {
		return true
	}
	if !isExponentLetter(text[0]) {
		return false
	}
	negativeExponent, text := cutSign(text[1:])
	digits, text := leadingDigits(text)
	for _, b := range digits {
		d.exponent = min(d.exponent*10+int(b-'0'), hugeExponent)
	}
	if negativeExponent {
		d.exponent = -d.exponent
	}
	return len(digits) > 0 && len(text) == 0
}

// digit returns the i-th digit, counting from the first one written, and zero beyond both ends.
func (d *decimal) digit(i int) uint64 {
	switch {
	case i < 0 || i >= len(d.whole)+len(d.fraction):
		return 0
	case i < len(d.whole):
		return uint64(d.whole[i] - '0')
	}
	return uint64(d.fraction[i-len(d.whole)] - '0')
}

// significant returns the range of digits between the leading and the trailing zeros.
func (d *decimal) significant() (from, to int) {
	to = len(d.whole) + len(d.fraction)
	for from < to && d.digit(from) == 0 {
		from++
	}
	for from < to && d.digit(to-1) == 0 {
		to--
	}
	return from, to
}

// point returns the index of the first digit after the decimal point.
func (d *decimal) point() int { return len(d.whole) + d.exponent }

// powersOfTen are the powers that a float64 holds exactly.
var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// Parse reads a number without separators. An integer that fits int64 or
// uint64 is exact, and anything else is the nearest float64.
func Parse(text []byte) (Number, bool) {
	var d decimal
	if !d.read(text) {
		value, ok := parseWord(text)
		return Number{Float: value}, ok
	}
	n, ok := d.magnitude()
	if !ok {
		// The syntax has been checked. The only error left is a number out of range, which rightly gives an infinity.
		nearest, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
		return Number{Float: nearest}, true
	}
	if d.negative {
		n = n.Negated()
	}
	return n, true
}

// magnitude returns |d| if d is a 64-bit integer, or if one float operation on exact values gives it.
// It declines the rest, where rounding twice could be wrong.
func (d *decimal) magnitude() (Number, bool) {
	if len(d.whole)+len(d.fraction) > safeDigits {
		if !d.integer {
			return Number{}, false
		}
		u, err := strconv.ParseUint(string(d.whole), 10, 64)
		return FromUint(u), err == nil && (!d.negative || u <= 1<<63)
	}
	var digits uint64
	for _, b := range d.whole {
		digits = digits*10 + uint64(b-'0')
	}
	if d.integer {
		return FromUint(digits), !d.negative || digits <= 1<<63
	}
	for _, b := range d.fraction {
		digits = digits*10 + uint64(b-'0')
	}
	power := d.exponent - len(d.fraction)
	switch {
	case digits > ExactFloats || power >= len(powersOfTen) || -power >= len(powersOfTen):
		return Number{}, false
	case power < 0:
		return Number{Float: float64(digits) / powersOfTen[-power]}, true
	}
	return Number{Float: float64(digits) * powersOfTen[power]}, true
}

// parseWord reads NaN and the infinities, in any case.
func parseWord(text []byte) (float64, bool) {
	negative, word := cutSign(text)
	switch {
	case bytes.EqualFold(word, []byte("nan")):
		return math.NaN(), true
	case !bytes.EqualFold(word, []byte("inf")) && !bytes.EqualFold(word, []byte("infinity")):
		return 0, false
	case negative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// IsNaNOrInfinity reports whether text spells NaN or an infinity.
func IsNaNOrInfinity(text []byte) bool {
	_, ok := parseWord(text)
	return ok
}

// IsInteger reports whether text is digits alone, after an optional sign.
func IsInteger(text []byte) bool {
	_, text = cutSign(text)
	digits, rest := leadingDigits(text)
	return len(digits) > 0 && len(rest) == 0
}

// IsUsual is a quick test for the commonest plain numbers, such as 12 and -0.5. It is false for a plus sign, an exponent, and
// anything that could be an identifier, such as 045.
func IsUsual(text []byte) bool {
	if len(text) > 1 && text[0] == '-' {
		text = text[1:]
	}
	whole, text := leadingDigits(text)
	if len(text) > 1 && text[0] == '.' {
		_, text = leadingDigits(text[1:])
	}
	if len(text) > 0 || len(whole) == 0 || len(whole) > safeDigits {
		return false
	}
	return whole[0] != '0' || len(whole) == 1
}

// LooksLikeIdentifier reports whether text is digits that a number would not keep: they have a needless leading zero, or need
// more than 64 bits.
func LooksLikeIdentifier(text []byte) bool {
	if digits, rest := leadingDigits(text); len(digits) < 2 || len(rest) > 0 {
		return false
	}
	if text[0] == '0' {
		return true
	}
	if len(text) <= safeDigits {
		return false
	}
	_, err := strconv.ParseUint(string(text), 10, 64)
	return err != nil
}

// LooksLikePhoneNumber reports a plus sign followed by seven or more digits.
func LooksLikePhoneNumber(text []byte) bool {
	return len(text) > 7 && text[0] == '+' && IsInteger(text)
}
