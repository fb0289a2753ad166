package parquet

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"tsthin/internal/number"
)

func TestComputedNumbersFitTheTypesOfTheirText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	integers := []int64{0, math.MinInt64, math.MaxInt64, 1<<53 + 1, 1234567890123456800}
	floats := []float64{0, math.Copysign(0, -1), 1e-7, 1<<53 - 1}
	for range 1000 {
		integers = append(integers, int64(random.Uint64())>>random.IntN(64))
		floats = append(floats, math.Ldexp(float64(random.IntN(2000)-1000), random.IntN(80)-40))
	}
	for _, i := range integers {
		if got, want := integerValue(i), numberValue(strconv.AppendInt(nil, i, 10)); got != want {
			t.Errorf("%d: got %+v, want %+v", i, got, want)
		}
	}
	for _, f := range floats {
		if got, want := smallFloatValue(f), numberValue(number.AppendFloat(nil, f, 64)); got != want {
			t.Errorf("%g: got %+v, want %+v", f, got, want)
		}
	}
}
