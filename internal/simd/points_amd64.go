//go:build !purego

package simd

//go:noescape
func totalAVX2(totals *Totals, times *int64, values *float64, count int)

// Total overwrites totals with the sums and extremes of the given points.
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

// Farthest finds a point with the highest finite Line.Score. It returns the point's index, its score,
// and the highest finite score among the other points. Where there is no such score, it returns -Inf.
func Farthest(line *Line, times []int64, values []float64) (winner int, best, second float64) {
	if !hasAVX2 || len(values) < 4 {
		return farthestPortable(line, times, values)
	}
	_ = times[len(values)-1]
	return farthestAVX2(line, &times[0], &values[0], len(values))
}
