package picture

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

const plenty = 1 << 30

func spanOf(input algotest.Input) table.Range {
	return table.Range{From: input[0].Time, Last: input[len(input)-1].Time}
}

// run returns the sorted results of a reducer on a span.
func run(
	t *testing.T, random *rand.Rand, input algotest.Input, span table.Range, newReducer func(*algo.Lane) algo.Reducer,
) []algotest.Result {
	t.Helper()
	results, err := input.Run(t, random, plenty, func(lane *algo.Lane) algo.Reducer {
		lane.Span = span
		return newReducer(lane)
	})
	if err != nil {
		t.Fatal(err)
	}
	return algotest.Sorted(results)
}

func TestKeepsFewPointsAndTheProtectedOnesWhateverTheBatchesAndTheBudget(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		input := algotest.NewInput(random, algotest.OneOf(random, 5, 300, 4000), 2)
		span := spanOf(input)
		span.Last += algotest.OneOf[int64](random, 0, 0, 1e4, 5e18)
		settings := Settings{
			Columns: []algo.Column{{Index: 1}, {Index: 0}},
			Points:  algotest.OneOf[int64](random, 8, 9, 11, 50, 301, math.MaxInt64),
			Width:   algotest.OneOf(random, 1, 7, 100, 8000),
			Height:  algotest.OneOf(random, 1, 400),
			Threads: 1,
		}
		got := run(t, random, input, span, settings.Reducers())

		minmax := algo.M4{Columns: settings.Columns, Width: int(settings.Points / 4)}
		protected := run(t, random, input, span, minmax.NewReducer)
		for id, series := range input.BySeries() {
			for column := range settings.Columns {
				points := series.Points(settings.Columns[column].Index)
				isKept := func(r algotest.Result) bool { return r.Column == column && int(input[r.Position].Series) == id }
				kept := len(got) - len(slices.DeleteFunc(slices.Clone(got), isKept))
				if int64(kept) > settings.Points || int64(len(points)) <= settings.Points && kept != len(points) {
					t.Fatalf("seed %d: %d of %d points are kept, at -n %d", seed, kept, len(points), settings.Points)
				}
				if len(points) > 0 {
					protected = append(protected, algotest.Result{Position: points[0].Position, Column: column})
					protected = append(protected, algotest.Result{Position: points[len(points)-1].Position, Column: column})
				}
			}
		}
		isKept := map[algotest.Result]bool{}
		for _, result := range got {
			isKept[result] = true
		}
		for _, result := range protected {
			if !isKept[result] {
				t.Fatalf("seed %d: %v is lost", seed, result)
			}
		}

		// With the candidates' share of this budget taken, the later rows go through the logs.
		settings.Threads = 3
		algotest.Expect(t, seed, run(t, random, input, span, withLessRoom(settings, random.Int64N(300<<10))), got)
	}
}

// withLessRoom makes reducers that start to log after so many bytes.
func withLessRoom(settings Settings, room int64) func(*algo.Lane) algo.Reducer {
	return func(lane *algo.Lane) algo.Reducer {
		r := settings.Reducers()(lane).(*reducer)
		r.shared.charged.Store(candidatesShare(lane.Account.Budget.Limit) - room)
		return r
	}
}

// keptOf returns the times that are kept of a series with one value for each time.
func keptOf(t *testing.T, count int, span table.Range, points int64, value func(time int) float64) []int64 {
	t.Helper()
	input := make(algotest.Input, count)
	for i := range input {
		input[i] = algotest.Row{Position: int64(i), Time: int64(i), Numbers: []number.Number{{Float: value(i)}}}
	}
	settings := Settings{Columns: []algo.Column{{}}, Points: points, Width: 1000, Height: 400, Threads: 1}
	var times []int64
	for _, result := range run(t, rand.New(rand.NewPCG(1, 0)), input, span, settings.Reducers()) {
		times = append(times, result.Position)
	}
	return times
}

func expectAmong(t *testing.T, kept []int64, wanted ...int64) {
	t.Helper()
	for _, time := range wanted {
		if !slices.Contains(kept, time) {
			t.Errorf("%d is not among %v", time, kept)
		}
	}
}

func TestKeepsTheBendsAtAnyScaleAndInAnyShareOfTheSpan(t *testing.T) {
	for _, scale := range []float64{1, 3e304, 5e-324} {
		for _, last := range []int64{2999, 1e15} {
			bent := func(time int) float64 { return float64(min(time, 700)+3*min(max(time-1100, 0), 900)-1700) * scale }
			expectAmong(t, keptOf(t, 3000, table.Range{Last: last}, 12, bent), 0, 700, 1100, 2000, 2999)
		}
	}
}

func TestTheCandidatesHaveTheCornersOfEveryPixelColumn(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := algotest.NewInput(random, 3000, 1)
		span := spanOf(input)
		settings := Settings{Columns: []algo.Column{{}}, Points: LeastPoints, Width: algotest.OneOf(random, 3, 40), Height: 400}
		candidates := run(t, random, input, span, func(lane *algo.Lane) algo.Reducer {
			r := settings.Reducers()(lane).(*reducer)
			r.frame.maxPoints = math.MaxInt // Nothing is pruned.
			return r
		})
		m4 := algo.M4{Columns: settings.Columns, Width: settings.Width, Ends: true}
		for _, corner := range run(t, random, input, span, m4.NewReducer) {
			if !slices.Contains(candidates, corner) {
				t.Fatalf("seed %d: %v is lost", seed, corner)
			}
		}
	}
}

func TestAHoleKeepsItsEdges(t *testing.T) {
	for _, odd := range []float64{math.NaN(), math.Inf(1)} {
		kept := keptOf(t, 2000, table.Range{Last: 1999}, 20, func(time int) float64 {
			if time >= 500 && time < 540 {
				return odd
			}
			return math.Sin(float64(time) / 50)
		})
		expectAmong(t, kept, 499, 500, 540)
	}
}

func TestADenseSignalIsNowhereDrawnCalm(t *testing.T) {
	wave := func(time int) float64 { return math.Sin(float64(time) / 3) }
	kept := keptOf(t, 50_000, table.Range{Last: 49_999}, 200, wave)
	for i := 1; i < len(kept); i++ {
		if swing := math.Abs(wave(int(kept[i])) - wave(int(kept[i-1]))); swing < 1 && kept[i]-kept[i-1] > 2000 {
			t.Errorf("the line is calm from %d to %d", kept[i-1], kept[i])
		}
	}
}

func TestALonePointMovesToTheMiddleOfAnArc(t *testing.T) {
	const last, middle = 1000, 500
	arc := make([]candidate, last+1)
	isProtected := make([]bool, len(arc))
	isProtected[0] = true
	isProtected[last] = true
	for i := range arc {
		arc[i] = candidate{time: int64(i), value: number.Number{Float: float64(i * i)}}
	}
	f := newFrame(Settings{Points: LeastPoints, Width: 1000, Height: 400}, table.Range{Last: last})
	// With no tolerance the error decides, and with a wide one the pixels do.
	for tolerance, maxOff := range map[float64]int32{0: 0, 1: 50} {
		p := pruner{maxSegmentLength: last}
		p.draw(f, arc, isProtected)
		for i := int32(2); i < last; i++ {
			p.remove(i)
		}
		p.shiftAll(tolerance)
		if got := p.vertices[0].next; max(got-middle, middle-got) > maxOff || p.vertices[got].next != last {
			t.Errorf("with a tolerance of %v, the line goes from 0 to %d and %d", tolerance, got, p.vertices[got].next)
		}
	}
}

func TestFewPointsAreSpreadWellOverACurve(t *testing.T) {
	const count = 50_000
	wave := func(time int) float64 { return math.Sin(float64(time) / 700) }
	kept := keptOf(t, count, table.Range{Last: count - 1}, 200, wave)
	largest := 0.0
	for i := 1; i < len(kept); i++ {
		from, to := int(kept[i-1]), int(kept[i])
		slope := (wave(to) - wave(from)) / float64(to-from)
		for time := from; time < to; time++ {
			largest = max(largest, math.Abs(wave(from)+slope*float64(time-from)-wave(time)))
		}
	}
	if largest > 0.035 {
		t.Errorf("the largest error is %v", largest)
	}
}

// wrongPixels returns the loss of a line through some of the points of a series with one value for each time.
func wrongPixels(count int, value func(time int) float64, kept []int64) int {
	points := make([]candidate, count)
	for i := range points {
		points[i] = candidate{time: int64(i), value: number.Number{Float: value(i)}}
	}
	f := newFrame(Settings{Points: LeastPoints, Width: 1000, Height: 400}, table.Range{Last: int64(count - 1)})
	var d drawing
	d.draw(f, points, make([]bool, count))
	var line []int32
	for _, time := range kept {
		line = append(line, int32(time))
	}
	loss, _ := d.score(line)
	return loss
}

func TestAWaveIsDrawnAsWellAsByMinmax(t *testing.T) {
	const count, points = 50_000, 1000
	random := rand.New(rand.NewPCG(1, 0))
	values := make([]float64, count)
	for i := range values {
		values[i] = math.Sin(float64(i)/230) + random.NormFloat64()/100
	}
	var minmax []int64
	const window = count / (points / 2)
	for from := 0; from < count; from += window {
		some := values[from : from+window]
		low := int64(from + slices.Index(some, slices.Min(some)))
		high := int64(from + slices.Index(some, slices.Max(some)))
		minmax = append(minmax, min(low, high), max(low, high))
	}
	wave := func(time int) float64 { return values[time] }
	own := wrongPixels(count, wave, keptOf(t, count, table.Range{Last: count - 1}, points, wave))
	if rival := wrongPixels(count, wave, minmax); own > rival {
		t.Errorf("%d pixels are wrong, and %d with minmax", own, rival)
	}
}

func TestASparePointIsExchangedForABendBeyondItsNeighbours(t *testing.T) {
	const last, spare, peak = 100, 20, 80
	points := make([]candidate, last+1)
	isProtected := make([]bool, len(points))
	for i := range points {
		points[i].time = int64(i)
		isProtected[i] = i%10 == 0 && i != spare && i != peak
	}
	points[peak].value.Float = 1
	f := newFrame(Settings{Points: LeastPoints, Width: 1000, Height: 400}, table.Range{Last: last})
	p := pruner{maxSegmentLength: last}
	p.draw(f, points, isProtected)
	for i := range int32(last) {
		if !isProtected[i] && i != spare {
			p.remove(i)
		}
	}
	p.exchange(p.count, 0)
	if !p.vertices[spare].isRemoved || p.vertices[peak].isRemoved {
		t.Errorf("the spare point is %+v, and the peak %+v", p.vertices[spare], p.vertices[peak])
	}
}

func TestACancelledRunPrunesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	random := rand.New(rand.NewPCG(1, 0))
	input := algotest.NewInput(random, 300, 1)
	settings := Settings{Columns: []algo.Column{{}}, Points: LeastPoints, Width: 100, Height: 100, Threads: 1}
	results, err := input.Run(t, random, plenty, func(lane *algo.Lane) algo.Reducer {
		lane.Span = spanOf(input)
		lane.RowLogs = spill.NewStore(ctx, lane.Account.Budget, 1)
		return settings.Reducers()(lane)
	})
	if !errors.Is(err, context.Canceled) || len(results) > 0 {
		t.Errorf("got %d points and the error %v", len(results), err)
	}
}
