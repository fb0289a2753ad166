package windowing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tsthin/internal/timestamp"
)

// The twin gathers the usual windows all around a time, and keeps those that start before it and do not end before it.
func TestRightClosedWindowsHoldTheirEnds(t *testing.T) {
	berlin, err := timestamp.LoadZone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []*timestamp.Zone{nil, berlin} {
		for _, flags := range [][2]string{{"1h"}, {"1d"}, {"1mo"}, {"3h", "1h"}, {"1h", "3h"}, {"2d", "1d"}} {
			spec, err := ParseSpec(flags[0], flags[1], "")
			if err != nil {
				t.Fatal(err)
			}
			axis := timestamp.Axis{Numeric: true, Unit: time.Second, Zone: zone}
			left, _ := spec.Grid(axis)
			right, _ := spec.Closed(Right).Grid(axis)
			for range 300 {
				x := time.Date(2026, 10, 24, random.IntN(200), 0, random.IntN(3)-1, 0, time.UTC).Unix()
				var want []Bounds
				for near := x - 2; near <= x+2; near++ {
					windows, _, _ := left.Open(nil, math.MinInt64, near)
					for _, w := range windows {
						if end := w.Last + 1; w.Label < x && x <= end {
							want = append(want, Bounds{First: w.Label + 1, Last: end, Label: w.Label})
						}
					}
				}
				slices.SortFunc(want, func(a, b Bounds) int { return int(a.Label - b.Label) })
				got, _, err := right.Open(nil, math.MinInt64, x)
				if err != nil || !slices.Equal(got, slices.Compact(want)) {
					t.Fatalf("%v at %d: got %v, %v; want %v", flags, x, got, err, want)
				}
			}
		}
	}
}
