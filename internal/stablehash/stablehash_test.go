package stablehash

import (
	"hash/fnv"
	"testing"
)

// These are the first results of the reference SplitMix64 from a seed of zero.
func TestMixIsSplitMix64(t *testing.T) {
	const gamma = 0x9e3779b97f4a7c15
	for i, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if got := Mix(uint64(i+1) * gamma); got != want {
			t.Errorf("result %d is %#x, want %#x", i+1, got, want)
		}
	}
}

func TestHashIsMixedFNV(t *testing.T) {
	for _, key := range []string{"", "a", "Zürich"} {
		plain := fnv.New64a()
		plain.Write([]byte(key))
		if got, want := Hash([]byte(key)), Mix(plain.Sum64()); got != want {
			t.Errorf("%q has the hash %#x, want %#x", key, got, want)
		}
	}
}
