//go:build !purego

package simd

import (
	"math"
	"sync"

	"golang.org/x/sys/cpu"
)

// hasAVX2 says that the processor has every extension that the kernels use. LZCNT is not tested, since the others imply it.
//
// The kernels check no bounds, so each function here first indexes the last element that its kernel will touch.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

//go:noescape
func classifyAVX2(masks *Masks, data *byte, count int, delimiter byte)

// Classify fills masks from the first len(masks)*Stride bytes of data.
func Classify(masks []Masks, data []byte, delimiter byte) {
	if !hasAVX2 || len(masks) == 0 {
		classifyPortable(masks, data, delimiter)
		return
	}
	_ = data[len(masks)*Stride-1]
	classifyAVX2(&masks[0], &data[0], len(masks), delimiter)
}

//go:noescape
func positionsBMI(dst *uint32, masks *uint64, count int, base uint32) int

// AppendPositions appends base plus the index of each set bit, counting through all masks.
// dst must have spare capacity for (len(masks)+1)*Stride elements.
func AppendPositions(dst []uint32, masks []uint64, base uint32) []uint32 {
	if !hasAVX2 || len(masks) == 0 {
		return appendPositionsPortable(dst, masks, base)
	}
	room := dst[len(dst) : len(dst)+(len(masks)+1)*Stride]
	found := positionsBMI(&room[0], &masks[0], len(masks), base)
	return dst[:len(dst)+found]
}

//go:noescape
func minMaxAVX2(values *float64, count int) (least, greatest float64)

// MinMax returns the extremes of the values that are not NaN. With none, least is above greatest.
func MinMax(values []float64) (least, greatest float64) {
	if !hasAVX2 || len(values) < 8 {
		return minMaxPortable(values)
	}
	return minMaxAVX2(&values[0], len(values))
}

//go:noescape
func separatorsAVX2(dst *uint32, data *byte, count int, base uint32, delimiter byte) (found, feeds int, plain bool)

// AppendSeparators appends base plus the index of each delimiter and LF in data, and counts the LFs.
// It declines data with a CR or a quote. len(data) must be a multiple of Stride,
// and dst must have spare capacity for len(data)+Stride elements.
func AppendSeparators(dst []uint32, data []byte, base uint32, delimiter byte) (_ []uint32, feeds int, ok bool) {
	if !hasAVX2 {
		return dst, 0, false
	}
	room := dst[len(dst) : len(dst)+len(data)+Stride]
	found, feeds, ok := separatorsAVX2(&room[0], &data[0], len(data)/Stride, base, delimiter)
	return dst[:len(dst)+found], feeds, ok
}

//go:noescape
func decimalsAVX2(out *float64, fours int, cells *Cells, table *recipes, mark byte) (declined bool)

var recipeTable = sync.OnceValue(newRecipes)

// Decimals converts cells to numbers, four at a time, and returns how many it has done. The caller converts the rest.
// An empty cell gives null. Any other cell that is not a plain number of up to 15 digits is declined:
// IsDeclined is true of its result, and declined is set. The twin is number.Short.
func Decimals(out []float64, cells *Cells, mark byte) (done int, declined bool) {
	fours := len(out) / 4
	if !hasAVX2 || fours == 0 {
		return 0, false
	}
	_ = cells.Bounds[(4*fours-1)*cells.Stride+1]
	return 4 * fours, decimalsAVX2(&out[0], fours, cells, recipeTable(), mark)
}

//go:noescape
func instantsAVX2(out *int64, from, to int, cells *Cells, patterns *Patterns) int

// Instants converts the cells from the index from on, and returns the index of the first that no pattern matches.
// Its twin is timestamp.Clock.Recall.
func Instants(out []int64, from int, cells *Cells, patterns *Patterns) int {
	if !hasAVX2 || from >= len(out) {
		return from
	}
	_ = cells.Bounds[(len(out)-1)*cells.Stride+1]
	return instantsAVX2(&out[0], from, len(out), cells, patterns)
}

//go:noescape
func linesAVX2(rows *uint32, most, stride int, data *byte, at int, steps *Step, values int) (count, next int)

// Lines reads JSON lines from data[at] on, as long as they match the steps and rows has room. Between two steps there must be
// a string without escapes, a number, a boolean or null. It returns how many lines it has read, and where the next one starts.
//
// Each line fills stride elements of rows. The first two are the start and end of the line. The two from a step's slot on are
// the index of the byte before the value, and the value's end. A null is given as an empty value.
// In data, 64 zero bytes must follow the last line. The twin is the scanner of package ndjson.
func Lines(rows []uint32, stride int, data []byte, at int, steps []Step) (count, next int) {
	if !hasAVX2 || len(steps) == 0 || len(rows) < stride {
		return 0, at
	}
	return linesAVX2(&rows[0], len(rows)/stride, stride, &data[0], at, &steps[0], len(steps)-1)
}

//go:noescape
func sumIntegersAVX2(values *float64, fours int) (sum float64, ok bool)

// SumIntegers adds and counts the values that are not NaN. ok is false unless each of them is an integer that fits an int32.
// The sum is exact for up to 2^21 values.
func SumIntegers(values []float64) (sum float64, count int, ok bool) {
	fours := len(values) / 4
	if !hasAVX2 || fours == 0 {
		return sumIntegersPortable(values)
	}
	frontSum, frontOK := sumIntegersAVX2(&values[0], fours)
	if !frontOK {
		// The kernel also declines NaN, which the twin can skip.
		return sumIntegersPortable(values)
	}
	restSum, restCount, restOK := sumIntegersPortable(values[4*fours:])
	return frontSum + restSum, 4*fours + restCount, restOK
}

//go:noescape
func containsAVX2(values *float64, fours int, bits uint64) bool

// Contains reports whether a value has the same bits as want. Unlike ==, it can find a particular NaN, such as null.
func Contains(values []float64, want float64) bool {
	fours := len(values) / 4
	if !hasAVX2 || fours == 0 {
		return containsPortable(values, want)
	}
	return containsAVX2(&values[0], fours, math.Float64bits(want)) || containsPortable(values[4*fours:], want)
}
