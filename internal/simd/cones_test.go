package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func openCones(random *rand.Rand, unit float64) []Cones {
	blocks := make([]Cones, 4)
	for i := range blocks {
		for lane := range ConesPerBlock {
			blocks[i].Time[lane] = math.MinInt64 + random.Int64N(4)
			blocks[i].Value[lane] = float64(random.IntN(5)) * unit
			blocks[i].Lower.Slope[lane] = math.Inf(-1)
			blocks[i].Upper.Slope[lane] = math.Inf(1)
		}
	}
	return blocks
}

func TestNarrowConesIsLikeItsPortableTwin(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		unit := []float64{1, 0.1, 5e-324, 1e299}[random.IntN(4)]
		step := []int64{1, 1e9 + 7, 1<<60 + 1}[random.IntN(3)]
		bound := float64(random.IntN(4)) * unit
		blocks := openCones(random, unit)[:random.IntN(5)]
		twins := slices.Clone(blocks)
		time := int64(math.MinInt64 + 3)
		for range 14 {
			time += step
			value := float64(random.IntN(5)) * unit
			var got, want [3]uint64
			got[0], got[1], got[2] = NarrowCones(blocks, time, value, bound)
			want[0], want[1], want[2] = narrowConesPortable(twins, time, value, bound)
			if got != want || !slices.Equal(blocks, twins) {
				t.Fatalf("seed %d: got %x and %v, want %x and %v", seed, got, blocks, want, twins)
			}
		}
	}
}

func BenchmarkNarrowCones(b *testing.B) {
	for name, narrow := range map[string]func([]Cones, int64, float64, float64) (uint64, uint64, uint64){
		"vector":   NarrowCones,
		"portable": narrowConesPortable,
	} {
		b.Run(name, func(b *testing.B) {
			blocks := openCones(rand.New(rand.NewPCG(1, 1)), 1)
			for time := int64(math.MinInt64 + 4); b.Loop(); time++ {
				narrow(blocks, time, 2, 0.5)
			}
		})
	}
}
