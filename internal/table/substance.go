package table

import (
	"math"

	"tsthin/internal/number"
)

// Substance ranks the cells of rows that are merged. A later cell takes the place of an earlier one unless it has less.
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

// MergeNumbers returns the one that a merged row has.
func MergeNumbers(earlier, later number.Number) number.Number {
	if substanceOf(earlier.Float) > substanceOf(later.Float) {
		return earlier
	}
	return later
}

// SpellsNaN reports a NaN in a column of some kind. Among texts only the usual spellings count, since Nan is also a name.
func SpellsNaN(kind Kind, text []byte) bool {
	if kind != NumberColumn {
		return string(text) == "NaN" || string(text) == "nan"
	}
	if !number.IsWord(text) {
		return false
	}
	value, _ := number.Parse(text)
	return math.IsNaN(value.Float)
}
