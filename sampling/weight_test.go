package sampling

import (
	"math"
	"testing"
)

// The values come from the steps in docs/sample.md, carried out in another language.
func TestWeightedDrawsNeverChange(t *testing.T) {
	for chance, want := range map[uint64]uint64{
		0x0:                0x3c8999999999999a,
		0x10000000000:      0x3e599999a733333b,
		0x123456789abcdef0: 0x3f9e36f104878dee,
		0x8000000000000000: 0x3fd1be9bff2e94c1,
		0xdeadbeefcafef00d: 0x3fea1954c64852a8,
		0xffffffffffffffff: 0x402d63b25ea5265d,
	} {
		if got, _ := weightedDraw(chance, 2.5, math.MaxUint64); got != want {
			t.Errorf("chance %#x draws %#x; want %#x", chance, got, want)
		}
	}
}

func TestExponentialMatchesTheLibrary(t *testing.T) {
	for i := range int64(10000) {
		u := uniform(chance(1, i) >> (i % 60))
		want := -math.Log1p(-u)
		if got := exponential(u); math.Abs(got-want) > 1e-15*want {
			t.Fatalf("%v gives %v; want %v", u, got, want)
		}
	}
}
