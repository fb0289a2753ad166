package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestUsualFloatsAreWrittenAsByStrconv(t *testing.T) {
	check := func(f float64) {
		if math.Abs(f) < 1e-6 || math.Abs(f) >= ExactFloats {
			return
		}
		if got, want := string(appendUsual(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
			t.Fatalf("%b: got %s, want %s", f, got, want)
		}
	}
	checkAround := func(f float64) {
		check(f)
		check(math.Nextafter(f, 0))
		check(-math.Nextafter(f, math.MaxFloat64))
	}
	for exponent := -20; exponent <= 53; exponent++ {
		checkAround(math.Ldexp(1, exponent))
		checkAround(math.Pow10(exponent))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		mantissa := 1<<52 | random.Uint64()>>12
		exponent := -random.IntN(73)
		check(math.Ldexp(float64(mantissa), exponent))
		// A float with few bits may lie just between two shortest decimals.
		zeros := random.IntN(53)
		check(math.Ldexp(float64(mantissa>>zeros<<zeros), exponent))
		checkAround(float64(random.Int64N(Pow10(1+random.IntN(16)))) / math.Pow10(random.IntN(20)))
	}
}

func BenchmarkAppendUsual(b *testing.B) {
	const value = 1234.5678901234567
	buffer := make([]byte, 0, 32)
	b.Run("fast", func(b *testing.B) {
		for b.Loop() {
			appendUsual(buffer, value)
		}
	})
	b.Run("strconv", func(b *testing.B) {
		for b.Loop() {
			buffer = strconv.AppendFloat(buffer[:0], value, 'f', -1, 64)
		}
	})
}
