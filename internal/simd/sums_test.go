package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomColumns(random *rand.Rand, count int) *[SumColumns][]float64 {
	var columns [SumColumns][]float64
	for c := range columns {
		for range count {
			value := math.Ldexp(random.NormFloat64(), random.IntN(80))
			if random.IntN(20) == 0 {
				value = math.NaN()
			}
			columns[c] = append(columns[c], value)
		}
	}
	return &columns
}

func TestAddColumnsAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var got, want Sums
	for range 1000 {
		columns := randomColumns(random, random.IntN(30))
		AddColumns(&got, columns)
		addColumnsPortable(&want, columns)
		if got != want {
			t.Fatalf("%v: got %v, want %v", *columns, got, want)
		}
	}
}

func BenchmarkAddColumns(b *testing.B) {
	columns := randomColumns(rand.New(rand.NewPCG(9, 10)), 128)
	for name, add := range map[string]func(*Sums, *[SumColumns][]float64){"kernel": AddColumns, "twin": addColumnsPortable} {
		b.Run(name, func(b *testing.B) {
			var sums Sums
			for b.Loop() {
				add(&sums, columns)
			}
		})
	}
}
