//go:build !purego

package simd

import (
	"math"
	"sync"

	"golang.org/x/sys/cpu"
)

// Every processor with these has LZCNT too.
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

// AppendPositions appends base plus the index of each set bit. dst must have room for one mask more than there are.
func AppendPositions(dst []uint32, masks []uint64, base uint32) []uint32 {
	if !hasAVX2 || len(masks) == 0 {
		return appendPositionsPortable(dst, masks, base)
	}
	room := dst[len(dst) : len(dst)+(len(masks)+1)*Stride]
	return dst[:len(dst)+positionsBMI(&room[0], &masks[0], len(masks), base)]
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

// AppendSeparators appends base plus the place of each delimiter and LF in data, which is whole strides,
// and counts the LFs. It declines data with a CR or a quote. dst must have room for a stride more than data.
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

// Decimals converts some leading cells, and counts them. It gives NaN, and reports that, for
// all but plain numbers of up to 15 digits. Its twin is number.Short.
func Decimals(out []float64, cells *Cells, mark byte) (done int, declined bool) {
	if done = len(out) &^ 3; !hasAVX2 || done == 0 {
		return 0, false
	}
	_ = cells.Bounds[(done-1)*cells.Stride+1]
	return done, decimalsAVX2(&out[0], done/4, cells, recipeTable(), mark)
}

//go:noescape
func instantsAVX2(out *int64, from, to int, cells *Cells, patterns *Patterns) int

// Instants converts cells from one on, and returns the first that no pattern matches. Its twin is timestamp.Clock.Recall.
func Instants(out []int64, from int, cells *Cells, patterns *Patterns) int {
	if !hasAVX2 || from >= len(out) {
		return from
	}
	_ = cells.Bounds[(len(out)-1)*cells.Stride+1]
	return instantsAVX2(&out[0], from, len(out), cells, patterns)
}

//go:noescape
func linesAVX2(rows *uint32, most, stride int, data *byte, at int, steps *Step, values int) (count, next int)

// Lines reads the JSON lines from data[at] on that take these steps, with a plain string, number or null after
// each. Each row gets the bounds of its line and of its values. The lines must be followed by 64 zeros.
func Lines(rows []uint32, stride int, data []byte, at int, steps []Step) (count, next int) {
	if !hasAVX2 || len(steps) == 0 || len(rows) < stride {
		return 0, at
	}
	return linesAVX2(&rows[0], len(rows)/stride, stride, &data[0], at, &steps[0], len(steps)-1)
}

//go:noescape
func sumIntegersAVX2(values *float64, fours int) (sum float64, ok bool)

// SumIntegers adds and counts the values that are not NaN, if all of them fit 32 bits. The sum of up to 2^21 is exact.
func SumIntegers(values []float64) (sum float64, count int, ok bool) {
	if whole := len(values) &^ 3; hasAVX2 && whole > 0 {
		if front, ok := sumIntegersAVX2(&values[0], whole/4); ok {
			sum, count, ok = sumIntegersPortable(values[whole:])
			return front + sum, whole + count, ok
		}
	}
	return sumIntegersPortable(values)
}

//go:noescape
func containsAVX2(values *float64, fours int, bits uint64) bool

// Contains looks for the very bits of a float, so it tells one NaN from another.
func Contains(values []float64, want float64) bool {
	if whole := len(values) &^ 3; hasAVX2 && whole > 0 {
		return containsAVX2(&values[0], whole/4, math.Float64bits(want)) || containsPortable(values[whole:], want)
	}
	return containsPortable(values, want)
}
