//go:build !amd64 || purego

package simd

// Total sets totals to those of some points.
func Total(totals *Totals, times []int64, values []float64) { totalPortable(totals, times, values) }

// Farthest returns the index of a point with the highest finite score, that score, and the highest among the other points.
// A score that no point has is -Inf.
func Farthest(line *Line, times []int64, values []float64) (winner int, best, second float64) {
	return farthestPortable(line, times, values)
}
