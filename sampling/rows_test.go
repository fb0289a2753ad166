package sampling

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// slowSample decides for each member of a group by itself.
func slowSample(rows Rows, seed uint64, members algotest.Input) []algotest.Result {
	size := int64(len(members))
	highest := rows.highestFractionChance()
	if rows.Random > 0 {
		highest = rows.highestRandomChance(seed, size)
	}
	var winners []int
	if rows.Weighted {
		winners = slowRace(seed, members, rows.Random)
	}
	var kept []algotest.Result
	for number, row := range members {
		isPicked := rows.picks(seed, int64(number), size, highest)
		switch {
		case rows.ByKey:
			isPicked = rows.keyChance(row.Texts[0]) <= highest
		case rows.Weighted:
			isPicked = slices.Contains(winners, number)
		}
		if isPicked != rows.Invert {
			kept = append(kept, algotest.Result{Position: row.Position})
		}
	}
	return kept
}

// slowRace sorts all members that have a weight, by the library's logarithm.
func slowRace(seed uint64, members algotest.Input, places int64) []int {
	var runners []int
	times := make([]float64, len(members))
	for i, row := range members {
		if weight := row.Numbers[0].Float; weight > 0 {
			runners = append(runners, i)
			times[i] = -math.Log1p(-uniform(chance(seed, int64(i)))) / weight
		}
	}
	slices.SortFunc(runners, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	return runners[:min(int(places), len(runners))]
}

func TestRowsMatchDecidingForEach(t *testing.T) {
	methods := []Method{
		{Random: 1}, {Random: 20}, {First: 9}, {Step: 7}, {Step: 1<<63 - 1},
		{Fraction: 0.2}, {Fraction: 0.5, ByKey: true}, {Last: 1}, {Last: 13}, {Last: 1<<63 - 1}, {Random: 5},
	}
	windows := algotest.Windows{Size: 100, Slide: 100}
	for seed := range uint64(660) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := algotest.NewInput(random, 1+random.IntN(800), 1)
		for i := range input {
			// Some rows return to an earlier window.
			input[i].Time -= algotest.OneOf[int64](random, 0, 0, 0, 450)
			input[i].Numbers[0] = number.Number{Float: algotest.OneOf(random, 0, number.Null(), 1e-9, 1, 2.5, 1e12)}
			input[i].Texts = [][]byte{{'a' + byte(random.IntN(9))}}
		}
		rows := Rows{Method: methods[seed%11], KeyColumns: 1}
		rows.Invert = seed%3 == 0
		rows.Weighted = rows.Random > 0 && random.IntN(2) == 0
		rows.Seed = int64(seed)
		if seed%2 == 0 {
			rows.Per = windows.Grid(t)
		} else {
			rows.Counted = rows.Size() > 0 && !rows.Weighted && seed%4 == 1
		}
		var want []algotest.Result
		for id, series := range input.BySeries() {
			key := algotest.Key(int32(id))
			if rows.Per == nil {
				want = append(want, slowSample(rows, rows.groupSeed(key, ""), series)...)
				continue
			}
			for _, window := range windows.Cut(series) {
				name := windowName(rows.Axis, window[0].Time-timestamp.FloorMod(window[0].Time, windows.Size))
				want = append(want, slowSample(rows, rows.groupSeed(key, name), window)...)
			}
		}
		got, err := input.Run(t, random, 1<<30, rows.NewReducer)
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
	}
}

func oneSeries(random *rand.Rand, rows int) algotest.Input {
	input := algotest.NewInput(random, rows, 0)
	for i := range input {
		input[i].Series = 0
	}
	return input
}

func TestFirstOfTheOnlyGroupEndsTheReading(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	got, err := oneSeries(random, 50).Run(t, random, 1<<30, Rows{Method: Method{First: 2}, MayStopEarly: true}.NewReducer)
	done, isDone := errors.AsType[*algo.DoneError](err)
	if !isDone || done.LastUsed != 1 || !slices.Equal(got, []algotest.Result{{Position: 0}, {Position: 1}}) {
		t.Fatalf("%v are kept, and the run ends with %v", got, err)
	}
}

func TestOnlyTheRowsThatAreHeldCountAgainstTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	input := oneSeries(random, 20000)
	if _, err := input.Run(t, random, 256<<10, Rows{Method: Method{Random: 1000}}.NewReducer); err != nil {
		t.Fatal(err)
	}
	_, err := input.Run(t, random, 256<<10, Rows{Method: Method{Random: 10000}}.NewReducer)
	if err == nil || !strings.Contains(err.Error(), "--memory") {
		t.Fatalf("a large sample ends with %v", err)
	}
}
