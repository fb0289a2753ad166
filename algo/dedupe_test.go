package algo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/number"
)

var comparedColumns = []algo.Compared{
	{Name: "paired", Numeric: true, Floats: 0},
	{Name: "digits", Numeric: true, Floats: -1},
	{Name: "word", Floats: -1},
}

// newDedupeInput changes each cell of a series now and then. In the paired column, small numbers are floats.
func newDedupeInput(random *rand.Rand) algotest.Input {
	input := algotest.NewInput(random, 1+random.IntN(600), 1)
	choices := [][][]byte{
		{nil, []byte("1"), []byte("2"), []byte("1e30"), []byte("10e29")},
		{nil, []byte("1"), []byte("1.0"), []byte("2"), []byte("3")},
		{nil, {}, []byte("1"), []byte("1.0"), []byte("more than a word")},
	}
	changesEvery := algotest.OneOf(random, 2, 30)
	latest := map[int32][3][]byte{}
	for i := range input {
		row := &input[i]
		cells := latest[row.Series]
		for c := range cells {
			if random.IntN(changesEvery) == 0 {
				cells[c] = algotest.OneOf(random, choices[c]...)
			}
		}
		latest[row.Series] = cells
		row.Texts = cells[:]
		row.Numbers[0] = number.Number{Float: math.NaN()}
		if len(cells[0]) == 1 {
			row.Numbers[0].Float = float64(cells[0][0] - '0')
		}
	}
	return input
}

func slowChanges(d algo.Dedupe, kept, row algotest.Row) []string {
	var names []string
	for c, column := range d.Columns {
		a, b := kept.Texts[c], row.Texts[c]
		isSame := (a == nil) == (b == nil) && string(a) == string(b)
		if column.Numeric && a != nil && b != nil {
			x, _ := strconv.ParseFloat(string(a), 64)
			y, _ := strconv.ParseFloat(string(b), 64)
			isSame = x == y || column.Tolerance != nil && math.Abs(x-y) <= 1
		}
		if !isSame {
			names = append(names, column.Name)
		}
	}
	return names
}

func slowDedupe(d algo.Dedupe, series algotest.Input) []algotest.Result {
	var results []algotest.Result
	var written int64
	write := func(row algotest.Row, changes []string) {
		result := algotest.Result{Position: row.Position}
		switch {
		case d.Emit == algo.EmitChanges && len(results) == 0:
			result.More = "|add|"
		case d.Emit == algo.EmitChanges:
			result.More = "|modify|" + strings.Join(changes, ";")
		case d.Emit == algo.EmitChangelog:
			if len(results) > 0 {
				results = append(results, algotest.Result{Position: written, More: "|remove"})
			}
			result.More = "|add"
		}
		results = append(results, result)
		written = row.Position
	}
	kept := 0
	for i, row := range series {
		changes := slowChanges(d, series[kept], row)
		waited := row.Time - series[kept].Time
		isDue := d.ComparesTime && waited > 0 || d.Heartbeat > 0 && waited >= d.Heartbeat
		if d.KeepEnds && changes != nil && kept < i-1 {
			write(series[i-1], nil)
		}
		if i == 0 || changes != nil || isDue {
			write(row, changes)
			kept = i
		}
	}
	if d.KeepEnds && kept < len(series)-1 {
		write(series[len(series)-1], nil)
	}
	return results
}

func TestDedupeMatchesComparingRowByRow(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 3))
		input := newDedupeInput(random)
		d := algo.Dedupe{Columns: comparedColumns, ComparesTime: seed%3 == 0}
		d.Emit = algotest.OneOf(random, algo.EmitRows, algo.EmitRows, algo.EmitChanges, algo.EmitChangelog)
		if !d.ComparesTime {
			d.Heartbeat = algotest.OneOf[int64](random, 0, 1, 12)
			d.KeepEnds = random.IntN(2) == 0
		}
		if seed%3 == 1 {
			d.Columns = slices.Clone(comparedColumns)
			d.Columns[1].Tolerance = algotest.OneOf(random, nil, []byte("1"))
			if seed%2 == 0 {
				d.Columns[0] = algo.Compared{Name: "unpaired", Numeric: true, Floats: -1, Tolerance: []byte("1")}
			}
		}
		var want []algotest.Result
		for _, series := range input.BySeries() {
			want = append(want, slowDedupe(d, series)...)
		}
		got, err := input.Run(t, random, plenty, d.NewReducer)
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
	}
}
