package table

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/number"
)

// slowSummary merges the points one at a time.
func slowSummary(times []int64, values []float64) Summary {
	var total Summary
	for i, value := range values {
		one := Summary{HasPoint: !number.IsNull(value)}
		if number.IsFinite(value) {
			at := RowTime{Row: int64(i), Time: times[i]}
			one = Summary{
				HasPoint: true, Count: 1, TimeSum: number.WideOf(times[i]),
				Sum: value, Low: value, High: value, First: at, Last: at,
			}
		}
		total.Merge(&one)
	}
	return total
}

func TestSummaryMatchesMergingEachPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	odd := []float64{1, number.Null(), math.NaN(), math.Inf(1)}
	for round := range 4000 {
		times := make([]int64, random.IntN(20))
		values := make([]float64, len(times))
		shift := random.IntN(64)
		for i := range times {
			times[i] = int64(random.Uint64()) >> shift
			// Sums of small integers are the same in any order.
			values[i] = float64(random.IntN(9) - 4)
			if random.IntN(3) == 0 {
				values[i] = odd[round%len(odd)]
			}
		}
		slices.Sort(times)
		var got Summary
		got.Set(0, times, values)
		want := slowSummary(times, values)
		if got.HasPoint != want.HasPoint || got.Count != want.Count || want.Count > 0 && got != want {
			t.Fatalf("%v at %v give %+v, not %+v", values, times, got, want)
		}
	}
}
