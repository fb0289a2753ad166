package table

import (
	"math"

	"tsthin/internal/number"
)

// Substance ranks cells by how much they say, for merging duplicate rows. The later row's cell wins unless its rank is lower.
type Substance uint8

// The ranks, from the least.
const (
	NoValue Substance = iota
	OnlyNaN
	SomeValue
)

func substanceOf(float float64) Substance {
	switch {
	case !math.IsNaN(float):
		return SomeValue
	case number.IsNull(float):
		return NoValue
	}
	return OnlyNaN
}

// MergeNumbers returns the number that a merged row takes.
func MergeNumbers(earlier, later number.Number) number.Number {
	if substanceOf(earlier.Float) > substanceOf(later.Float) {
		return earlier
	}
	return later
}

// SpellsNaN reports whether text means NaN in a column of some kind.
// In a column that is not numeric, only NaN and nan count, since Nan is also a name.
func SpellsNaN(kind Kind, text []byte) bool {
	if kind != NumberColumn {
		return string(text) == "NaN" || string(text) == "nan"
	}
	if !number.IsNaNOrInfinity(text) {
		return false
	}
	value, _ := number.Parse(text)
	return math.IsNaN(value.Float)
}
