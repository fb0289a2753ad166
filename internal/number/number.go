// Package number reads, compares and writes the numbers in cells.
package number

import (
	"cmp"
	"math"
	"strconv"
)

// Number is exactly Near + Rest. Rest is zero but for integers past 2^53, so
// most code works on plain floats and all of int64 and uint64 stays exact.
type Number struct {
	Float    float64
	Residual int16
}

const nullBits = 0x7ff8_0000_6e75_6c6c

// Null returns the NaN that stands for a missing cell. Comparisons skip it as they skip any NaN.
func Null() float64 { return math.Float64frombits(nullBits) }

// IsNull tells the missing cell from every value, other NaNs too.
func IsNull(near float64) bool { return math.Float64bits(near) == nullBits }

// IsFinite is false for nulls, NaN and the infinities.
func IsFinite(near float64) bool { return math.Abs(near) <= math.MaxFloat64 }

// ExactFloats bounds the integers that a float64 holds without gaps.
const ExactFloats = 1 << 53

// FromInt returns i exactly.
func FromInt(i int64) Number {
	if i < 0 {
		return FromUint(-uint64(i)).Negated()
	}
	return FromUint(uint64(i))
}

// FromUint returns u exactly.
func FromUint(u uint64) Number {
	near := float64(u)
	if near == 1<<64 {
		return Number{near, int16(u)}
	}
	return Number{near, int16(u - uint64(near))}
}

// Negated returns -n.
func (n Number) Negated() Number { return Number{-n.Float, -n.Residual} }

// Compare orders two numbers that are not NaN.
func (n Number) Compare(other Number) int {
	return cmp.Or(cmp.Compare(n.Float, other.Float), cmp.Compare(n.Residual, other.Residual))
}

// Less is false when either side is NaN.
func (n Number) Less(other Number) bool {
	return n.Float < other.Float || n.Float == other.Float && n.Residual < other.Residual
}

// Append writes an integer with all its digits, and any other number as AppendFloat does.
func (n Number) Append(dst []byte) []byte {
	size := math.Abs(n.Float)
	if size < ExactFloats || !(size < 1<<64 || size == 1<<64 && n.Residual != 0) {
		return AppendFloat(dst, n.Float, 64)
	}
	if n.Float < 0 {
		dst, n = append(dst, '-'), n.Negated()
	}
	// Halving keeps 2^64 itself within uint64, where the sum then wraps to the right value.
	return strconv.AppendUint(dst, uint64(size/2)*2+uint64(n.Residual), 10)
}

// AppendFloat writes the shortest text that reads back as f, the way JSON does.
func AppendFloat(dst []byte, f float64, bitSize int) []byte {
	size := math.Abs(f)
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size >= 1 && size < 1e21:
		return appendPlain(dst, f, bitSize)
	case size == 0 || size >= 1e-6 && size < 1:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	if n := len(dst); dst[n-3] == '-' && dst[n-2] == '0' {
		dst = append(dst[:n-2], dst[n-1])
	}
	return dst
}

// appendPlain moves the point of the exponent form, which the library writes faster than the plain one.
func appendPlain(dst []byte, f float64, bitSize int) []byte {
	point := len(dst) + 1
	if dst = strconv.AppendFloat(dst, f, 'e', -1, bitSize); f < 0 {
		point++
	}
	end := len(dst) - len("e+00")
	exponent := int(dst[end+2]-'0')*10 + int(dst[end+3]-'0')
	if decimals := max(end-point-1, 0); decimals <= exponent {
		return append(append(dst[:point], dst[point+1:point+1+decimals]...), "00000000000000000000"[:exponent-decimals]...)
	}
	for i := point; i < point+exponent; i++ {
		dst[i] = dst[i+1]
	}
	dst[point+exponent] = '.'
	return dst[:end]
}
