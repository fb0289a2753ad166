//go:build !purego

package simd

//go:noescape
func greatestUnsignedAVX2(values *int32, eights int) uint32

// AreBelow reports whether all indexes lie from zero up to the limit.
func AreBelow(indexes []int32, limit uint32) bool {
	eights := len(indexes) / 8
	if !hasAVX2 || eights == 0 {
		return areBelowPortable(indexes, limit)
	}
	return greatestUnsignedAVX2(&indexes[0], eights) < limit && areBelowPortable(indexes[8*eights:], limit)
}
