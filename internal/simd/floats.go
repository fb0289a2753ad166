package simd

import (
	"math"
	"slices"
)

func minMaxPortable(values []float64) (float64, float64) {
	least, greatest := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		// NaN fails both comparisons. The built-in min and max would return it.
		if v < least {
			least = v
		}
		if v > greatest {
			greatest = v
		}
	}
	return least, greatest
}

func sumIntegersPortable(values []float64) (float64, int, bool) {
	sum := 0.0
	count := 0
	for _, v := range values {
		if float64(int32(v)) == v {
			sum += v
			count++
		} else if !math.IsNaN(v) {
			return 0, 0, false
		}
	}
	return sum, count, true
}

func containsPortable(values []float64, want float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return math.Float64bits(v) == math.Float64bits(want) })
}
