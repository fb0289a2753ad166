package number

import (
	"cmp"
	"math"
)

// Number is exactly Float + Residual. Residual is zero except for integers past 2^53, so
// most code works on plain floats and all of int64 and uint64 stays exact.
type Number struct {
	Float    float64
	Residual int16
}

// nullBits is a quiet NaN whose payload spells "null".
const nullBits = 0x7ff8_0000_6e75_6c6c

// Null returns the NaN that stands for a missing cell. Comparisons skip it as they skip any NaN.
func Null() float64 { return math.Float64frombits(nullBits) }

// IsNull reports whether f is the NaN of a missing cell. It is false for every other NaN.
func IsNull(f float64) bool { return math.Float64bits(f) == nullBits }

// IsFinite is false for nulls, NaN and the infinities.
func IsFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// ExactFloats bounds the integers that a float64 holds without gaps.
const ExactFloats = 1 << 53

// MayBeLess reports whether a Number whose Float is a can be less than one whose Float is b.
// That is so for equal floats too, if they are large enough to have residuals.
func MayBeLess(a, b float64) bool { return a < b || (a == b && math.Abs(a) >= ExactFloats) }

// FromInt returns i exactly.
func FromInt(i int64) Number {
	if i < 0 {
		return FromUint(-uint64(i)).Negated()
	}
	return FromUint(uint64(i))
}

// FromUint returns u exactly.
func FromUint(u uint64) Number {
	nearest := float64(u)
	if nearest == 1<<64 {
		// This float does not fit uint64, but u - 2^64 has the same low bits as u.
		return Number{Float: nearest, Residual: int16(u)}
	}
	return Number{Float: nearest, Residual: int16(u - uint64(nearest))}
}

// Negated returns -n.
func (n Number) Negated() Number { return Number{Float: -n.Float, Residual: -n.Residual} }

// Compare orders two numbers that are not NaN.
func (n Number) Compare(other Number) int {
	return cmp.Or(cmp.Compare(n.Float, other.Float), cmp.Compare(n.Residual, other.Residual))
}

// Less is false when either side is NaN.
func (n Number) Less(other Number) bool {
	return n.Float < other.Float || n.Float == other.Float && n.Residual < other.Residual
}
