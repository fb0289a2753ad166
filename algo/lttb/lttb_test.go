package lttb

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/number"
)

// twin is LTTB on one column of one series, straight from its definition and in exact arithmetic.
type twin struct {
	column int
	picks  []algotest.Result
}

func (w *twin) keep(rows ...algotest.Row) {
	for _, row := range rows {
		w.picks = append(w.picks, algotest.Result{Position: row.Position, Column: w.column})
	}
}

func (w *twin) finite(points algotest.Input) algotest.Input {
	return slices.DeleteFunc(slices.Clone(points), func(row algotest.Row) bool {
		return !number.IsFinite(row.Numbers[w.column].Float)
	})
}

// exact has enough bits for any sum and product of the tests' values.
func exact() *big.Float { return new(big.Float).SetPrec(2400) }

// from returns how far a row's time and value lie from those of a.
func (w *twin) from(a, row algotest.Row) (time, value *big.Float) {
	own, other := row.Numbers[w.column], a.Numbers[w.column]
	value = exact().Sub(big.NewFloat(own.Float), big.NewFloat(other.Float))
	value.Add(value, big.NewFloat(float64(own.Residual)-float64(other.Residual)))
	return exact().SetInt64(row.Time - a.Time), value
}

func (w *twin) largest(a algotest.Row, bucket, ahead algotest.Input) algotest.Row {
	times, values := exact(), exact()
	for _, row := range ahead {
		time, value := w.from(a, row)
		times.Add(times, time)
		values.Add(values, value)
	}
	best := big.NewFloat(-1)
	var winner algotest.Row
	for _, row := range bucket {
		time, value := w.from(a, row)
		area := exact().Sub(value.Mul(value, times), time.Mul(time, values))
		if area.Abs(area).Cmp(best) > 0 {
			best = area
			winner = row
		}
	}
	return winner
}

// pickEach picks from each bucket. points are all of the column's, in a bucket or not.
func (w *twin) pickEach(points algotest.Input, buckets []algotest.Input) {
	var finiteBuckets []algotest.Input
	for _, bucket := range buckets {
		if finite := w.finite(bucket); len(finite) > 0 {
			finiteBuckets = append(finiteBuckets, finite)
		} else if len(bucket) > 0 {
			w.keep(bucket[0])
		}
	}
	if len(finiteBuckets) == 0 {
		return
	}
	all := w.finite(points)
	aheads := append(slices.Clone(finiteBuckets[1:]), all[len(all)-1:])
	anchor := all[0]
	for i, bucket := range finiteBuckets {
		anchor = w.largest(anchor, bucket, aheads[i])
		w.keep(anchor)
	}
}

func (w *twin) counted(series algotest.Input, target int) {
	points := series.Points(w.column)
	if len(points) <= target {
		w.keep(points...)
		return
	}
	start := func(bucket int) int { return bucket*(len(points)-2)/(target-2) + 1 }
	var buckets []algotest.Input
	for i := range target - 2 {
		buckets = append(buckets, points[start(i):start(i+1)])
	}
	w.keep(points[0], points[len(points)-1])
	w.pickEach(points, buckets)
}

func (w *twin) windowed(windows []algotest.Input, endpoints bool) {
	var buckets []algotest.Input
	for _, window := range windows {
		buckets = append(buckets, window.Points(w.column))
	}
	points := slices.Concat(buckets...)
	slices.SortFunc(points, func(a, b algotest.Row) int { return int(a.Position - b.Position) })
	if endpoints && len(points) > 0 {
		first, last := points[0], points[len(points)-1]
		w.keep(first)
		if last.Position != first.Position {
			w.keep(last)
		}
		for i := range buckets {
			buckets[i] = slices.DeleteFunc(buckets[i], func(row algotest.Row) bool {
				return row.Position == first.Position || row.Position == last.Position
			})
		}
	}
	w.pickEach(points, buckets)
}

// compare runs LTTB under budgets that keep the rows on loan, in copies and on disk.
func compare(t *testing.T, seed uint64, random *rand.Rand, settings Settings, slow func(*twin, algotest.Input)) {
	input := algotest.NewInput(random, 1+random.IntN(algotest.OneOf(random, 30, 3000)), 2)
	settings.Columns = []algo.Column{{Index: 0}, {Index: 1}}
	var want []algotest.Result
	for _, series := range input.BySeries() {
		for column := range settings.Columns {
			w := twin{column: column}
			slow(&w, series)
			want = append(want, w.picks...)
		}
	}
	for _, memory := range []int64{1 << 30, 300 << 10, 100 << 10} {
		settings.ByWindow = random.IntN(2) == 0
		settings.Live = random.IntN(3) == 0
		got, err := input.Run(t, random, memory, settings.NewReducer)
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
	}
}

func TestCountedMatchesTheDefinition(t *testing.T) {
	for seed := range uint64(70) {
		random := rand.New(rand.NewPCG(seed, 1))
		target := algotest.OneOf(random, 3, 5, 8, 200)
		compare(t, seed, random, Settings{Target: int64(target)}, func(w *twin, series algotest.Input) {
			w.counted(series, target)
		})
	}
}

func TestWindowedMatchesTheDefinition(t *testing.T) {
	for seed := range uint64(70) {
		random := rand.New(rand.NewPCG(seed, 2))
		windows := algotest.NewWindows(random)
		settings := Settings{Grid: windows.Grid(t), Endpoints: seed%2 == 0}
		compare(t, seed, random, settings, func(w *twin, series algotest.Input) {
			w.windowed(windows.Cut(series), settings.Endpoints)
		})
	}
}
