package aggregate

import (
	"math"
	"math/rand/v2"
	"testing"

	"tsthin/algo"
	"tsthin/internal/table"
)

// randomCell is a whole number or a fraction, and now and then NaN or so large that sums overflow.
func randomCell(random *rand.Rand, isWhole bool) float64 {
	switch draw := random.IntN(100); {
	case draw < 5:
		return math.NaN()
	case draw < 7:
		return math.MaxFloat64
	case isWhole:
		return float64(draw)
	}
	return random.NormFloat64()
}

func TestColumnsSideBySideGiveTheBitsOfOneByOne(t *testing.T) {
	const height = 40
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		width := 1 + random.IntN(11)
		rows := &table.Rows{Len: height, Numbers: make([]table.Numbers, width)}
		columns := make([]algo.Column, width)
		for i := range columns {
			columns[i].Index = i
			isWhole := random.IntN(4) == 0
			for range height {
				rows.Numbers[i].Floats = append(rows.Numbers[i].Floats, randomCell(random, isWhole))
			}
		}
		together := make([]total, width)
		alone := make([]total, width)
		for lo := 0; lo < height; lo += 10 {
			new(total).addColumns(together, columns, rows, lo, lo+10)
			for i := range alone {
				alone[i].add(cells{rows: rows, column: &columns[i], lo: lo, hi: lo + 10})
				if together[i] != alone[i] {
					t.Fatalf("%v up to %d: got %+v, want %+v", rows.Numbers[i].Floats, lo+10, together[i], alone[i])
				}
			}
		}
	}
}
