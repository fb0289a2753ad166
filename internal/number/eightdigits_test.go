package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestShortNumbersAreWrittenAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 100_000 {
		limit := Pow10(1 + random.IntN(10))
		n := random.Int64N(2*limit) - limit
		if random.IntN(8) == 0 {
			n = limit - random.Int64N(2)
		}
		want := "x" + strconv.FormatInt(n, 10)
		if got := string(AppendInt([]byte("x"), n)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		decimal := float64(n) / math.Pow10(random.IntN(10))
		for _, f := range []float64{decimal, math.Nextafter(decimal, 0)} {
			want := strconv.FormatFloat(f, 'f', -1, 64)
			if got := string(AppendFloat(nil, f, 64)); got != want && math.Abs(f) >= 1e-6 {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
