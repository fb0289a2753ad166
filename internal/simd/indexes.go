package simd

import "slices"

func areBelowPortable(indexes []int32, limit uint32) bool {
	isBeyond := func(index int32) bool { return uint32(index) >= limit }
	// This is unrolled, as it sees every value of a column.
	for len(indexes) >= 4 {
		if isBeyond(indexes[0]) || isBeyond(indexes[1]) || isBeyond(indexes[2]) || isBeyond(indexes[3]) {
			return false
		}
		indexes = indexes[4:]
	}
	return !slices.ContainsFunc(indexes, isBeyond)
}
