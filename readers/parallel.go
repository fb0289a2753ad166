package readers

import (
	"sync"

	"tsthin/internal/turns"
)

// maxFileWorkers bounds how many local files are looked at together, and so their descriptors and buffers.
const maxFileWorkers = 16

// fileWorkers returns how many files to look at together.
func (d *Dataset) fileWorkers() int {
	return max(min(d.options.Threads, maxFileWorkers), d.concurrency)
}

// turnsPerFileWorker lets the other workers get a few files further while one is slow.
const turnsPerFileWorker = 4

// forEachFile calls start for each number below count, on several goroutines. The finish functions that start returns are
// called one at a time, in order. The first one that fails ends the work, and its error is returned.
func forEachFile(count, workers int, start func(i int) (finish func() error)) error {
	workers = max(min(workers, count), 1)
	queue := turns.NewQueue(1 + turnsPerFileWorker*(workers-1))
	var mutex sync.Mutex // makes the numbers and the turns go in the same order
	taken := 0
	take := func() (int, turns.Turn, bool) {
		mutex.Lock()
		defer mutex.Unlock()
		if taken == count {
			return 0, turns.Turn{}, false
		}
		i := taken
		taken++
		turn, ok := queue.Take()
		return i, turn, ok
	}
	work := func() {
		for {
			i, turn, ok := take()
			if !ok {
				return
			}
			turn.Finish(start(i))
		}
	}
	var working sync.WaitGroup
	for range workers - 1 {
		working.Go(work)
	}
	work()
	working.Wait()
	return queue.Err()
}

// hasRemoteFiles reports whether some input lies in object storage, where each request waits for a round trip.
func (d *Dataset) hasRemoteFiles() bool { return d.concurrency > 1 }

// isRemote reports whether one input lies in object storage.
func (d *Dataset) isRemote(path string) bool { return d.options.Store.Concurrency(path) > 1 }
