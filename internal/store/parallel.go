package store

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// ForEach calls visit for each number below count, with up to concurrency calls at once.
// Once a call has failed, it starts no more, and returns the error of the lowest number that failed.
func ForEach(count, concurrency int, visit func(i int) error) error {
	failures := make([]error, count)
	var next atomic.Int64
	var hasFailed atomic.Bool
	var working sync.WaitGroup
	for range min(concurrency, count) {
		working.Go(func() {
			for !hasFailed.Load() {
				i := int(next.Add(1) - 1)
				if i >= count {
					return
				}
				failures[i] = visit(i)
				if failures[i] != nil {
					hasFailed.Store(true)
				}
			}
		})
	}
	working.Wait()
	return cmp.Or(failures...)
}
