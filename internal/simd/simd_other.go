//go:build !amd64 || purego

package simd

// Classify fills masks from the first len(masks)*Stride bytes of data.
func Classify(masks []Masks, data []byte, delimiter byte) { classifyPortable(masks, data, delimiter) }

// AppendPositions appends base plus the index of each set bit. dst must have room for one mask more than there are.
func AppendPositions(dst []uint32, masks []uint64, base uint32) []uint32 {
	return appendPositionsPortable(dst, masks, base)
}

// MinMax returns the extremes of the values that are not NaN. With none, least is above greatest.
func MinMax(values []float64) (least, greatest float64) { return minMaxPortable(values) }
