package series

import (
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/table"
	"tsthin/internal/table/tabletest"
)

// The twin of grouping is a map from each key to its rows.
func TestEachSeriesGetsItsRowsInOrder(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		rows := tabletest.NewRows(random, 3000, []int{1, 2, 7, 100, 2000}[random.IntN(5)])
		span := table.Range{From: random.Int64N(2) * 5000, Last: 40000 - random.Int64N(2)*20000}
		grouper := Grouper{Grouping: Grouping{Range: &span, Lanes: 1 + random.IntN(3), InputOrder: random.IntN(4) == 0}}
		directories := make([]Directory, grouper.Lanes)
		got := map[string][]tabletest.Row{}
		for part := range slices.Chunk(rows, 1+random.IntN(1000)) {
			b := tabletest.NewBatch(part)
			grouper.Prepare(b)
			for lane := range directories {
				runs, keys := b.Lane(lane)
				directories[lane].Number(runs, keys, b.KeyBytes)
				for _, run := range runs {
					key := string(directories[lane].Key(run.Series))
					for i := run.From; i < run.To; i++ {
						got[key] = append(got[key], tabletest.RowAt(b, int(i)))
					}
				}
			}
		}
		want := map[string][]tabletest.Row{}
		for _, row := range rows {
			if span.Holds(row.Time) {
				want[row.Key] = append(want[row.Key], row)
			}
		}
		numbered := 0
		for i := range directories {
			numbered += int(directories[i].Len())
		}
		if numbered != len(want) {
			t.Fatalf("seed %d: %d series got a number, want %d", seed, numbered, len(want))
		}
		for key, own := range want {
			if !slices.Equal(got[key], own) {
				t.Fatalf("seed %d: series %q has the rows %v, want %v", seed, key, got[key], own)
			}
		}
	}
}

func TestABadRowEndsTheBatchUnlessItIsSkipped(t *testing.T) {
	for skips, want := range map[bool][]int32{false: {0, 1}, true: {0, 1, 3, 4}} {
		b := tabletest.NewBatch(tabletest.NewRows(rand.New(rand.NewPCG(1, 1)), 5, 1))
		b.Bad = []table.BadRow{{Row: 2}}
		grouper := Grouper{Grouping: Grouping{SkipBad: skips, IgnoresKeys: true}}
		grouper.Prepare(b)
		if !slices.Equal(b.Index, want) || len(b.Bad) != 1 {
			t.Errorf("with skipping %v, rows %v stay and %d are bad", skips, b.Index, len(b.Bad))
		}
	}
}

func TestKeysWithOneHashStayApart(t *testing.T) {
	var directory Directory
	runs := make([]table.Run, 4)
	a := table.RunKey{Hash: 7, Span: table.Span{End: 1}}
	b := table.RunKey{Hash: 7, Span: table.Span{Start: 1, End: 2}}
	directory.Number(runs[:3], []table.RunKey{a, b, a}, []byte("ab"))
	directory.Number(runs[3:], []table.RunKey{a}, []byte("ab"))
	if want := []table.Run{{Series: 0}, {Series: 1}, {Series: 0}, {Series: 0}}; !slices.Equal(runs, want) {
		t.Errorf("the runs are %v, want %v", runs, want)
	}
}

func TestRisingSeesEveryStep(t *testing.T) {
	for size := 2; size < 12; size++ {
		for flat := range size {
			times := make([]int64, size)
			for i := 1; i < size; i++ {
				times[i] = times[i-1]
				if i != flat {
					times[i]++
				}
			}
			if got := isRising(times); got != (flat == 0) {
				t.Errorf("isRising(%v) = %v", times, got)
			}
		}
	}
}

func TestKeysDifferInAnyByte(t *testing.T) {
	for size := range 70 {
		key := make([]byte, size)
		if !areEqual(key, slices.Clone(key)) || areEqual(key, make([]byte, size+1)) {
			t.Errorf("a key of %d bytes differs from its copy, or equals a longer one", size)
		}
		for i := range key {
			other := slices.Clone(key)
			other[i] = 1
			if areEqual(key, other) {
				t.Errorf("keys of %d bytes that differ in byte %d are taken as equal", size, i)
			}
		}
	}
}
