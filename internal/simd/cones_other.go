//go:build !amd64 || purego

package simd

// NarrowCones narrows the cones of up to 16 blocks to the lines that pass within bound of a later point.
// Each result has a bit for each cone:
//
//   - missed: the line from the apex to the point lay outside the cone.
//   - emptied: no line is left in the cone.
//   - declined: rounding errors leave the outcome in doubt. The cone is unchanged, and its other bits are zero.
func NarrowCones(blocks []Cones, time int64, value, bound float64) (missed, emptied, declined uint64) {
	return narrowConesPortable(blocks, time, value, bound)
}
