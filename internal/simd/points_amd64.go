//go:build !purego

package simd

//go:noescape
func totalAVX2(times *int64, values *float64, count int) (sum float64, timeSum int64, low, high float64)

// Total adds up some points.
func Total(times []int64, values []float64) Totals {
	if !hasAVX2 || len(values) < 4 {
		return totalPortable(times, values)
	}
	_ = times[len(values)-1]
	sum, timeSum, low, high := totalAVX2(&times[0], &values[0], len(values))
	return Totals{Sum: sum, TimeSum: timeSum, Low: low, High: high}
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
