//go:build !amd64 || purego

package simd

import "tsthin/internal/number"

// AppendPositions appends base plus the index of each set bit, counting through all masks.
// dst must have spare capacity for (len(masks)+1)*Stride elements.
func AppendPositions(dst []uint32, masks []uint64, base uint32) []uint32 {
	return appendPositionsPortable(dst, masks, base)
}

// MinMax returns the extremes of the values that are not NaN. With none, least is above greatest.
func MinMax(values []float64) (least, greatest float64) { return minMaxPortable(values) }

// AppendSeparators declines, which leaves the work to Classify.
func AppendSeparators(dst []uint32, _ []byte, _ uint32, _ byte) (_ []uint32, feeds int, ok bool) {
	return dst, 0, false
}

// Decimals leaves all cells to number.Short.
func Decimals([]float64, *Cells, byte) (done int, declined bool) { return 0, false }

// Scan leaves all cells to number.Scan.
func Scan([]number.Scientific, *Cells, byte) (done int) { return 0 }

// Instants leaves all cells to timestamp.Clock.Recall.
func Instants(_ []int64, from int, _ *Cells, _ *Patterns) int { return from }

// Lines leaves all lines to the scanner.
func Lines(_ []uint32, _ int, _ []byte, at int, _ []Step) (count, next int) { return 0, at }

// SumIntegers adds and counts the values that are not NaN. ok is false unless each of them is an integer that fits an int32.
// The sum is exact for up to 2^21 values.
func SumIntegers(values []float64) (sum float64, count int, ok bool) {
	return sumIntegersPortable(values)
}

// Contains reports whether a value has the same bits as want. Unlike ==, it can find a particular NaN, such as null.
func Contains(values []float64, want float64) bool { return containsPortable(values, want) }
