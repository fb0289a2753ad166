package order

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

func newBudget(t *testing.T, limit int64) *spill.Budget {
	t.Helper()
	return &spill.Budget{Limit: limit, TempDir: t.TempDir()}
}

func newSorted(t *testing.T, random *rand.Rand) *Sorted {
	t.Helper()
	budget := newBudget(t, []int64{16 << 10, 1 << 20}[random.IntN(2)])
	sorter := spill.SorterOptions{Budget: budget, Ceiling: budget.Limit, Threads: 1 + random.IntN(8)}
	sorter.StretchSize = 1 + random.IntN(9000)
	options := SortOptions{SorterOptions: sorter, Keys: 1, Numbers: 1, Texts: 1, Resident: sorter.Ceiling / 2}
	// The keys get no codes, lose them part of the way if they are many, or all have them.
	options.KeyMemory = []int{0, 48 << 10, 1 << 20}[random.IntN(3)]
	sorted := NewSorted(t.Context(), options)
	t.Cleanup(sorted.Close)
	return sorted
}

// newInput returns rows with many equal times, of which about one in so many is late.
func newInput(random *rand.Rand, oneIn int) tabletest.Input {
	rows := tabletest.NewRows(random, random.IntN(1500), []int{5, 500}[random.IntN(2)])
	delay := 1 + random.Int64N(300)
	for i := range rows {
		rows[i].Time /= 40
		if random.IntN(oneIn) == 0 {
			rows[i].Time -= random.Int64N(delay)
		}
	}
	return tabletest.Input{Rows: rows, BatchSize: 1 + random.IntN(200)}
}

func prepareNothing() table.Preparer { return func(*table.Batch) {} }

func rereading(input tabletest.Input) Reread {
	return func(visit func(int, *table.Batch, []table.Run) error) error {
		return input.Scan(prepareNothing, func(b *table.Batch) error { return visit(0, b, []table.Run{{To: int32(b.Len)}}) })
	}
}

// expectSorted compares a scan with a stable sort of the input.
func expectSorted(t *testing.T, input tabletest.Input, span table.Range, scan func(consume func(*table.Batch) error) error) {
	t.Helper()
	var got []tabletest.Row
	position := int64(-1)
	err := scan(func(b *table.Batch) error {
		for i := range b.Len {
			if b.Position(i) <= position {
				return errors.New("the positions do not rise")
			}
			position = b.Position(i)
			got = append(got, tabletest.RowAt(b, i))
		}
		return nil
	})
	want := slices.Clone(input.Rows)
	slices.SortStableFunc(want, func(a, b tabletest.Row) int { return cmp.Compare(a.Time, b.Time) })
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %d rows that are not the %d of a stable sort: %v", len(got), len(want), err)
	}
	if len(want) > 0 && span != (table.Range{From: want[0].Time, Last: want[len(want)-1].Time}) {
		t.Fatalf("the span %v is not that of the rows", span)
	}
}

func TestSortingAllRowsIsStable(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := newInput(random, 1)
		sorted := newSorted(t, random)
		if err := cmp.Or(rereading(input)(sorted.Add), sorted.Seal()); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			expectSorted(t, input, sorted.Span(), func(consume func(*table.Batch) error) error {
				return sorted.Scan(prepareNothing, consume)
			})
		}
	}
}

func TestSortingTheLateRowsGivesTheSameOrder(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 2))
		input := newInput(random, []int{1, 3, 100, 1 << 30}[random.IntN(4)])
		late := NewLateRows(newSorted(t, random), int64(len(input.Rows)))
		if err := cmp.Or(rereading(input)(late.Add), late.Seal()); err != nil {
			t.Fatal(err)
		}
		expectSorted(t, input, late.Span(), func(consume func(*table.Batch) error) error {
			return late.Interleave(rereading(input), prepareNothing, consume)
		})
	}
}

func TestNewestFirstInputIsLeftToTheFullSort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	rows := tabletest.NewRows(random, 100, 1)
	slices.Reverse(rows)
	late := NewLateRows(newSorted(t, random), 10)
	if err := rereading(tabletest.Input{Rows: rows, BatchSize: 5})(late.Add); !errors.Is(err, ErrManyLate) {
		t.Errorf("the first pass ends with %v", err)
	}
}

func TestEachSeriesKeepsTheRecordsOfItsFirstTime(t *testing.T) {
	dropped := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 4))
		input := newInput(random, 1)
		sorted := newSorted(t, random)
		sorted.OnlyFirstRecords = true
		if err := cmp.Or(rereading(input)(sorted.Add), sorted.Seal()); err != nil {
			t.Fatal(err)
		}
		firstTimes := map[string]int64{}
		err := sorted.Scan(prepareNothing, func(b *table.Batch) error {
			for i := range b.Len {
				key := string(b.Keys[0].At(i))
				if _, isKnown := firstTimes[key]; !isKnown {
					firstTimes[key] = b.Times[i]
				}
				record := string(b.AppendRecord(nil, i))
				if record == "" && b.Times[i] > firstTimes[key] {
					dropped++
				} else if row := (tabletest.Row{Line: b.Place(i).Line}); record != row.Record() {
					t.Errorf("seed %d: line %d has the record %q", seed, row.Line, record)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if dropped == 0 {
		t.Error("no record was left out")
	}
}
