//go:build !purego

package simd

import (
	"math"

	"tsthin/internal/number"
)

const (
	// decimalSize is how many bytes the kernel loads for a cell. They end where the cell does.
	decimalSize = 16
	// maxDigits keeps the digits an exact integer, so that a single division rounds rightly.
	maxDigits = 15
)

// recipe turns the bytes that end with a decimal into its digits alone, and those into its value.
type recipe struct {
	shuffle [decimalSize]byte // drops all but the digits, and aligns those to the right
	divisor float64           // a power of ten with the cell's sign; or else the NaN that the cell gives
	_       [8]byte           // makes the size a power of two
}

// recipes has three indexes: the cell's length, where all that are too long share the last; 1 if it starts
// with a minus; and how many of the loaded bytes follow the last decimal mark. The third is padded to a power of two.
type recipes [decimalSize + 2][2][32]recipe

func newRecipes() *recipes {
	all := new(recipes)
	for length := range all {
		for minus := range all[length] {
			for afterMark := range decimalSize + 1 {
				all[length][minus][afterMark] = newRecipe(length, minus, afterMark)
			}
		}
	}
	return all
}

func newRecipe(length, minus, afterMark int) recipe {
	digits := length - minus
	places := 0
	// A mark further back belongs to the text before the cell.
	hasMark := afterMark < digits
	if hasMark {
		digits--
		places = afterMark
	}
	r := recipe{divisor: math.Pow10(places)}
	if minus == 1 {
		r.divisor = -r.divisor
	}
	if length > decimalSize || digits < 1 || digits > maxDigits {
		r.divisor = math.Float64frombits(declinedBits)
	}
	if length == 0 {
		r.divisor = number.Null()
	}
	for fromEnd := range decimalSize {
		at := decimalSize - 1 - fromEnd
		switch {
		case fromEnd >= digits:
			r.shuffle[at] = zeroByte
		case hasMark && fromEnd >= places:
			r.shuffle[at] = byte(at - 1) // The digits before the mark move up to close its gap.
		default:
			r.shuffle[at] = byte(at)
		}
	}
	return r
}
