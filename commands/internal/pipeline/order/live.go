package order

import (
	"bytes"
	"maps"
	"slices"

	"tsthin/internal/spill"
)

// LiveQueue holds each series' results only until that series can have no earlier one.
type LiveQueue struct {
	write   func(key spill.Key, result []byte) error
	fresh   []liveResult // since the last release
	waiting map[int32][]liveResult
}

type liveResult struct {
	key    spill.Key
	result []byte
}

// NewLiveQueue returns an empty queue.
func NewLiveQueue(write func(key spill.Key, result []byte) error) *LiveQueue {
	return &LiveQueue{write: write, waiting: map[int32][]liveResult{}}
}

// Add copies a result.
func (q *LiveQueue) Add(key spill.Key, result []byte) error {
	q.fresh = append(q.fresh, liveResult{key: key, result: bytes.Clone(result)})
	return nil
}

// Release takes the results since the last call to be those of a series, and writes its results below a position.
func (q *LiveQueue) Release(series int32, below int64) error {
	waiting := q.waiting[series]
	if len(q.fresh) > 0 {
		waiting = append(waiting, q.fresh...)
		q.fresh = q.fresh[:0]
		sortResults(waiting)
	}
	ready := 0
	for ready < len(waiting) && waiting[ready].key.Major < below {
		ready++
	}
	if ready == len(waiting) {
		delete(q.waiting, series)
	} else {
		q.waiting[series] = waiting[ready:]
	}
	return q.writeAll(waiting[:ready])
}

// Finish writes all that is left, in the order of the positions.
func (q *LiveQueue) Finish() error {
	var left []liveResult
	for _, series := range slices.Sorted(maps.Keys(q.waiting)) {
		left = append(left, q.waiting[series]...)
	}
	left = append(left, q.fresh...)
	sortResults(left)
	return q.writeAll(left)
}

func sortResults(results []liveResult) {
	slices.SortStableFunc(results, func(a, b liveResult) int { return a.key.Compare(b.key) })
}

func (q *LiveQueue) writeAll(results []liveResult) error {
	for _, own := range results {
		if err := q.write(own.key, own.result); err != nil {
			return err
		}
	}
	return nil
}
