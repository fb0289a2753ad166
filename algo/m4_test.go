package algo_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
)

const plenty = 1 << 30

// pointColumns are those of newPointInput.
var pointColumns = []algo.Column{{Index: 1}, {Index: 0}, {Index: 0, IsText: true}}

func newPointInput(random *rand.Rand) algotest.Input {
	input := algotest.NewInput(random, 1+random.IntN(1200), 2)
	for i := range input {
		input[i].Texts = [][]byte{algotest.OneOf(random, nil, []byte{}, []byte("a"), []byte("ab"), []byte("b"))}
	}
	return input
}

func pointsOf(rows algotest.Input, column algo.Column) algotest.Input {
	if !column.IsText {
		return rows.Points(column.Index)
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row algotest.Row) bool { return row.Texts[column.Index] == nil })
}

// slowCorners returns the positions that M4 keeps of some points.
func slowCorners(points algotest.Input, column algo.Column, ends bool) []int64 {
	if len(points) == 0 {
		return nil
	}
	ranked := slices.DeleteFunc(slices.Clone(points), func(row algotest.Row) bool {
		return !column.IsText && math.IsNaN(row.Numbers[column.Index].Float)
	})
	compare := func(a, b algotest.Row) int {
		if column.IsText {
			return bytes.Compare(a.Texts[column.Index], b.Texts[column.Index])
		}
		return a.Numbers[column.Index].Compare(b.Numbers[column.Index])
	}
	var kept []int64
	if len(ranked) > 0 {
		kept = append(kept, slices.MinFunc(ranked, compare).Position, slices.MaxFunc(ranked, compare).Position)
	}
	if ends || len(ranked) == 0 {
		kept = append(kept, points[0].Position)
	}
	if ends {
		kept = append(kept, points[len(points)-1].Position)
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func TestM4MatchesSearchingEachWindow(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := newPointInput(random)
		windows := algotest.NewWindows(random)
		m4 := algo.M4{Columns: pointColumns, Grid: windows.Grid(t), Ends: seed%2 == 0}
		var want []algotest.Result
		for _, series := range input.BySeries() {
			for _, window := range windows.Cut(series) {
				for i, column := range pointColumns {
					for _, position := range slowCorners(pointsOf(window, column), column, m4.Ends) {
						want = append(want, algotest.Result{Position: position, Column: i})
					}
				}
			}
		}
		got, err := input.Run(t, random, plenty, m4.NewReducer)
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
	}
}

// The open windows alone would fit this budget.
func TestM4ChargesItsPanes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	input := algotest.NewInput(random, 3000, 8)
	m4 := algo.M4{Grid: algotest.Windows{Size: 1000, Slide: 1}.Grid(t), Ends: true}
	for column := range 8 {
		m4.Columns = append(m4.Columns, algo.Column{Index: column})
	}
	for i := range input {
		input[i].Series = 0
	}
	if _, err := input.Run(t, random, 400<<10, m4.NewReducer); err == nil || !strings.Contains(err.Error(), "--memory") {
		t.Fatalf("the run ends with %v", err)
	}
}

func TestGapsMatchComparingNeighbours(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		input := newPointInput(random)
		gaps := algo.Gaps{Columns: pointColumns, Step: algotest.OneOf[int64](random, 1, 3, 50)}
		var want []algotest.Result
		for _, series := range input.BySeries() {
			for i, column := range pointColumns {
				for _, position := range slowGaps(series, pointsOf(series, column), gaps.Step) {
					want = append(want, algotest.Result{Position: position, Column: i})
				}
			}
		}
		got, err := input.Run(t, random, plenty, gaps.NewReducer)
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
	}
}

func slowGaps(series, points algotest.Input, step int64) []int64 {
	var kept []int64
	for i := 1; i < len(points); i++ {
		before, after := points[i-1], points[i]
		if after.Time-before.Time <= step {
			continue
		}
		kept = append(kept, before.Position, after.Position)
		next := series[slices.IndexFunc(series, func(row algotest.Row) bool { return row.Position > before.Position })]
		if next.Position < after.Position {
			kept = append(kept, next.Position)
		}
	}
	return kept
}
