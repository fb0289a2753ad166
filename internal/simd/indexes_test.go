package simd

import (
	"math"
	"testing"
)

func TestAreBelow(t *testing.T) {
	random := newRandom()
	for range 2000 {
		limit := 1 + random.Int32N(1000)
		indexes := make([]int32, 1+random.IntN(40))
		for i := range indexes {
			indexes[i] = random.Int32N(limit)
		}
		odd := pick(random, 0, limit-1, limit, -1, math.MinInt32, math.MaxInt32)
		indexes[random.IntN(len(indexes))] = odd
		want := odd >= 0 && odd < limit
		for _, areBelow := range []func([]int32, uint32) bool{AreBelow, areBelowPortable} {
			if areBelow(indexes, uint32(limit)) != want {
				t.Fatalf("%v below %d: want %t", indexes, limit, want)
			}
		}
	}
}

func BenchmarkAreBelow(b *testing.B) {
	indexes := make([]int32, 16<<10)
	for name, areBelow := range map[string]func([]int32, uint32) bool{"kernel": AreBelow, "twin": areBelowPortable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				areBelow(indexes, 1)
			}
		})
	}
}
