//go:build !purego

package simd

import (
	"math"

	"tsthin/internal/number"
)

const (
	// decimalSize is how many bytes the kernel loads for a cell. They end where the cell does.
	decimalSize = 16
	// maxDigits is the most digits that always make an exact float64. One division then gives the correctly rounded value.
	maxDigits = 15
)

// recipe tells the kernel how to convert a cell of one shape. For -12.5, the shuffle gathers the digits 125
// from the loaded bytes, and the divisor is -10.
type recipe struct {
	shuffle [decimalSize]byte // drops all but the digits, and aligns those to the right
	divisor float64           // a power of ten with the cell's sign; for an empty or declined cell, the NaN to return
	_       [8]byte           // makes the size a power of two
}

// recipes holds a recipe for each shape of cell. Its indexes are:
//
//  1. The cell's length. All cells longer than decimalSize share the last index.
//  2. 1 if the cell starts with a minus, and otherwise 0.
//  3. How many of the loaded bytes follow the last decimal mark. This dimension is padded to a power of two.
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
		index := decimalSize - 1 - fromEnd
		switch {
		case fromEnd >= digits:
			r.shuffle[index] = zeroByte
		case hasMark && fromEnd >= places:
			r.shuffle[index] = byte(index - 1) // The digits before the mark move up to close its gap.
		default:
			r.shuffle[index] = byte(index)
		}
	}
	return r
}
