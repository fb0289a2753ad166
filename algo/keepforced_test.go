package algo_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/condition"
	"tsthin/internal/table"
)

// newForcing takes some of the conditions and columns that slowForced knows.
func newForcing(t *testing.T, tests, watches bool) algo.Forcing {
	var forcing algo.Forcing
	if watches {
		forcing.Watched = []algo.Watched{{Index: 1, Numeric: true}, {Index: 2}}
	}
	if !tests {
		return forcing
	}
	schema := &table.Schema{Columns: []table.Column{{Name: "n", Kind: table.NumberColumn}, {Name: "word", Kind: table.TextColumn}}}
	conditions, err := condition.ParseAll("--keep", []string{"n>1", "word~^more"})
	if err != nil {
		t.Fatal(err)
	}
	for i, cells := range []algo.Column{{Index: 0}, {Index: 2, IsText: true}} {
		test, err := conditions[i].Bind(schema)
		if err != nil {
			t.Fatal(err)
		}
		forcing.Tests = append(forcing.Tests, algo.Tested{Test: test, Cells: cells})
	}
	return forcing
}

func slowForced(series algotest.Input, tests, watches bool, kept map[int64]bool) {
	for i, row := range series {
		if tests && (row.Numbers[0].Float > 1 || string(row.Texts[2]) == "more than a word") {
			kept[row.Position] = true
		}
		if !watches || i == 0 {
			continue
		}
		changes := slowChanges(algo.Dedupe{Columns: comparedColumns}, series[i-1], row)
		if slices.Contains(changes, "digits") || slices.Contains(changes, "word") {
			kept[series[i-1].Position] = true
			kept[row.Position] = true
		}
	}
}

func TestForcedRowsAgainstSlowTwin(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		input := newDedupeInput(random)
		tests := seed%3 != 0
		watches := seed%3 != 1
		forcing := newForcing(t, tests, watches)
		inner := algo.Dedupe{Columns: comparedColumns[:1], Emit: algo.EmitRows, KeepEnds: seed%2 == 0}
		got, err := input.Run(t, random, 1<<30, func(lane *algo.Lane) algo.Reducer {
			return forcing.Wrap(lane, inner.NewReducer, !inner.KeepEnds)
		})
		if err != nil {
			t.Fatal(err)
		}
		if inner.KeepEnds {
			got = slices.Compact(algotest.Sorted(got))
		}
		kept := map[int64]bool{}
		for _, series := range input.BySeries() {
			slowForced(series, tests, watches, kept)
			for _, result := range slowDedupe(inner, series) {
				kept[result.Position] = true
			}
		}
		var want []algotest.Result
		for position := range maps.Keys(kept) {
			want = append(want, algotest.Result{Position: position})
		}
		algotest.Expect(t, seed, got, want)
	}
}
