//go:build !amd64 || purego

package simd

// NarrowCones takes a later point into the cones of up to 16 blocks. Its results have a bit for each cone: it did not
// hold the slope to the point; it is now empty; rounding could have decided, so it is left as it was and has no other bit.
func NarrowCones(blocks []Cones, time int64, value, bound float64) (missed, emptied, declined uint64) {
	return narrowConesPortable(blocks, time, value, bound)
}
