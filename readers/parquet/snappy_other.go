//go:build !amd64 || purego || librarysnappy

package parquet

// decodeSnappy decompresses src, which must fill dst exactly.
func decodeSnappy(dst, src []byte) error { return decodeSnappyByLibrary(dst, src) }
