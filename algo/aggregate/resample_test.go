package aggregate

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tsthin/algo"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing"
)

var null = number.Null()

// valueKinds draw values of up to about a magnitude.
var valueKinds = map[string]struct {
	magnitude float64
	draw      func(random *rand.Rand) number.Number
}{
	"few integers": {magnitude: 3, draw: func(r *rand.Rand) number.Number { return number.FromInt(r.Int64N(7) - 3) }},
	"fractions":    {magnitude: 3, draw: func(r *rand.Rand) number.Number { return number.Number{Float: r.NormFloat64()} }},
	"rare fractions": {magnitude: 1e10, draw: func(r *rand.Rand) number.Number {
		return number.Number{Float: float64(r.Int64N(1e10)) + float64(r.IntN(20)/19)/3}
	}},
	"past 2^53": {magnitude: 1 << 60, draw: func(r *rand.Rand) number.Number { return number.FromInt(1<<60 + r.Int64N(999)) }},
}

// randomPoints has three series, which take turns of any length, with gaps and missing values.
func randomPoints(random *rand.Rand, draw func(*rand.Rand) number.Number) []point {
	var points []point
	var p point
	for range 200 {
		if random.IntN(12) == 0 {
			p.series = random.Int32N(3) * 300
		}
		p.time += 1 + random.Int64N(2) + random.Int64N(30)/29*40
		p.value = draw(random)
		if random.IntN(5) == 0 {
			p.value = number.Number{Float: []float64{null, math.NaN()}[random.IntN(2)]}
		}
		p.weight = []float64{null, 0, 1, 3, 0.1, 250}[random.IntN(6)]
		points = append(points, p)
	}
	return points
}

func sampleOf(points []point, window table.Window, timed bool) sample {
	s := sample{window: window, timed: timed}
	s.series = slices.DeleteFunc(slices.Clone(points), func(p point) bool { return p.series != window.Series })
	for _, p := range s.series[window.From:window.To] {
		if hasValue(p) {
			s.values = append(s.values, exactly(p.value))
		}
	}
	return s
}

var windowFlags = []windows{
	{size: "3s"}, {size: "60s"}, {size: "20s", slide: "7s"}, {size: "5s", slide: "9s"},
	{size: "1"}, {size: "17"}, {size: "10", slide: "4"}, {size: "3", slide: "5"},
	{size: "3s", closed: windowing.Right}, {size: "20s", slide: "7s", closed: windowing.Right},
	{size: "5s", slide: "9s", closed: windowing.Right},
}

func TestFunctionsAgreeWithTheirTwins(t *testing.T) {
	names := slices.Sorted(maps.Keys(twins))
	for kindName, kind := range valueKinds {
		for i, flags := range windowFlags {
			points := randomPoints(rand.New(rand.NewPCG(uint64(i), 2)), kind.draw)
			settings := flags.resample(t, names...)
			rows := resample(t, settings, points, 1000)
			if len(rows) < 5 {
				t.Fatalf("%v: only %d rows", flags, len(rows))
			}
			for _, row := range rows {
				s := sampleOf(points, row.window, settings.Grid.Traits().Timed)
				for slot, name := range names {
					if !twins[name].agrees(row.cells[slot], s, kind.magnitude*1e-14) {
						t.Fatalf("%s of %s in %+v: got %q, want %v", name, kindName, row.window, row.cells[slot], twins[name].of(s))
					}
				}
			}
		}
	}
}

func TestEveryFunctionHasATwin(t *testing.T) {
	for name, functions := range functionsByName {
		if _, has := twins[name]; !has && len(functions) == 1 {
			t.Errorf("%s has no twin", name)
		}
	}
}

func TestResultsDoNotDependOnRunsOrOnOtherFunctions(t *testing.T) {
	for kindName, kind := range valueKinds {
		for i, flags := range windowFlags {
			points := randomPoints(rand.New(rand.NewPCG(uint64(i), 3)), kind.draw)
			names := slices.Sorted(maps.Keys(twins))
			together := resample(t, flags.resample(t, names...), points, 1000)
			for slot, name := range names {
				want := slices.Clone(together)
				for row := range want {
					want[row].cells = want[row].cells[slot : slot+1]
				}
				for _, longestRun := range []int{1, 4, 12} {
					got := resample(t, flags.resample(t, name), points, longestRun)
					if !reflect.DeepEqual(got, want) {
						t.Fatalf("%s of %s in windows of %v differs with runs of up to %d", name, kindName, flags, longestRun)
					}
				}
			}
		}
	}
}

func TestTextsGiveWhatTheirNumbersGive(t *testing.T) {
	points := randomPoints(rand.New(rand.NewPCG(1, 4)), valueKinds["fractions"].draw)
	for _, flags := range windowFlags {
		settings := flags.resample(t, "first", "last", "count", "first", "last", "count")
		for i := range 3 {
			settings.Outputs[i].Column = algo.Column{IsText: true}
		}
		for _, row := range resample(t, settings, points, 3) {
			if !slices.Equal(row.cells[:3], row.cells[3:]) {
				t.Fatalf("%v: got %q", flags, row.cells)
			}
		}
	}
}

// oneSeries has a value every second.
func oneSeries(values ...float64) []point {
	var points []point
	for i, v := range values {
		points = append(points, point{time: int64(i), value: number.Number{Float: v}})
	}
	return points
}

// spell joins the cells of a row by commas, and the rows by spaces.
func spell(rows []emitted) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row.cells, ","))
	}
	return strings.Join(lines, " ")
}

func TestValuesAtTheEdges(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	for _, c := range []struct {
		function string
		values   []float64
		want     string
	}{
		{function: "sum", values: []float64{1 << 53, 1, 2}, want: "9007199254740995"},
		{function: "sum", values: []float64{1e16, 0.5, -1e16}, want: "0.5"},
		{function: "sum", values: []float64{1e308, 1e308, -1e308}, want: "1e+308"},
		{function: "mean", values: []float64{1e308, 1e308}, want: "1e+308"},
		{function: "mean", values: []float64{0.5, math.Inf(1)}, want: "Infinity"},
		{function: "twmean", values: []float64{1e308, 1e308, 0}, want: "1e+308"},
		{function: "stddev", values: []float64{-1e300, 0, 1e300}, want: "1e+300"},
		{function: "stddev", values: []float64{-1e-300, 0, 1e-300}, want: "1e-300"},
		{function: "max", values: []float64{1 << 63}, want: "9223372036854775808"},
		{function: "min", values: []float64{1, minusZero, 0, 0, 0, 0, 0, 0, 0, 0}, want: "-0"},
		{function: "median", values: []float64{minusZero}, want: "0"},
		{function: "rms", values: []float64{1e200, -1e200}, want: "1e+200"},
		{function: "rms", values: []float64{1e-200, -1e-200}, want: "1e-200"},
		{function: "increase", values: []float64{7}, want: "0"},
		{function: "increase", values: []float64{0, 1 << 53, 1, 2}, want: "9007199254740994"},
		{function: "increase", values: []float64{1, 1 << 53, 1, 2}, want: "9007199254740993"},
		{function: "increase", values: []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8}, want: "0.8"},
		{function: "increase", values: []float64{1, math.Inf(1), 2}, want: "Infinity"},
		{function: "rate", values: []float64{null, 7}, want: ""},
		{function: "rate", values: []float64{0, 1e308, 0, 1e308, 1e308}, want: "5e+307"},
		{function: "angle", values: []float64{350, 10}, want: "0"},
		{function: "angle", values: []float64{359.9, 0.1}, want: "0"},
		{function: "angle", values: []float64{360, -720}, want: "0"},
		{function: "angle", values: []float64{-0.1}, want: "359.9"},
		{function: "angle", values: []float64{340, 30}, want: "5"},
		{function: "angle", values: []float64{0.1, 180.1}, want: ""},
		{function: "angle", values: []float64{0, 120, 240}, want: ""},
		{function: "angle", values: []float64{0, math.Inf(1)}, want: "NaN"},
		{function: "ohlc", values: []float64{null, 2, 9, 1, 3, null}, want: "2,9,1,3"},
	} {
		for _, longestRun := range []int{1, 1000} {
			got := spell(resample(t, newResample(t, "99s", "", c.function), oneSeries(c.values...), longestRun))
			if got != c.want {
				t.Errorf("%s of %v: got %s, want %s", c.function, c.values, got, c.want)
			}
		}
	}
}

func TestWeightsAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		values, weights []float64
		want            string
	}{
		{values: []float64{0.1}, weights: []float64{3}, want: "0.1"},
		{values: []float64{1, 2}, weights: []float64{1, -1}, want: ""},
		{values: []float64{1, null}, weights: []float64{null, 1}, want: ""},
		{values: []float64{math.Inf(1), 2}, weights: []float64{0, 1}, want: "2"},
		{values: []float64{math.Inf(1), 2}, weights: []float64{1, 1}, want: "Infinity"},
		{values: []float64{1e200, 1}, weights: []float64{0x1p700, 1}, want: "1e+200"},
		{values: []float64{1e-200}, weights: []float64{0x1p-700}, want: "1e-200"},
		{values: []float64{0, 3}, weights: []float64{0x1p1023, 0x1p1023}, want: "1.5"},
	} {
		points := oneSeries(c.values...)
		for i := range points {
			points[i].weight = c.weights[i]
		}
		if got := spell(resample(t, newResample(t, "99s", "", "wmean"), points, 9)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestIncreaseOfIntegersIsExact(t *testing.T) {
	exact := twin{of: slowIncrease, isExact: true}
	for i, flags := range windowFlags {
		counter := uint64(1 << 63)
		points := randomPoints(rand.New(rand.NewPCG(uint64(i), 5)), func(r *rand.Rand) number.Number {
			counter += r.Uint64N(1 << 54)
			return number.FromUint(counter)
		})
		for _, row := range resample(t, flags.resample(t, "increase"), points, 20) {
			if s := sampleOf(points, row.window, false); !exact.agrees(row.cells[0], s, 0) {
				t.Fatalf("%+v: got %q, want %v", row.window, row.cells[0], exact.of(s))
			}
		}
	}
}

func TestFill(t *testing.T) {
	// The second window has a row but no value, and the third and fourth have no row.
	points := slices.Delete(oneSeries(2, null, 0, 0, 10, null), 2, 4)
	for _, c := range []struct {
		function string
		method   FillMethod
		limit    int64
		want     string
	}{
		{function: "mean", method: FillNull, limit: -1, want: "2    10 "},
		{function: "mean", method: FillPrevious, limit: -1, want: "2 2 2 2 10 10"},
		{function: "mean", method: FillLinear, limit: -1, want: "2 4 6 8 10 "},
		{function: "mean", method: FillPrevious, limit: 3, want: "2 2 2 2 10 10"},
		{function: "mean", method: FillPrevious, limit: 2, want: "2    10 10"},
		{function: "mean", method: FillPrevious, limit: 1, want: "2  10 10"},
		{function: "count", method: FillNull, limit: -1, want: "1 0 0 0 1 0"},
		{function: "sum", method: FillLinear, limit: -1, want: "2 0 0 0 10 0"},
		{function: "increase", method: FillNull, limit: -1, want: "0    8 "},
		{function: "increase", method: FillLinear, limit: -1, want: "0 0 0 0 8 0"},
		{function: "rate", method: FillPrevious, limit: -1, want: " 0 0 0 2 0"},
		{function: "twmean", method: FillLinear, limit: -1, want: "2 2 2 2 10 10"},
	} {
		settings := newResample(t, "1s", "", c.function)
		settings.Fill.Method = c.method
		settings.Fill.Limit = c.limit
		if got := spell(resample(t, settings, points, 1)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhatGrowsIsChargedToTheBudget(t *testing.T) {
	const memory = 128 << 10
	ones := slices.Repeat([]float64{1}, 20_000)
	thenNulls := append([]float64{1}, slices.Repeat([]float64{null}, 20_000)...)
	for _, c := range []struct {
		settings Resample
		values   []float64
		want     string // in the message, if it must fail
	}{
		{settings: newResample(t, "1d", "", "p95"), values: ones, want: "one window's p95"},
		{settings: newResample(t, "900", "1", "stddev"), values: ones, want: "--slide"},
		{settings: newResample(t, "1s", "", "twmean"), values: thenNulls, want: "wait for a column's next value"},
		{settings: newResample(t, "1s", "", "twmean", "median"), values: ones},
		{settings: newResample(t, "10", "1", "twmean", "median"), values: ones},
	} {
		r := c.settings.NewReducer(newLane(new(recorder), memory))
		err := r.Feed(rowsOf(oneSeries(c.values...)), []table.Run{{To: int32(len(c.values))}})
		if c.want == "" && err != nil {
			t.Error(err)
		}
		if c.want != "" && (fault.KindOf(err) != fault.KindData || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %v, want a refusal with %q", err, c.want)
		}
	}
}

func TestFindFunctions(t *testing.T) {
	counts := map[string]int{"Mean": 1, "ohlc": 4, "P99.9": 1, "p100": 1, "p100.1": 0, "p": 0, "p1e1": 0, "p-1": 0, "50": 0}
	for name, want := range counts {
		if got := len(FindFunctions(name)); got != want {
			t.Errorf("%q: got %d functions, want %d", name, got, want)
		}
	}
}
