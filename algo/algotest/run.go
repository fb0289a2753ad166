package algotest

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Result is a row that a reducer has kept or picked.
type Result struct {
	Position int64
	Column   int    // of a pick
	More     string // the cells after a kept row, each after a bar
}

// Sorted puts results in the order of their positions and columns, and leaves ties as they are.
func Sorted(results []Result) []Result {
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Column, b.Column))
	})
	return results
}

// Expect fails the test unless two lists have the same results, in any order.
func Expect(t *testing.T, seed uint64, got, want []Result) {
	t.Helper()
	if !slices.Equal(Sorted(got), Sorted(want)) {
		t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
	}
}

// recorder is a reducer's Output and Selection. It checks that each row is whole, and comes no later than promised.
type recorder struct {
	t         *testing.T
	input     Input
	pool      *table.RowPool
	watermark int64
	results   []Result
}

func (r *recorder) add(position int64, row *table.Row, result Result) {
	isWhole := string(row.Record) == Record(row.Position) && row.Place == PlaceOf(row.Position)
	if !isWhole || row.Time != r.input[row.Position].Time {
		r.t.Fatalf("a row has become %+v", row)
	}
	if position < r.watermark {
		r.t.Fatalf("row %d comes after nothing was pending before %d", position, r.watermark)
	}
	result.Position = row.Position
	r.results = append(r.results, result)
}

func (r *recorder) Keep(rows *table.Rows, lo, hi int) {
	var row table.Row
	for i := lo; i < hi; i++ {
		rows.CopyRow(&row, i)
		r.add(row.Position, &row, Result{})
	}
}

func (r *recorder) KeepAs(position int64, row *table.Row, more []table.Cell) {
	var result Result
	for _, cell := range more {
		result.More += "|" + string(cell.Text)
	}
	r.add(position, row, result)
}

func (r *recorder) Emit(*table.Window, []table.Cell, []table.Cell) {
	r.t.Fatal("a computed row is not expected")
}

func (r *recorder) Select(_ *table.Window, picks []table.Pick) {
	var row table.Row
	for _, pick := range picks {
		r.pool.View(&row, pick.Row)
		r.add(row.Position, &row, Result{Column: pick.Column})
	}
}

// Run feeds the input to a reducer within so many bytes of memory, and returns its results up to the first error.
func (in Input) Run(t *testing.T, random *rand.Rand, memory int64, newReducer func(*algo.Lane) algo.Reducer) ([]Result, error) {
	budget := &spill.Budget{Limit: memory, TempDir: t.TempDir()}
	out := &recorder{t: t, input: in, pool: new(table.RowPool)}
	store := spill.NewStore(t.Context(), budget, 1)
	defer store.Close()
	account := &spill.Account{Budget: budget}
	all := allSeries(in.BySeries())
	reducer := newReducer(&algo.Lane{Series: all, Pool: out.pool, RowLogs: store, Account: account, Output: out, Selection: out})
	for b, fed := range in.Batches(random) {
		if err := reducer.Feed(&b.Rows, b.Lanes[0].Runs); err != nil {
			return out.results, err
		}
		store.ReleaseOldBatches()
		out.watermark = int64(len(fed))
		for id := range int32(len(all)) {
			out.watermark = min(out.watermark, reducer.Pending(id))
		}
	}
	err := reducer.Finish()
	return out.results, err
}

// Windows is a grid of windows that start at the multiples of Slide.
type Windows struct {
	Size, Slide int64
}

// NewWindows returns windows that may overlap, or have gaps between them.
func NewWindows(random *rand.Rand) Windows {
	size := OneOf[int64](random, 2, 9, 100, 1500)
	return Windows{Size: size, Slide: OneOf(random, size, size, size/3+1, 2*size)}
}

// Grid returns the windows as a reducer takes them.
func (w Windows) Grid(t *testing.T) windowing.Grid {
	text := func(ticks int64) string { return time.Duration(ticks).String() }
	spec, err := windowing.ParseSpec(text(w.Size), text(w.Slide), "")
	if err != nil {
		t.Fatal(err)
	}
	grid, err := spec.Grid(timestamp.Axis{Scale: 9, Unit: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	return grid
}

// Cut returns the rows of a series in each window that has any, in the order of the windows.
func (w Windows) Cut(series Input) []Input {
	byStart := map[int64]Input{}
	for _, row := range series {
		for start := row.Time - timestamp.FloorMod(row.Time, w.Slide); start > row.Time-w.Size; start -= w.Slide {
			byStart[start] = append(byStart[start], row)
		}
	}
	var windows []Input
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		windows = append(windows, byStart[start])
	}
	return windows
}
