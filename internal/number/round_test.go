package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

// slowRound relies on FloatString, which rounds halves away from zero.
func slowRound(f float64, places int) float64 {
	text, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	rounded, _ := strconv.ParseFloat(text.FloatString(places), 64)
	return rounded
}

func TestRoundAgreesWithItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		// Few digits give many ties.
		digits := random.Int64N(Pow10(1+random.IntN(18))) * (1 - 2*random.Int64N(2))
		decimals := random.IntN(26)
		f, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e-"+strconv.Itoa(decimals), 64)
		places := max(decimals-random.IntN(4), 0)
		if got, want := Round(f, places), slowRound(f, places); got != want {
			t.Fatalf("%v to %d places: got %v, want %v", f, places, got, want)
		}
	}
}

func TestRoundAtTheEdges(t *testing.T) {
	for f, want := range map[float64]string{
		2.675: "2.68", -0.125: "-0.13", 99.995: "100", -0.001: "0", 5e-324: "0",
		math.MaxFloat64: "1.7976931348623157e+308", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		if got := string(AppendFloat(nil, Round(f, 2), 64)); got != want {
			t.Errorf("%v: got %s, want %s", f, got, want)
		}
	}
}
