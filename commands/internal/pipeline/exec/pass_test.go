package exec

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
	"tsthin/windowing/series"
)

func newPass(rows []tabletest.Row, batchSize, lanes int) Pass {
	return Pass{Source: tabletest.Input{Rows: rows, BatchSize: batchSize}.Scan, Directories: make([]series.Directory, lanes)}
}

// eachRow makes a visitor of a function of one row.
func eachRow(visit func(lane int, b *table.Batch, i int) error) Visitor {
	return func(lane int, b *table.Batch, runs []table.Run) error {
		for _, run := range runs {
			for i := int(run.From); i < int(run.To); i++ {
				if err := visit(lane, b, i); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func TestASeriesHasOneLaneAndKeepsItsOrder(t *testing.T) {
	rows := tabletest.NewRows(rand.New(rand.NewPCG(1, 1)), 5000, 40)
	for _, lanes := range []int{1, 2, 8} {
		seen := make([][]tabletest.Row, lanes)
		err := newPass(rows, 70, lanes).Run(eachRow(func(lane int, b *table.Batch, i int) error {
			seen[lane] = append(seen[lane], tabletest.RowAt(b, i))
			return nil
		}))
		if err != nil || len(slices.Concat(seen...)) != len(rows) {
			t.Fatalf("%d lanes saw %d of %d rows: %v", lanes, len(slices.Concat(seen...)), len(rows), err)
		}
		laneOf := map[string]int{}
		latest := map[string]int64{}
		for lane, own := range seen {
			for _, row := range own {
				if line := latest[row.Key]; line > 0 && (laneOf[row.Key] != lane || row.Line <= line) {
					t.Fatalf("%d lanes: line %d came to lane %d after line %d to lane %d", lanes, row.Line, lane, line, laneOf[row.Key])
				}
				laneOf[row.Key] = lane
				latest[row.Key] = row.Line
			}
		}
	}
}

func TestTheFirstFaultInTheInputIsReported(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows := tabletest.NewRows(random, 600, 30)
		firstBad := 1 + random.Int64N(500)
		pass := newPass(rows, 1+random.IntN(80), 1+random.IntN(8))
		pass.Grouping.InputOrder = true
		err := pass.Run(eachRow(func(_ int, b *table.Batch, i int) error {
			if b.Position(i) < firstBad {
				return nil
			}
			return b.ErrorAt(i, errors.New("is bad"))
		}))
		if got := positionOf(err); got != firstBad {
			t.Fatalf("seed %d: the fault is at %d, want %d", seed, got, firstBad)
		}
	}
}

func TestLanesGoOnInOrderWhenTheyGetGoroutines(t *testing.T) {
	taken := make([][]int, 2)
	l := startDispatcher(2, func(lane int, b *table.Batch) error {
		taken[lane] = append(taken[lane], b.Len)
		return nil
	})
	var want []int
	for i := range 50 {
		if i == 20 && len(l.queues) == 0 {
			l.busyMeter.busy = time.Hour
			l.busyMeter.since = time.Now().Add(-time.Hour)
		}
		want = append(want, i)
		if err := l.send(&table.Batch{Rows: table.Rows{Len: i}}, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := l.wait(); err != nil || len(l.queues) != 2 || !slices.Equal(taken[0], want) || !slices.Equal(taken[1], want) {
		t.Errorf("%d goroutines took the batches %v: %v", len(l.queues), taken, err)
	}
}

func TestACensusTellsAWrongGuess(t *testing.T) {
	rows := tabletest.NewRows(rand.New(rand.NewPCG(3, 3)), 500, 9)
	directories := make([]series.Directory, 3)
	take := func() *Census {
		census := NewCensus(len(directories), 1)
		pass := newPass(rows, 40, 0)
		pass.Directories = directories
		err := pass.Run(func(lane int, b *table.Batch, runs []table.Run) error {
			census.Widen(lane, &b.Rows, runs)
			census.Count(lane, &b.Rows, runs, []int{0})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return census
	}
	guess := take()
	if want := (table.Range{Last: rows[499].Time}); guess.Span() != want || !take().Confirms(guess) {
		t.Errorf("a second census differs from the first, or its span %v is not %v", guess.Span(), want)
	}
	rows[77].Value = number.Number{Float: number.Null()}
	if take().Confirms(guess) {
		t.Error("a census that has one more null confirms the guess")
	}
}

func TestTheNeighbourSearchKeepsTheNearestPoints(t *testing.T) {
	var rows []tabletest.Row
	for i, time := range []int64{5, 8, 8, 2, 15, 30, 25, 25} {
		rows = append(rows, tabletest.Row{Line: int64(i + 1), Time: time, Value: number.Number{Float: float64(i)}})
	}
	nearest := map[series.Policy][2]float64{series.KeepAll: {2, 6}, series.KeepFirst: {1, 6}, series.KeepLast: {2, 7}}
	for policy, want := range nearest {
		search := NewNeighbourSearch(1, table.Range{From: 10, Last: 20}, policy, 1)
		if err := newPass(rows, 3, 1).Run(search.Visit); err != nil {
			t.Fatal(err)
		}
		search.EndInput()
		near := search.neighbours(0, 0)
		if got := [2]float64{near.Before.Points[0].Value, near.After.Points[0].Value}; got != want {
			t.Errorf("%s: the nearest points are those of the rows %v, want %v", policy, got, want)
		}
	}
}
