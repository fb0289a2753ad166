//go:build !amd64 || purego || librarysnappy

package parquet

// decodeSnappy fills all of dst.
func decodeSnappy(dst, src []byte) error { return decodeSnappyByLibrary(dst, src) }
