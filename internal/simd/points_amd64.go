//go:build !purego

package simd

//go:noescape
func totalAVX2(totals *Totals, times *int64, values *float64, count int)

// Total sets totals to those of some points.
func Total(totals *Totals, times []int64, values []float64) {
	if !hasAVX2 || len(values) < 4 {
		totalPortable(totals, times, values)
		return
	}
	_ = times[len(values)-1]
	totalAVX2(totals, &times[0], &values[0], len(values))
}

//go:noescape
func farthestAVX2(line *Line, times *int64, values *float64, count int) (winner int, best, second float64)

// Farthest returns the index of a point with the highest finite score, that score, and the highest among the other points.
// A score that no point has is -Inf.
func Farthest(line *Line, times []int64, values []float64) (winner int, best, second float64) {
	if !hasAVX2 || len(values) < 4 {
		return farthestPortable(line, times, values)
	}
	_ = times[len(values)-1]
	return farthestAVX2(line, &times[0], &values[0], len(values))
}
