package number

import (
	"errors"
	"math"
	"math/big"
)

// Errors of Fixed.
var (
	ErrSyntax = errors.New("is not a number")
	ErrRange  = errors.New("is too large")
)

// Fixed returns text times 10^scale, rounded half away from zero. exact reports that no digit was lost. For example, 1.25 at
// scale 1 gives 13 and false.
func Fixed(text []byte, scale int) (ticks int64, exact bool, err error) {
	var d decimal
	if !d.read(text) {
		return 0, false, ErrSyntax
	}
	from, to := d.significant()
	if from == to {
		return 0, true, nil
	}
	firstDropped := d.point() + scale
	if firstDropped-from > safeDigits {
		return 0, false, ErrRange
	}
	exact = to <= firstDropped
	var magnitude uint64
	for i := from; i < firstDropped; i++ {
		magnitude = magnitude*10 + d.digit(i)
	}
	if d.digit(firstDropped) >= 5 {
		magnitude++
	}
	switch {
	case d.negative && magnitude <= 1<<63:
		return int64(-magnitude), exact, nil
	case magnitude > math.MaxInt64:
		return 0, false, ErrRange
	}
	return int64(magnitude), exact, nil
}

// Places returns how many decimal places text needs.
func Places(text []byte) int {
	var d decimal
	if !d.read(text) {
		return 0
	}
	from, to := d.significant()
	if from == to {
		return 0
	}
	return max(0, to-d.point())
}

// DigitCount returns how many digits text has before its exponent, zeros included. It is zero if text is no number.
func DigitCount(text []byte) int {
	var d decimal
	if !d.read(text) {
		return 0
	}
	return len(d.whole) + len(d.fraction)
}

// ShortDigits is the number of significant digits up to which different decimals always have different floats.
const ShortDigits = 15

// IsShort reports whether text has at most ShortDigits significant digits, and lies well within the range of float64.
func IsShort(text []byte) bool {
	var d decimal
	if !d.read(text) {
		return false
	}
	from, to := d.significant()
	isZero := from == to
	exponent := d.point() - from
	return isZero || to-from <= ShortDigits && max(exponent, -exponent) < 300
}

// Pow10 returns 10^n for n up to 18.
func Pow10(n int) int64 { return int64(powersOfTen[n]) }

// SameDecimal reports whether two texts are numbers of exactly the same value. NaN equals NaN.
func SameDecimal(a, b []byte) bool {
	var x, y decimal
	if !x.read(a) || !y.read(b) {
		u, aIsWord := parseWord(a)
		v, bIsWord := parseWord(b)
		return aIsWord && bIsWord && (u == v || math.IsNaN(u) && math.IsNaN(v))
	}
	xFrom, xTo := x.significant()
	yFrom, yTo := y.significant()
	if xTo-xFrom != yTo-yFrom {
		return false
	}
	for i := range xTo - xFrom {
		if x.digit(xFrom+i) != y.digit(yFrom+i) {
			return false
		}
	}
	bothZero := xFrom == xTo
	sameExponent := x.point()-xFrom == y.point()-yFrom
	return bothZero || x.negative == y.negative && sameExponent
}

// Within reports whether a and b are finite numbers at most limit apart, by
// their decimal values: 0.3 and 0.4 are within 0.1, which floats would deny.
func Within(a, b, limit []byte) bool {
	x, aOK := Parse(a)
	y, bOK := Parse(b)
	tolerance, _ := Parse(limit)
	if !aOK || !bOK || !IsFinite(x.Float) || !IsFinite(y.Float) {
		return false
	}
	// Floats settle all but the cases that lie within their rounding error of the limit.
	excess := math.Abs(x.Float-y.Float) - tolerance.Float
	roundingError := (math.Abs(x.Float) + math.Abs(y.Float) + tolerance.Float) * 0x1p-50
	if math.Abs(excess) > roundingError {
		return excess < 0
	}
	if within, ok := withinAsIntegers(a, b, limit); ok {
		return within
	}
	return withinAsFractions(a, b, limit)
}

// withinAsIntegers is Within in exact integers. ok is false unless all three numbers fit int64 at a common scale.
func withinAsIntegers(a, b, limit []byte) (within, ok bool) {
	places := max(Places(a), Places(b), Places(limit))
	if places > 18 {
		return false, false
	}
	x, _, aErr := Fixed(a, places)
	y, _, bErr := Fixed(b, places)
	tolerance, _, limitErr := Fixed(limit, places)
	distance := uint64(max(x, y)) - uint64(min(x, y))
	return distance <= uint64(tolerance), aErr == nil && bErr == nil && limitErr == nil
}

func withinAsFractions(a, b, limit []byte) bool {
	x, aOK := new(big.Rat).SetString(string(a))
	y, bOK := new(big.Rat).SetString(string(b))
	tolerance, limitOK := new(big.Rat).SetString(string(limit))
	if !aOK || !bOK || !limitOK {
		return false
	}
	distance := x.Abs(x.Sub(x, y))
	return distance.Cmp(tolerance) <= 0
}
