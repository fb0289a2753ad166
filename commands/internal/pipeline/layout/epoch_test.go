package layout

import (
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

func TestEpochCountsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	units := []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}
	for range 5000 {
		axis := timestamp.Axis{Unit: time.Nanosecond}
		if random.IntN(2) == 0 {
			axis = timestamp.Axis{Numeric: true, Unit: units[random.IntN(4)], Scale: random.IntN(10)}
		}
		unit := units[random.IntN(4)]
		epoch, err := NewEpoch(axis, unit)
		check(t, err)
		if epoch == nil {
			continue
		}
		ticks := int64(random.Uint64()) >> random.IntN(64)
		ticks -= ticks % number.Pow10(random.IntN(10))
		want := big.NewRat(ticks, number.Pow10(axis.Scale))
		want.Mul(want, big.NewRat(int64(axis.Unit), int64(unit)))
		text := string(epoch.Append(nil, ticks))
		if got, ok := new(big.Rat).SetString(text); !ok || got.Cmp(want) != 0 {
			t.Fatalf("%d on %+v in %v: got %s, want %v", ticks, axis, unit, text, want)
		}
	}
}
