package spill

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/table"
)

func TestTheRadixSortMatchesAStableSort(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		// The keys crowd around a few centres, on any scale.
		centres := []int64{random.Int64(), random.Int64N(1000), math.MinInt64, -5}[:1+random.IntN(4)]
		spread := int64(1) << random.IntN(62)
		items := make([]item, 1+random.IntN(3000))
		for i := range items {
			major := centres[random.IntN(len(centres))] + random.Int64N(spread)
			items[i] = item{major: major, minor: random.Uint32N(3), record: uint32(i)}
		}
		want := slices.Clone(items)
		slices.SortStableFunc(want, compareItems)
		sortItems(items, make([]item, len(items)))
		if !slices.Equal(items, want) {
			t.Fatalf("seed %d: the orders differ", seed)
		}
	}
}

func TestFallingRecordsAreSortedStably(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		var records Records
		major := int64(1000)
		for range 1 + random.IntN(300) {
			major -= random.Int64N(2)
			records.add(Key{Major: major}, table.Span{})
		}
		want := slices.Clone(records.items)
		slices.SortStableFunc(want, compareItems)
		records.sortFrom(0)
		if !slices.Equal(records.items, want) {
			t.Fatalf("seed %d: the orders differ", seed)
		}
	}
}
