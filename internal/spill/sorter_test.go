package spill

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestSorterIsStableUnderEveryBudget(t *testing.T) {
	type item struct {
		key    Key
		record string
	}
	random := rand.New(rand.NewPCG(1, 1))
	// The least of these makes more runs than one merge takes.
	for _, limit := range []int64{2 << 10, 100 << 10, 64 << 20} {
		budget := &Budget{Limit: limit, TempDir: t.TempDir()}
		sorter := NewSorter(t.Context(), budget, limit)
		var got, want []item
		for i := range 20_000 {
			own := item{Key{int64(random.Uint64()) >> (56 * (i % 2)), random.Uint32N(3)}, strconv.Itoa(i)}
			if i%5000 == 0 {
				own.record += strings.Repeat("x", 300<<10)
			}
			sorter.Add(own.key, []byte(own.record))
			want = append(want, own)
		}
		slices.SortStableFunc(want, func(a, b item) int {
			return cmp.Or(cmp.Compare(a.key.Major, b.key.Major), cmp.Compare(a.key.Minor, b.key.Minor))
		})
		err := sorter.Each(func(key Key, record []byte) error {
			got = append(got, item{key, string(record)})
			return nil
		})
		if sorter.Close(); err != nil || !slices.Equal(got, want) || budget.used != 0 {
			t.Errorf("under %d bytes: %d of %d records, %d bytes still in use, %v", limit, len(got), len(want), budget.used, err)
		}
	}
}
