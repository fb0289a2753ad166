package windowing

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/timestamp"
)

// slowOpen is the twin of fixedGrid.Open. It tries every place near x as a start.
func slowOpen(g fixedGrid, from, x int64) ([]Bounds, int64) {
	isStart := func(at int64) bool { return (at-g.origin)%g.slide == 0 }
	var windows []Bounds
	for start := max(from, x-g.size+1); start <= x; start++ {
		switch {
		case !isStart(start):
		case !g.countsRows:
			windows = append(windows, Bounds{First: start, Last: start + g.size - 1, Label: start})
		case start >= 0:
			windows = append(windows, Bounds{First: start, Last: start + g.size - 1, Label: start / g.slide})
		}
	}
	quietUntil := x
	for !isStart(quietUntil + 1) {
		quietUntil++
	}
	return windows, quietUntil
}

func TestFixedGridMatchesTryingEveryStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		grid := fixedGrid{size: 1 + random.Int64N(12), slide: 1 + random.Int64N(12), countsRows: random.IntN(2) == 0}
		x := random.Int64N(50)
		if !grid.countsRows {
			grid.origin = random.Int64N(100) - 50
			x -= 25
		}
		for _, from := range []int64{math.MinInt64, x - random.Int64N(15)} {
			want, wantQuiet := slowOpen(grid, from, x)
			got, quiet, err := grid.Open(nil, from, x)
			if err != nil || !slices.Equal(got, want) || quiet != wantQuiet {
				t.Fatalf("%+v from %d at %d opens %v until %d, want %v until %d (%v)", grid, from, x, got, quiet, want, wantQuiet, err)
			}
		}
	}
}

func TestFixedGridRefusesBoundsPast64Bits(t *testing.T) {
	for _, x := range []int64{math.MinInt64, math.MaxInt64} {
		if _, _, err := (fixedGrid{size: 10, slide: 10}).Open(nil, math.MinInt64, x); !errors.Is(err, errOverflow) {
			t.Errorf("the window at %d gives %v", x, err)
		}
	}
}

func TestColumnsEndWhereTheNextBegins(t *testing.T) {
	const low = -7
	for width := 1; width < 12; width++ {
		for high := int64(low + 1); high < 30; high++ {
			column := func(x int64) int64 { return min(max((x-low)*int64(width)/(high-low), 0), int64(width-1)) }
			for x := int64(low - 2); x < high+2; x++ {
				got, last, _ := PixelColumns(width, low, high).Open(nil, math.MinInt64, x)
				endsRight := last == math.MaxInt64
				if column(x) < int64(width-1) {
					endsRight = column(last) == column(x) && column(last+1) > column(x)
				}
				if !endsRight || got[0] != (Bounds{First: x, Last: last, Label: column(x)}) {
					t.Fatalf("%d columns up to %d: %d is in %v", width, high, x, got)
				}
			}
		}
	}
}

func TestSpecsLayWindows(t *testing.T) {
	axis := timestamp.Axis{Unit: time.Nanosecond}
	x, _ := axis.ParseTime("2026-03-05T12:00")
	for _, c := range []struct {
		size, slide, origin string
		want                string // the first and last day of each window
	}{
		{size: "1w", want: "03-02/03-08"},
		{size: "7d", want: "03-05/03-11"},
		{size: "2d", slide: "1d", want: "03-04/03-05 03-05/03-06"},
		{size: "1mo", origin: "2026-01-31", want: "02-28/03-30"},
		{size: "2mo", slide: "1mo", want: "02-01/03-31 03-01/04-30"},
		{size: "1d", slide: "1mo", want: ""},
	} {
		spec, err := ParseSpec(c.size, c.slide, c.origin)
		if err != nil {
			t.Fatal(err)
		}
		grid, err := spec.Grid(axis)
		if err != nil {
			t.Fatal(err)
		}
		windows, _, err := grid.Open(nil, math.MinInt64, x)
		var days []string
		for _, window := range windows {
			days = append(days, axis.Time(window.First).Format("01-02/")+axis.Time(window.Last).Format("01-02"))
		}
		if got := strings.Join(days, " "); err != nil || got != c.want {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func TestWrongSpecs(t *testing.T) {
	for _, c := range []struct{ size, slide, origin, want string }{
		{size: "0", want: `--size "0" must be a positive whole number`},
		{size: "1h", slide: "1M", want: `--slide "1M" could mean two things`},
		{size: "10", slide: "1h", want: "must both be durations"},
		{size: "10", origin: "2026-01-01", want: "--origin goes with a duration"},
		{size: "10001", slide: "1", want: "at most 10,000 times"},
		{size: "1mo", slide: "24h", want: "--slide must be in days"},
	} {
		_, err := ParseSpec(c.size, c.slide, c.origin)
		if fault.KindOf(err) != fault.KindUsage || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
