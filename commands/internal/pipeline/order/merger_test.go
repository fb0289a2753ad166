package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"tsthin/internal/spill"
)

// Each lane gives its results in no order, but none below its watermark.
func TestResultsComeInTheOrderOfTheirPositions(t *testing.T) {
	const lanes, results, reach = 3, 3000, 30
	for _, holdsAll := range []bool{false, true} {
		var got []int64
		merger := NewMerger(t.Context(), MergerOptions{
			Budget: newBudget(t, 32<<10), Threads: 2, Lanes: lanes, ReleaseBytes: 512, HoldsAll: holdsAll,
			Write: func(stretch *spill.Stretch) error {
				var records spill.Records
				err := stretch.Read(&records)
				for i := range records.Len() {
					got = append(got, timeAt(&records, i))
				}
				return err
			},
		})
		feeders := []*Feeder{merger.NewFeeder(), merger.NewFeeder(), merger.NewFeeder()}
		random := rand.New(rand.NewPCG(1, 1))
		var watermarks [lanes]int64
		var err error
		for range results {
			lane := random.IntN(lanes)
			err = cmp.Or(err, feeders[lane].Add(spill.Key{Major: watermarks[lane] + random.Int64N(reach)}, []byte("result")))
			watermarks[lane] += random.Int64N(3)
			err = cmp.Or(err, feeders[lane].Advance(lane, watermarks[lane]))
		}
		if early := len(got); (early == 0) != holdsAll {
			t.Errorf("with HoldsAll %v, %d results were written before the end", holdsAll, early)
		}
		for _, feeder := range feeders {
			err = cmp.Or(err, feeder.Flush())
		}
		err = cmp.Or(err, merger.Finish())
		merger.Close()
		if err != nil || len(got) != results || !slices.IsSorted(got) {
			t.Errorf("got %d of %d results, in order: %v, with the error %v", len(got), results, slices.IsSorted(got), err)
		}
	}
}

func TestALiveResultWaitsOnlyForItsOwnSeries(t *testing.T) {
	got := ""
	queue := NewLiveQueue(func(_ spill.Key, result []byte) error {
		got += string(result)
		return nil
	})
	err := cmp.Or(
		queue.Add(spill.Key{Major: 5}, []byte("a5 ")), queue.Add(spill.Key{Major: 1}, []byte("a1 ")), queue.Release(0, 3),
		queue.Add(spill.Key{Major: 7}, []byte("b7 ")), queue.Release(1, 8),
		queue.Add(spill.Key{Major: 3}, []byte("a3 ")), queue.Finish(),
	)
	if want := "a1 b7 a3 a5 "; got != want || err != nil {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}
