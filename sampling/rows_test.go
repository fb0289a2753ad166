package sampling

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/timestamp"
)

// slowSample decides for each member of a group by itself.
func slowSample(method Method, seed uint64, members algotest.Input) []algotest.Result {
	highest := method.highestChance()
	if method.Random > 0 {
		highest = method.cutoff(seed, int64(len(members)))
	}
	var kept []algotest.Result
	for number, row := range members {
		isKept := method.keeps(seed, int64(number), highest)
		if method.ByKey {
			isKept = method.keyChance(row.Texts[0]) <= highest
		}
		if isKept {
			kept = append(kept, algotest.Result{Position: row.Position})
		}
	}
	return kept
}

func TestRowsMatchDecidingForEach(t *testing.T) {
	methods := []Method{
		{Random: 1}, {Random: 20}, {First: 9}, {Step: 7}, {Step: 1<<63 - 1},
		{Fraction: 0.2}, {Fraction: 0.5, ByKey: true},
	}
	windows := algotest.Windows{Size: 100, Slide: 100}
	for seed := range uint64(280) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := algotest.NewInput(random, 1+random.IntN(800), 0)
		for i := range input {
			// Some rows return to an earlier window.
			input[i].Time -= algotest.OneOf[int64](random, 0, 0, 0, 450)
			input[i].Texts = [][]byte{{'a' + byte(random.IntN(9))}}
		}
		rows := Rows{Method: methods[seed%7]}
		rows.Seed = int64(seed)
		if seed%2 == 0 {
			rows.Per = windows.Grid(t)
		} else {
			rows.Counted = rows.Random > 0 && seed%4 == 1
		}
		var want []algotest.Result
		for id, series := range input.BySeries() {
			key := input.Key(int32(id))
			if rows.Per == nil {
				want = append(want, slowSample(rows.Method, rows.groupSeed(key, ""), series)...)
				continue
			}
			for _, window := range windows.Cut(series) {
				name := windowName(rows.Axis, window[0].Time-timestamp.FloorMod(window[0].Time, windows.Size))
				want = append(want, slowSample(rows.Method, rows.groupSeed(key, name), window)...)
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
	got, err := oneSeries(random, 50).Run(t, random, 1<<30, Rows{Method: Method{First: 2}, Only: true}.NewReducer)
	if !errors.Is(err, algo.ErrDone) || !slices.Equal(got, []algotest.Result{{Position: 0}, {Position: 1}}) {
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
