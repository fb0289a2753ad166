package number

import (
	"errors"
	"math"
	"math/big"
	"strconv"
)

// Errors of Fixed.
var (
	ErrSyntax = errors.New("is not a number")
	ErrRange  = errors.New("is too large")
)

// Fixed returns text times 10^scale, rounded half away from zero, and whether no digit was lost.
func Fixed(text []byte, scale int) (ticks int64, exact bool, err error) {
	var d decimal
	if !d.read(text) {
		return 0, false, ErrSyntax
	}
	from, to := d.significant()
	if from == to {
		return 0, true, nil
	}
	end := d.point() + scale
	if end-from > 19 {
		return 0, false, ErrRange
	}
	var size uint64
	for i := from; i < end; i++ {
		size = size*10 + d.digit(i)
	}
	if d.digit(end) >= 5 {
		size++
	}
	switch {
	case d.negative && size <= 1<<63:
		return int64(-size), to <= end, nil
	case size > math.MaxInt64:
		return 0, false, ErrRange
	}
	return int64(size), to <= end, nil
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

// ShortDigits is how many digits a decimal may have and still be the only one with its float.
const ShortDigits = 15

// IsShort reports whether text is such a decimal.
func IsShort(text []byte) bool {
	var d decimal
	if !d.read(text) {
		return false
	}
	from, to := d.significant()
	return from == to || to-from <= ShortDigits && max(d.point()-from, from-d.point()) < 300
}

// AppendFixed writes ticks divided by 10^scale, with no trailing zeros.
func AppendFixed(dst []byte, ticks int64, scale int) []byte {
	size := uint64(ticks)
	if ticks < 0 {
		dst, size = append(dst, '-'), -size
	}
	unit := uint64(Pow10(scale))
	dst = strconv.AppendUint(dst, size/unit, 10)
	if size%unit == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendUint(dst, size%unit+unit, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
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
	return xFrom == xTo || x.negative == y.negative && x.point()-xFrom == y.point()-yFrom
}

// Within reports whether a and b are finite numbers at most limit apart, by
// their decimal values: 0.3 and 0.4 are within 0.1, which floats would deny.
func Within(a, b, limit []byte) bool {
	x, aOK := Parse(a)
	y, bOK := Parse(b)
	most, _ := Parse(limit)
	if !aOK || !bOK || !IsFinite(x.Float) || !IsFinite(y.Float) {
		return false
	}
	excess := math.Abs(x.Float-y.Float) - most.Float
	if math.Abs(excess) > (math.Abs(x.Float)+math.Abs(y.Float)+most.Float)*0x1p-50 {
		return excess < 0
	}
	if places := max(Places(a), Places(b), Places(limit)); places <= 18 {
		p, _, aErr := Fixed(a, places)
		q, _, bErr := Fixed(b, places)
		r, _, limitErr := Fixed(limit, places)
		if aErr == nil && bErr == nil && limitErr == nil {
			return uint64(max(p, q))-uint64(min(p, q)) <= uint64(r)
		}
	}
	p, aOK := new(big.Rat).SetString(string(a))
	q, bOK := new(big.Rat).SetString(string(b))
	r, limitOK := new(big.Rat).SetString(string(limit))
	return aOK && bOK && limitOK && p.Abs(p.Sub(p, q)).Cmp(r) <= 0
}
