package spill

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"
)

type keyed struct {
	key    Key
	record string
}

func readAll(t *testing.T, stretches []*Stretch, keepsTies bool) (all []keyed) {
	t.Helper()
	var records, spare Records
	for _, stretch := range stretches {
		if err := stretch.Read(&records); err != nil {
			t.Fatal(err)
		}
		records.LayOutInOrder(&spare)
		for i := range records.Len() {
			key, record := records.At(i)
			if keepsTies && i == 0 && len(all) > 0 && all[len(all)-1].key == key {
				t.Fatalf("key %v is in two stretches", key)
			}
			all = append(all, keyed{key: key, record: string(record)})
		}
	}
	return all
}

// The sorter is drained now and then, as results are, and a tiny budget makes it merge on disk again and again.
func TestSorterMatchesAStableSort(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		budget := &Budget{Limit: []int64{2 << 10, 40 << 10, 1 << 30}[seed%3], TempDir: t.TempDir()}
		options := SorterOptions{Budget: budget, Ceiling: budget.Limit, Threads: 3, KeepsTiesTogether: seed%2 == 0,
			StretchSize: 1 << random.IntN(15)}
		sorter := NewSorter(t.Context(), options)
		spread := int64(1) << random.IntN(50)
		floor := -spread
		var builder Builder
		var want, got []keyed
		for range 150 {
			for range random.IntN(1 << random.IntN(10)) {
				key := Key{Major: floor + random.Int64N(spread), Minor: random.Uint32N(3)}
				want = append(want, keyed{key: key, record: fmt.Sprint(len(want))})
				builder.Add(key, []byte(want[len(want)-1].record))
			}
			if err := sorter.Add(builder.Segment()); err != nil {
				t.Fatal(err)
			}
			if seed%5 < 2 && random.IntN(20) == 0 {
				floor += spread / 2
				got = append(got, readAll(t, sorter.Drain(floor), options.KeepsTiesTogether)...)
			}
		}
		got = append(got, readAll(t, sorter.Stretches(), options.KeepsTiesTogether)...)
		slices.SortStableFunc(want, func(a, b keyed) int { return a.key.Compare(b.key) })
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d records came out of order, of %d", seed, len(got), len(want))
		}
		sorter.Close()
		if budget.used != 0 {
			t.Errorf("seed %d: %d bytes are still reserved", seed, budget.used)
		}
	}
}

// filledSorter has shuffled records of about 100 bytes each, which it also returns in order.
func filledSorter(t *testing.T, budget *Budget, count int) (*Sorter, []keyed) {
	t.Helper()
	sorter := NewSorter(t.Context(), SorterOptions{Budget: budget, Ceiling: budget.Limit, Threads: 2, StretchSize: 16 << 10})
	t.Cleanup(sorter.Close)
	random := rand.New(rand.NewPCG(1, 2))
	var builder Builder
	var want []keyed
	for i := range count {
		own := keyed{key: Key{Major: random.Int64N(1000)}, record: fmt.Sprintf("%84d", i)}
		want = append(want, own)
		builder.Add(own.key, []byte(own.record))
		if i%100 == 99 {
			if err := sorter.Add(builder.Segment()); err != nil {
				t.Fatal(err)
			}
		}
	}
	slices.SortStableFunc(want, func(a, b keyed) int { return a.key.Compare(b.key) })
	return sorter, want
}

func TestSorterSpillsLittleMoreThanTheExcess(t *testing.T) {
	budget := &Budget{Limit: 1 << 20, TempDir: t.TempDir()}
	sorter, want := filledSorter(t, budget, 13_000)
	if held := sorter.Held(); held < budget.Limit*3/4 || held > budget.Limit {
		t.Errorf("%d bytes are in memory", held)
	}
	if err := sorter.Pin(budget.Limit / 2); err != nil {
		t.Fatal(err)
	}
	if held := sorter.Held(); held < budget.Limit*3/8 || held > budget.Limit/2 {
		t.Errorf("%d bytes are pinned", held)
	}
	if !slices.Equal(readAll(t, sorter.Stretches(), false), want) {
		t.Error("the records came out of order")
	}
}

func TestPinnedRecordsMakeWayWhileTheyAreRead(t *testing.T) {
	budget := &Budget{Limit: 1 << 20, TempDir: t.TempDir()}
	sorter, want := filledSorter(t, budget, 13_000)
	if err := sorter.Pin(budget.Limit); err != nil {
		t.Fatal(err)
	}
	stretches := sorter.Stretches()
	var requiring errgroup.Group
	for range 8 {
		requiring.Go(func() error { return budget.Require(budget.Limit/8, "a window") })
	}
	during := readAll(t, stretches, false)
	if err := requiring.Wait(); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(during, want) || !slices.Equal(readAll(t, stretches, false), want) {
		t.Error("the records came out of order")
	}
	if sorter.Held() != 0 || budget.used != budget.Limit {
		t.Errorf("the sorter holds %d of the %d bytes in use", sorter.Held(), budget.used)
	}
	if budget.Require(1, "a byte") == nil {
		t.Error("more than the budget is reserved")
	}
}

func TestAccountsStayWithinTheBudget(t *testing.T) {
	budget := &Budget{Limit: 1 << 20}
	first := Account{Budget: budget}
	second := Account{Budget: budget}
	if err := first.Require(700<<10, "the first"); err != nil {
		t.Fatal(err)
	}
	if second.Require(700<<10, "the second") == nil {
		t.Error("two accounts hold more than the budget")
	}
	first.Release(700 << 10)
	if err := second.Require(700<<10, "the second"); err != nil {
		t.Error(err)
	}
	first.Close()
	second.Close()
	if budget.used != 0 {
		t.Errorf("%d bytes are still reserved", budget.used)
	}
}
