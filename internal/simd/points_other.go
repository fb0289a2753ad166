//go:build !amd64 || purego

package simd

// Total overwrites totals with the sums and extremes of the given points.
func Total(totals *Totals, times []int64, values []float64) { totalPortable(totals, times, values) }

// Farthest finds a point with the highest finite Line.Score. It returns the point's index, its score,
// and the highest finite score among the other points. Where there is no such score, it returns -Inf.
func Farthest(line *Line, times []int64, values []float64) (winner int, best, second float64) {
	return farthestPortable(line, times, values)
}
