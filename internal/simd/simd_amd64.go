//go:build !purego

package simd

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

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
