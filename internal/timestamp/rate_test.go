package timestamp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// checkCadence compares some times with exact fractions. It returns how many of them fit.
func checkCadence(t *testing.T, rate *Rate, cadence *Cadence, first int64) int {
	t.Helper()
	times := make([]int64, 50)
	count := cadence.Fill(times, first)
	for i, ticks := range times[:count] {
		exact := new(big.Rat).Mul(rate.periodAt(cadence.Scale), big.NewRat(first+int64(i), 1))
		off := new(big.Rat).Sub(exact, big.NewRat(ticks, 1))
		isNear := off.Abs(off).Cmp(big.NewRat(1, 1)) < 0
		if !isNear || !exact.IsInt() && ticks%10 == 0 || i > 0 && ticks <= times[i-1] {
			t.Fatalf("period %v: row %d is at %d, and truly at %s", rate.period, first+int64(i), ticks, exact.FloatString(3))
		}
	}
	return count
}

func TestCadenceAgreesWithFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range []string{"44.1k", "25.6k", "1M", "3", "0.1", "29.97", "4096", "3G", "44100.123456"} {
		rate, err := ParseRate(text)
		if err != nil {
			t.Fatal(err)
		}
		cadence, err := rate.Cadence(nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 100 {
			if first := random.Int64N(20e9) >> random.IntN(35); checkCadence(t, rate, cadence, first) < 50 {
				t.Fatalf("%s: row %d does not fit", text, first)
			}
		}
		if checkCadence(t, rate, cadence, math.MaxInt64/50) != 0 {
			t.Errorf("%s: a time past 64 bits was not refused", text)
		}
	}
}

func FuzzParseRate(f *testing.F) {
	for _, text := range []string{"44.1k", "1e-8", "0", ".5Hz", "1000G", "1.23456789012345678"} {
		f.Add(text, uint32(7))
	}
	f.Fuzz(func(t *testing.T, text string, first uint32) {
		rate, err := ParseRate(text)
		if err != nil {
			return
		}
		cadence, err := rate.Cadence(nil)
		if err != nil {
			t.Fatal(err)
		}
		checkCadence(t, rate, cadence, int64(first))
	})
}
