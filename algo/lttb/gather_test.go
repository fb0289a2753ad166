package lttb

import (
	"math"
	"math/rand/v2"
	"testing"

	"tsthin/algo"
	"tsthin/algo/algotest"
	"tsthin/internal/table"
)

// checker is a reducer that keeps every row, and checks its numbers and its order within its series.
type checker struct {
	t     *testing.T
	input algotest.Input
	out   table.Output
	next  map[int32]int64 // by series: the least position that may come
	runs  int
}

func (c *checker) Feed(rows *table.Rows, runs []table.Run) error {
	c.runs += len(runs)
	for _, run := range runs {
		for i := int(run.From); i < int(run.To); i++ {
			want := c.input[rows.Position(i)]
			if want.Series != run.Series || want.Position < c.next[run.Series] {
				c.t.Fatalf("row %d is out of place", want.Position)
			}
			c.next[run.Series] = want.Position + 1
			for column, number := range want.Numbers {
				got := rows.Numbers[column].At(i)
				isSameFloat := math.Float64bits(got.Float) == math.Float64bits(number.Float)
				if !isSameFloat || got.Residual != number.Residual {
					c.t.Fatalf("row %d has %v, want %v", want.Position, got, number)
				}
			}
		}
		c.out.Keep(rows, int(run.From), int(run.To))
	}
	return nil
}

func (*checker) Finish() error { return nil }

func (*checker) Pending(int32) int64 { return table.NothingPending }

// copier now and then feeds rows as a copy that belongs to no batch, as the gate does.
type copier struct {
	algo.Reducer
	random *rand.Rand
	buffer table.RowBuffer
}

func (c *copier) Feed(rows *table.Rows, runs []table.Run) error {
	if c.random.IntN(3) > 0 {
		return c.Reducer.Feed(rows, runs)
	}
	c.buffer.Reset(len(rows.Numbers), 0)
	c.buffer.Append(rows, 0, rows.Len)
	return c.Reducer.Feed(&c.buffer.Rows, runs)
}

func TestGatheredRowsAreTheSameRowsInFewerRuns(t *testing.T) {
	const rows, series = 4000, 12
	fedRuns := 0
	const seeds = 100
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		input := algotest.NewInput(random, rows, 2)
		var want []algotest.Result
		for i := range input {
			input[i].Series = random.Int32N(series)
			want = append(want, algotest.Result{Position: int64(i)})
		}
		inner := &checker{t: t, input: input, next: map[int32]int64{}}
		memory := algotest.OneOf[int64](random, 1<<20, 1<<30)
		got, err := input.Run(t, random, memory, func(lane *algo.Lane) algo.Reducer {
			inner.out = lane.Output
			return &copier{Reducer: newGatherer(inner, memory), random: random}
		})
		if err != nil {
			t.Fatal(err)
		}
		algotest.Expect(t, seed, got, want)
		fedRuns += inner.runs
	}
	if average := seeds * rows / fedRuns; average < 4 {
		t.Errorf("a run has only %d rows on average", average)
	}
}
