package order

import (
	"bytes"
	"maps"
	"slices"

	"tsthin/internal/spill"
)

// LiveQueue holds each series' results only until that series can have no earlier one. It belongs to one lane's goroutine.
type LiveQueue struct {
	write      func(key spill.Key, result []byte) error
	unassigned []liveResult           // added since the last call of Release, which tells their series
	waiting    map[int32][]liveResult // by series, and sorted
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
	q.unassigned = append(q.unassigned, liveResult{key: key, result: bytes.Clone(result)})
	return nil
}

// Release assigns the results that were added since its last call to a series.
// It then writes that series' results whose positions are below the given one.
func (q *LiveQueue) Release(series int32, below int64) error {
	waiting := q.waiting[series]
	if len(q.unassigned) > 0 {
		waiting = append(waiting, q.unassigned...)
		q.unassigned = q.unassigned[:0]
		sortResults(waiting)
	}
	readyCount := 0
	for readyCount < len(waiting) && waiting[readyCount].key.Major < below {
		readyCount++
	}
	if readyCount == len(waiting) {
		delete(q.waiting, series)
	} else {
		q.waiting[series] = waiting[readyCount:]
	}
	return q.writeAll(waiting[:readyCount])
}

// Finish writes all that is left, in the order of the positions.
func (q *LiveQueue) Finish() error {
	var left []liveResult
	for _, series := range slices.Sorted(maps.Keys(q.waiting)) {
		left = append(left, q.waiting[series]...)
	}
	left = append(left, q.unassigned...)
	sortResults(left)
	return q.writeAll(left)
}

func sortResults(results []liveResult) {
	slices.SortStableFunc(results, func(a, b liveResult) int { return a.key.Compare(b.key) })
}

func (q *LiveQueue) writeAll(results []liveResult) error {
	for _, r := range results {
		if err := q.write(r.key, r.result); err != nil {
			return err
		}
	}
	return nil
}
