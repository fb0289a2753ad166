package aggregate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// point is a row with one value column and its weight. As text, a value is its digits.
type point struct {
	series int32
	time   int64
	value  number.Number
	weight float64
}

// emitted is a row of the output, with its cells as text.
type emitted struct {
	window table.Window
	cells  []string
}

// recorder is the output and the series of a lane.
type recorder struct {
	table.Output
	algo.Series
	rows []emitted
}

func (r *recorder) Neighbours(int32) *table.Neighbours { return nil }

func (r *recorder) Emit(window *table.Window, _, rest []table.Cell) {
	row := emitted{window: *window}
	for _, cell := range rest {
		switch cell.Kind {
		case table.Float:
			cell.Text = number.AppendFloat(nil, cell.Float(), 64)
		case table.Integer:
			cell.Text = number.FromInt(cell.Integer()).Append(nil)
		}
		row.cells = append(row.cells, string(cell.Text))
	}
	r.rows = append(r.rows, row)
}

// newResample computes some functions of the value column, over windows as --size and --slide give them.
func newResample(t testing.TB, size, slide string, names ...string) Resample {
	t.Helper()
	return windows{size: size, slide: slide}.resample(t, names...)
}

// windows is the flags of that name.
type windows struct {
	size, slide string
	closed      windowing.Edge
}

func (w windows) resample(t testing.TB, names ...string) Resample {
	t.Helper()
	spec, err := windowing.ParseSpec(w.size, w.slide, "")
	if err != nil {
		t.Fatal(err)
	}
	axis := timestamp.Axis{Numeric: true, Unit: timestamp.Units["s"]}
	grid, err := spec.Closed(w.closed).Grid(axis)
	if err != nil {
		t.Fatal(err)
	}
	settings := Resample{Grid: grid, Axis: axis, Fill: Fill{Grid: grid, Axis: axis, Limit: -1}}
	for _, name := range names {
		for _, f := range FindFunctions(name) {
			settings.Outputs = append(settings.Outputs, Output{Function: f, Weight: algo.Column{Index: 1}, TextKind: table.String})
		}
	}
	return settings
}

func rowsOf(points []point) *table.Rows {
	buffer := new(table.RowBuffer)
	buffer.Reset(2, 1)
	for i, p := range points {
		buffer.Times = append(buffer.Times, p.time)
		buffer.Numbers[0].Push(p.value)
		buffer.Numbers[1].Push(number.Number{Float: p.weight})
		buffer.Texts[0].Push(p.value.Append(nil), !hasValue(p))
		buffer.EndRow(int64(i), table.Place{})
	}
	return &buffer.Rows
}

// runsOf cuts points into runs of random lengths up to longest.
func runsOf(points []point, longest int, random *rand.Rand) []table.Run {
	var runs []table.Run
	room := 0
	for i, p := range points {
		if room == 0 || p.series != points[i-1].series {
			runs = append(runs, table.Run{Series: p.series, From: int32(i), To: int32(i)})
			room = 1 + random.IntN(longest)
		}
		runs[len(runs)-1].To++
		room--
	}
	return runs
}

func newLane(out *recorder, memory int64) *algo.Lane {
	return &algo.Lane{Series: out, Output: out, Account: &spill.Account{Budget: &spill.Budget{Limit: memory}}}
}

// resample feeds longestRun runs at a time, and returns the rows in the order of their positions.
// It also checks that none comes earlier than Pending said.
func resample(t *testing.T, settings Resample, points []point, longestRun int) []emitted {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(longestRun), 1))
	out := new(recorder)
	r := settings.NewReducer(newLane(out, 1<<30))
	rows := rowsOf(points)
	pending := map[int32]int64{}
	checked := 0
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range out.rows[checked:] {
			if promised := pending[row.window.Series]; row.window.Position < promised {
				t.Fatalf("got a row at %d, but nothing was pending before %d", row.window.Position, promised)
			}
		}
		checked = len(out.rows)
	}
	for runs := range slices.Chunk(runsOf(points, longestRun, random), longestRun) {
		check(r.Feed(rows, runs))
		for _, run := range runs {
			pending[run.Series] = min(r.Pending(run.Series), int64(run.To))
		}
	}
	check(r.Finish())
	slices.SortStableFunc(out.rows, func(a, b emitted) int {
		return cmp.Or(cmp.Compare(a.window.Position, b.window.Position), cmp.Compare(a.window.Rank, b.window.Rank))
	})
	return out.rows
}
