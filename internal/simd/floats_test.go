package simd

import (
	"math"
	"slices"
	"testing"
)

func withoutNaN(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), math.IsNaN)
}

func TestMinMax(t *testing.T) {
	random := newRandom()
	for range 2000 {
		values := make([]float64, random.IntN(40))
		odd := pick(random, math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1))
		oddShare := pick(random, 0, 0.3, 1)
		for i := range values {
			values[i] = random.NormFloat64()
			if random.Float64() < oddShare {
				values[i] = odd
			}
		}
		wantLeast, wantGreatest := math.Inf(1), math.Inf(-1)
		if numbers := withoutNaN(values); len(numbers) > 0 {
			wantLeast, wantGreatest = slices.Min(numbers), slices.Max(numbers)
		}
		for _, minMax := range []func([]float64) (float64, float64){MinMax, minMaxPortable} {
			if least, greatest := minMax(values); least != wantLeast || greatest != wantGreatest {
				t.Fatalf("%v has the extremes %v and %v", values, least, greatest)
			}
		}
	}
}

func TestSumIntegers(t *testing.T) {
	random := newRandom()
	for range 2000 {
		values := make([]float64, 1+random.IntN(20))
		for i := range values {
			values[i] = float64(int32(random.Uint32()))
		}
		odd := pick(random, 0.5, math.NaN(), math.Inf(1), math.MaxInt32, math.MaxInt32+1, math.MinInt32, math.MinInt32-1)
		values[random.IntN(len(values))] = odd
		wantOK := math.IsNaN(odd) || odd == math.MaxInt32 || odd == math.MinInt32
		numbers := withoutNaN(values)
		var want int64
		for _, v := range numbers {
			want += int64(v)
		}
		for _, sumIntegers := range []func([]float64) (float64, int, bool){SumIntegers, sumIntegersPortable} {
			sum, count, ok := sumIntegers(values)
			if ok != wantOK || ok && (sum != float64(want) || count != len(numbers)) {
				t.Fatalf("%v adds up to %v, %d, %t", values, sum, count, ok)
			}
		}
	}
}

func TestContainsTellsOneNaNFromAnother(t *testing.T) {
	wanted := math.Float64frombits(math.Float64bits(math.NaN()) ^ 2)
	for _, contains := range []func([]float64, float64) bool{Contains, containsPortable} {
		for length := range 14 {
			others := slices.Repeat([]float64{math.NaN()}, length)
			if contains(others, wanted) {
				t.Fatalf("it is found among %d others", length)
			}
			for at := range length + 1 {
				if !contains(slices.Insert(slices.Clone(others), at, wanted), wanted) {
					t.Fatalf("it is not found at %d among %d others", at, length)
				}
			}
		}
	}
}

var (
	benchmarkFloats = slices.Repeat([]float64{3, 1, 4, 1, 5, 9, 2, 6}, 512)
	// benchmarkResult keeps the compiler from dropping the work of a twin that it inlines.
	benchmarkResult float64
)

func BenchmarkMinMax(b *testing.B) {
	race(b, 8*len(benchmarkFloats),
		func() { benchmarkResult = math.Max(MinMax(benchmarkFloats)) },
		func() { benchmarkResult = math.Max(minMaxPortable(benchmarkFloats)) })
}

func BenchmarkSumIntegers(b *testing.B) {
	race(b, 8*len(benchmarkFloats),
		func() { benchmarkResult, _, _ = SumIntegers(benchmarkFloats) },
		func() { benchmarkResult, _, _ = sumIntegersPortable(benchmarkFloats) })
}

func BenchmarkContains(b *testing.B) {
	race(b, 8*len(benchmarkFloats),
		func() { Contains(benchmarkFloats, 7) },
		func() { containsPortable(benchmarkFloats, 7) })
}
