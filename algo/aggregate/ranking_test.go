package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNthAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []float64{math.Inf(1), math.Inf(-1), math.MaxFloat64, 0, math.SmallestNonzeroFloat64}
	for range 1000 {
		values := make([]float64, 1+random.IntN(300))
		distinct := 1 << random.IntN(10)
		for i := range values {
			drawn := random.IntN(distinct)
			values[i] = float64(drawn)
			if drawn < len(edges) {
				values[i] = edges[drawn]
			}
		}
		sorted := slices.Sorted(slices.Values(values))
		r := ranking{values: values}
		for range 4 {
			n := random.IntN(len(values))
			if r.nth(n) != sorted[n] || slices.Max(values[:n+1]) != sorted[n] || slices.Min(values[n:]) != sorted[n] {
				t.Fatalf("%d: got %v, want %v there", n, values, sorted[n])
			}
		}
	}
}
