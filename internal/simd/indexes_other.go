//go:build !amd64 || purego

package simd

// AreBelow reports whether all indexes lie from zero up to the limit.
func AreBelow(indexes []int32, limit uint32) bool { return areBelowPortable(indexes, limit) }
