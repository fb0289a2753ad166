package simplify_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/algo/measure"
	"tsthin/algo/simplify"
	"tsthin/internal/number"
)

// job is the flags of a run.
type job struct {
	bounds         []measure.Bound
	gap, heartbeat uint64
	watches        bool // the rows' only text
}

func plainJob(bounds ...float64) job {
	j := job{gap: simplify.Never, heartbeat: simplify.Never}
	for _, bound := range bounds {
		j.bounds = append(j.bounds, measure.Bound{Amount: number.Number{Float: bound}})
	}
	return j
}

// run returns the positions of the kept rows, in order.
func (j job) run(t *testing.T, random *rand.Rand, input algotest.Input) []int64 {
	const memory = 1 << 30
	settings := simplify.Settings{Gap: j.gap, Heartbeat: j.heartbeat}
	for index := range j.bounds {
		settings.Columns = append(settings.Columns, algo.Column{Index: index})
	}
	if j.watches {
		settings.Forcing.Watched = []algo.Watched{{}}
	}
	settings.Bounds = simplify.NewBounds(settings.Columns, j.bounds)
	if _, err := input.Run(t, random, memory, settings.Bounds.NewSurvey); err != nil {
		t.Fatal(err)
	}
	results, err := input.Run(t, random, memory, func(lane *algo.Lane) algo.Reducer {
		if j.gap == simplify.Never {
			return settings.NewReducer(lane)
		}
		return algo.Both{settings.NewReducer(lane), algo.Gaps{Columns: settings.Columns, Step: int64(j.gap)}.NewReducer(lane)}
	})
	if err != nil {
		t.Fatal(err)
	}
	var kept []int64
	for _, result := range algotest.Sorted(results) {
		kept = append(kept, result.Position)
	}
	return slices.Compact(kept)
}

func exact(n number.Number) *big.Rat {
	float := new(big.Rat).SetFloat64(n.Float)
	return float.Add(float, big.NewRat(int64(n.Residual), 1))
}

func ticks(from, to algotest.Row) uint64 { return uint64(to.Time - from.Time) }

// holds reports whether the line between the first and the last of some points passes within a limit of the others.
func holds(points algotest.Input, column int, limit *big.Rat) bool {
	first, last := points[0], points[len(points)-1]
	start := exact(first.Numbers[column])
	rise := new(big.Rat).Sub(exact(last.Numbers[column]), start)
	for _, p := range points[1 : len(points)-1] {
		off := new(big.Rat).SetFrac(new(big.Int).SetUint64(ticks(first, p)), new(big.Int).SetUint64(ticks(first, last)))
		off.Mul(off, rise)
		off.Add(off, start)
		off.Sub(off, exact(p.Numbers[column]))
		if off.Abs(off).Cmp(limit) > 0 {
			return false
		}
	}
	return true
}

// hostileInput adds ragged nulls, long steps and a text that changes now and then.
func hostileInput(random *rand.Rand, columns int) algotest.Input {
	input := algotest.NewInput(random, 1+random.IntN(500), columns)
	nullShare := algotest.OneOf(random, 0, 0, 0.03, 0.5)
	takesTurns := random.IntN(4) == 0
	spansAllTime := random.IntN(6) == 0
	origin := input[0].Time
	tick := math.MaxUint64 / uint64(input[len(input)-1].Time-origin+1)
	state := 0
	for i := range input {
		row := &input[i]
		for c := range row.Numbers {
			if random.Float64() < nullShare || takesTurns && i%150 < 100 && i%columns != c {
				row.Numbers[c] = number.Number{Float: number.Null()}
			}
		}
		if spansAllTime {
			row.Time = math.MinInt64 + int64(uint64(row.Time-origin)*tick)
		}
		state += random.IntN(60) / 59
		row.Texts = [][]byte{[]byte(strconv.Itoa(state))}
	}
	return input
}

func hostileJob(random *rand.Rand, columns int) job {
	j := job{
		gap:       algotest.OneOf[uint64](random, simplify.Never, simplify.Never, 5, 40),
		heartbeat: algotest.OneOf[uint64](random, simplify.Never, simplify.Never, 7, 60),
		watches:   random.IntN(3) == 0,
	}
	for range columns {
		amount := algotest.OneOf(random, 0, 5e-324, 0.1, 0.5, 1, 1, 3, 30, 400, 1e308)
		j.bounds = append(j.bounds, measure.Bound{Amount: number.Number{Float: amount}, IsPercentage: random.IntN(4) == 0})
	}
	return j
}

// verdict checks the promises about one series.
type verdict struct {
	job
	t    *testing.T
	seed uint64
	kept []int64
}

func (v verdict) isKept(row algotest.Row) bool {
	_, found := slices.BinarySearch(v.kept, row.Position)
	return found
}

func (v verdict) expectKept(why string, rows ...algotest.Row) {
	for _, row := range rows {
		if !v.isKept(row) {
			v.t.Fatalf("seed %d: row %d is dropped, though it is %s", v.seed, row.Position, why)
		}
	}
}

// eachSegment visits the rows from each kept one up to and including the next, if there are any between.
func (v verdict) eachSegment(rows algotest.Input, visit func(algotest.Input)) {
	from := -1
	for i, row := range rows {
		if !v.isKept(row) {
			continue
		}
		if from >= 0 && i > from+1 {
			if ticks(rows[from], row) > v.heartbeat {
				v.t.Fatalf("seed %d: no heartbeat before row %d", v.seed, row.Position)
			}
			visit(rows[from : i+1])
		}
		from = i
	}
}

func (v verdict) checkRows(rows algotest.Input) {
	for i := 1; i < len(rows); i++ {
		if rows[i].Time == rows[i-1].Time || v.watches && !slices.Equal(rows[i].Texts[0], rows[i-1].Texts[0]) {
			v.expectKept("forced", rows[i-1], rows[i])
		}
	}
	v.eachSegment(rows, func(algotest.Input) {})
}

func (v verdict) checkColumn(cells algotest.Input, column int) {
	isFinite := func(row algotest.Row) bool { return number.IsFinite(row.Numbers[column].Float) }
	var points algotest.Input
	var values []number.Number
	for i, cell := range cells {
		if i == 0 || i == len(cells)-1 {
			v.expectKept("an end", cell)
		}
		if i > 0 && isFinite(cell) != isFinite(cells[i-1]) {
			v.expectKept("at the end of a run", cells[i-1], cell)
		}
		if isFinite(cell) {
			points = append(points, cell)
			values = append(values, cell.Numbers[column])
		}
	}
	if len(points) == 0 {
		return
	}
	limit := v.bounds[column].Limit(slices.MinFunc(values, number.Number.Compare), slices.MaxFunc(values, number.Number.Compare))
	v.eachSegment(points, func(segment algotest.Input) {
		if !holds(segment, column, limit) {
			v.t.Fatalf("seed %d: column %d breaks its bound after row %d", v.seed, column, segment[0].Position)
		}
	})
}

// check runs a job twice, in different batches.
func (j job) check(t *testing.T, seed uint64, random *rand.Rand, input algotest.Input) {
	v := verdict{job: j, t: t, seed: seed, kept: j.run(t, random, input)}
	for _, rows := range input.BySeries() {
		v.checkRows(rows)
		for column := range j.bounds {
			v.checkColumn(rows.Points(column), column)
		}
	}
	if again := j.run(t, random, input); !slices.Equal(again, v.kept) {
		t.Fatalf("seed %d: other batches give other rows:\n%v\n%v", seed, v.kept, again)
	}
}

func TestTheBoundHoldsOnHostileInput(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		columns := algotest.OneOf(random, 1, 2, 2, 3, 5)
		hostileJob(random, columns).check(t, seed, random, hostileInput(random, columns))
	}
}

// The values swing by the whole bound, so a vertex that a beam has not reckoned with nearly always breaks it.
func TestTheBoundHoldsWithTheVerticesOfOtherColumns(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 5))
		columns := 2 + random.IntN(3)
		nullShares := make([]float64, columns)
		nanShares := make([]float64, columns)
		input := seriesOf(400, columns, func(_, column int) float64 {
			if random.IntN(40) == 0 {
				nullShares[column] = algotest.OneOf(random, 0, 0, 0.1, 0.6, 1)
				nanShares[column] = algotest.OneOf(random, 0, 0, 0, 1.0)
			}
			switch {
			case random.Float64() < nullShares[column]:
				return number.Null()
			case random.Float64() < nanShares[column]:
				return math.NaN()
			}
			return float64(random.IntN(3) - 1)
		})
		j := plainJob(slices.Repeat([]float64{1}, columns)...)
		j.gap = algotest.OneOf[uint64](random, simplify.Never, 3)
		j.heartbeat = algotest.OneOf[uint64](random, simplify.Never, 20)
		j.check(t, seed, random, input)
	}
}

// Any heartbeat keeps rows from being skimmed, and this one is too long to have another effect.
func TestSkimmingChangesNoRow(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 6))
		input := algotest.NewInput(random, 1+random.IntN(3000), 1)
		j := hostileJob(random, 1)
		j.watches = false
		j.heartbeat = simplify.Never
		skimmed := j.run(t, random, input)
		j.heartbeat = simplify.Never - 1
		if want := j.run(t, random, input); !slices.Equal(skimmed, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, skimmed, want)
		}
	}
}

// seriesOf returns one series with a row for each tick.
func seriesOf(rows, columns int, value func(row, column int) float64) algotest.Input {
	input := make(algotest.Input, rows)
	for i := range input {
		input[i] = algotest.Row{Position: int64(i), Time: int64(i)}
		for c := range columns {
			input[i].Numbers = append(input[i].Numbers, number.Number{Float: value(i, c)})
		}
	}
	return input
}

// fewestRows is the shortest path over all segments that hold the bound.
func fewestRows(points algotest.Input, bound float64) int {
	limit := new(big.Rat).SetFloat64(bound)
	fewest := []int{1}
	for to := 1; to < len(points); to++ {
		best := fewest[to-1] + 1
		for from := range to {
			if fewest[from]+1 < best && holds(points[from:to+1], 0, limit) {
				best = fewest[from] + 1
			}
		}
		fewest = append(fewest, best)
	}
	return fewest[len(points)-1]
}

// Whole steps put many points at exactly the bound, and tenths put them within rounding of it.
func TestCloseToTheFewestRows(t *testing.T) {
	var allKept, allFewest int
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		stepsPerUnit := algotest.OneOf(random, 1.0, 10)
		bound := algotest.OneOf(random, 0, 0.5, 1, 2) / stepsPerUnit
		level := 0
		input := seriesOf(algotest.OneOf(random, 8, 8, 8, 60), 1, func(int, int) float64 {
			level += random.IntN(5) - 2
			return float64(level) / stepsPerUnit
		})
		kept := len(plainJob(bound).run(t, random, input))
		fewest := fewestRows(input, bound)
		// The beam gives up no chain on so short a series.
		if kept < fewest || kept > fewest && (len(input) <= 8 || bound == 0) {
			t.Fatalf("seed %d: %d rows are kept, and the fewest are %d", seed, kept, fewest)
		}
		allKept += kept
		allFewest += fewest
	}
	if float64(allKept) > 1.01*float64(allFewest) {
		t.Errorf("%d rows are kept, and the fewest are %d", allKept, allFewest)
	}
}

func TestStraightLinesShrinkWhateverTheNulls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for name, c := range map[string]struct {
		isNull func(row, column int) bool
		most   int
	}{
		"none":             {isNull: func(int, int) bool { return false }, most: 2},
		"two instruments":  {isNull: func(row, column int) bool { return row%2 != column%2 }, most: 4},
		"a slow column":    {isNull: func(row, column int) bool { return column == 0 && row%10 != 0 }, most: 3},
		"a column ends":    {isNull: func(row, column int) bool { return column == 0 && row > 100 }, most: 3},
		"a column starts":  {isNull: func(row, column int) bool { return column == 0 && row < 100 }, most: 3},
		"turns that cross": {isNull: func(row, column int) bool { return row%500 != 0 && row%2 != column%2 }, most: 50},
		"scattered":        {isNull: func(int, int) bool { return random.IntN(2) == 0 }, most: 70},
	} {
		input := seriesOf(3000, 10, func(row, column int) float64 {
			if c.isNull(row, column) {
				return number.Null()
			}
			return float64(row * column)
		})
		if kept := plainJob(make([]float64, 10)...).run(t, random, input); len(kept) > c.most {
			t.Errorf("%s: %d rows are kept", name, len(kept))
		}
	}
}

func TestTooManyColumnsForTheBudget(t *testing.T) {
	j := plainJob(make([]float64, 2000)...)
	settings := simplify.Settings{Gap: j.gap, Heartbeat: j.heartbeat}
	for index := range j.bounds {
		settings.Columns = append(settings.Columns, algo.Column{Index: index})
	}
	settings.Bounds = simplify.NewBounds(settings.Columns, j.bounds)
	input := seriesOf(3, len(j.bounds), func(int, int) float64 { return 1 })
	if _, err := input.Run(t, rand.New(rand.NewPCG(1, 4)), 1<<20, settings.NewReducer); err == nil {
		t.Error("the budget is not charged")
	}
}
