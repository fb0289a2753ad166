package measure

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"tsthin/internal/table"
	"tsthin/windowing"
)

func TestLinesBreakAtOutagesButNotAtHeartbeats(t *testing.T) {
	for want, slowSteps := range map[int]int{1: 1, 0: 6} {
		var times []int64
		for i := range int64(100) {
			times = append(times, i)
		}
		for range slowSteps {
			times = append(times, times[len(times)-1]+50)
		}
		var e Envelope
		e.add(windowing.PixelColumns(1000, 0, times[len(times)-1]), times, make([]float64, len(times)))
		breaks := 0
		for _, point := range e.Line(0) {
			if math.IsNaN(point.Value) {
				breaks++
			}
		}
		if breaks != want {
			t.Errorf("%d long steps give %d breaks, want %d", slowSteps, breaks, want)
		}
	}
}

func TestAPlotHasTheFourPointsOfEachPixelColumn(t *testing.T) {
	const width, lastTime = 7, 99
	byValue := func(a, b Point) int { return cmp.Compare(a.Value, b.Value) }
	for seed := range uint64(50) {
		random := seeded(seed)
		var rows []row
		var pixels [width][]Point
		for time := range int64(lastTime + 1) {
			value := pick(random, null, float64(random.IntN(9)))
			rows = append(rows, row{time: time, value: value})
			if x := windowing.ColumnOf(time, width, 0, lastTime); !math.IsNaN(value) {
				pixels[x] = append(pixels[x], Point{Time: time, Value: value})
			}
		}
		var want []Point
		for _, points := range pixels {
			if len(points) > 0 {
				want = append(want, points[0], points[len(points)-1], slices.MinFunc(points, byValue), slices.MaxFunc(points, byValue))
			}
		}
		slices.SortFunc(want, func(a, b Point) int { return cmp.Compare(a.Time, b.Time) })
		want = slices.Compact(want)
		plot := Plot{Width: width}
		feed(t, random, rows, plot.NewReducer(newLane(table.Range{Last: lastTime})))
		if got := plot.Outlines[0].Envelopes[0].Line(math.MaxInt64); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
