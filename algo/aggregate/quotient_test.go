package aggregate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"tsthin/internal/number"
)

var integerKinds = map[string]func(r *rand.Rand) number.Number{
	"small":      func(r *rand.Rand) number.Number { return number.FromInt(r.Int64N(99) - 50) },
	"near 2^52":  func(r *rand.Rand) number.Number { return number.FromInt(1<<52 + r.Int64N(9)) },
	"one float":  func(r *rand.Rand) number.Number { return number.FromInt(-1<<62 - r.Int64N(9)) },
	"any int64":  func(r *rand.Rand) number.Number { return number.FromInt(int64(r.Uint64())) },
	"top uint64": func(r *rand.Rand) number.Number { return number.FromUint(math.MaxUint64 - r.Uint64N(3000)) },
	"2^64":       func(*rand.Rand) number.Number { return number.Number{Float: 1 << 64} },
	"rare residuals": func(r *rand.Rand) number.Number {
		return number.FromInt(1<<60 + 256*r.Int64N(3) + r.Int64N(20)/19)
	},
}

// isRoundedOnce reports whether a cell's text is an integer exactly, and any other value as its nearest float.
// From 2^63 on, an integer that a float holds is spelled as that float.
func isRoundedOnce(got string, want *big.Rat) bool {
	if want == nil {
		return got == ""
	}
	wantFloat, isFloat := want.Float64()
	if isLargeFloat := isFloat && want.Num().BitLen() > 63; want.IsInt() && !isLargeFloat {
		return got == want.Num().String()
	}
	gotFloat, _ := strconv.ParseFloat(got, 64)
	return gotFloat == wantFloat
}

func TestMeansAndPercentilesOfIntegersRoundOnce(t *testing.T) {
	names := []string{"mean", "median", "p0", "p33.3", "p100"}
	for kindName, draw := range integerKinds {
		for i, flags := range windowFlags {
			points := randomPoints(rand.New(rand.NewPCG(uint64(i), 5)), draw)
			out := new(recorder)
			r := flags.resample(t, names...).NewReducer(newLane(out, 1<<30))
			// The batches are small, so that only some have residuals.
			for batch := range slices.Chunk(points, 5) {
				if err := r.Feed(rowsOf(batch), runsOf(batch, 2, rand.New(rand.NewPCG(1, 1)))); err != nil {
					t.Fatal(err)
				}
			}
			if err := r.Finish(); err != nil || len(out.rows) < 5 {
				t.Fatalf("%v: %d rows (%v)", flags, len(out.rows), err)
			}
			for _, row := range out.rows {
				s := sampleOf(points, row.window, false)
				for slot, name := range names {
					if want := twins[name].of(s); !isRoundedOnce(row.cells[slot], want) {
						t.Fatalf("%s of %s in %+v: got %q, want %v", name, kindName, row.window, row.cells[slot], want)
					}
				}
			}
		}
	}
}
