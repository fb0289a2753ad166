package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomPoints has times of any size. Its finite values are whole, so their sum is the same in any order.
func randomPoints(random *rand.Rand, count int) ([]int64, []float64) {
	times := make([]int64, count)
	values := make([]float64, count)
	unusual := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}
	shift := random.IntN(64)
	for i := range times {
		times[i] = int64(random.Uint64()) >> shift
		values[i] = float64(random.IntN(41) - 20)
		if random.IntN(8) == 0 {
			values[i] = unusual[random.IntN(len(unusual))]
		}
	}
	return times, values
}

func TestTotalAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		times, values := randomPoints(random, random.IntN(40))
		var got, want Totals
		Total(&got, times, values)
		totalPortable(&want, times, values)
		if got != want {
			t.Fatalf("%v, %v: got %v, want %v", times, values, got, want)
		}
	}
}

func TestFarthestAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		times, values := randomPoints(random, 1+random.IntN(40))
		line := &Line{Time: times[0], Value: random.NormFloat64(), Run: random.NormFloat64(), Rise: float64(random.IntN(3)) / 7}
		winner, best, second := Farthest(line, times, values)
		wantWinner, wantBest, wantSecond := farthestPortable(line, times, values)
		if best != wantBest || second != wantSecond || best > second && winner != wantWinner {
			t.Fatalf("%v, %v, %v: got %v %v %v, want %v %v %v",
				line, times, values, winner, best, second, wantWinner, wantBest, wantSecond)
		}
	}
}

func BenchmarkPoints(b *testing.B) {
	times, values := randomPoints(rand.New(rand.NewPCG(5, 6)), 128)
	var totals Totals
	line := &Line{Run: 1, Rise: 0.1}
	for name, run := range map[string]func(){
		"Total":            func() { Total(&totals, times, values) },
		"totalPortable":    func() { totalPortable(&totals, times, values) },
		"Farthest":         func() { Farthest(line, times, values) },
		"farthestPortable": func() { farthestPortable(line, times, values) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
