package order

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// sortedBatch is a batch with the rows of one stretch. It owns its buffers.
type sortedBatch struct {
	table.Batch
	records spill.Records
	stored  unpacked
}

// replay is one scan of the sorted rows.
type replay struct {
	sorted  *Sorted
	queue   *turns.Queue
	consume func(*table.Batch) error
	batches freeList[sortedBatch]

	claiming  sync.Mutex
	stretches []*spill.Stretch
	next      int
}

// Scan makes batches of the sorted rows, just as a reader does. It is an exec.Source.
func (s *Sorted) Scan(newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
	r := &replay{sorted: s, queue: turns.NewQueue(s.inFlight()), consume: consume, stretches: s.sorter.Stretches()}
	var working sync.WaitGroup
	for range min(s.Threads, maxInFlight) {
		working.Go(func() { r.work(newPreparer()) })
	}
	working.Wait()
	if err := r.queue.Drain(); !errors.Is(err, table.ErrStop) {
		return err
	}
	return nil
}

// claim returns a turn and the number of the next stretch. It returns false if none is left, or if the queue has stopped.
func (r *replay) claim() (turns.Turn, int, bool) {
	r.claiming.Lock()
	defer r.claiming.Unlock()
	if r.next == len(r.stretches) {
		return turns.Turn{}, 0, false
	}
	// A stretch with a long record takes much memory, so it waits until all earlier stretches are consumed.
	if r.stretches[r.next].HasLongRecord() && r.queue.Drain() != nil {
		return turns.Turn{}, 0, false
	}
	turn, isOpen := r.queue.Take()
	r.next++
	return turn, r.next - 1, isOpen
}

func (r *replay) work(prepare func(*table.Batch)) {
	var spare spill.Records
	for {
		turn, number, found := r.claim()
		if !found {
			return
		}
		b := r.newBatch()
		err := cmp.Or(context.Cause(r.sorted.ctx), r.stretches[number].Read(&b.records))
		if err != nil || b.records.Len() == 0 {
			turn.Finish(func() error { return err })
			continue
		}
		// Every later step goes through the records in order, which repays a copy that puts them side by side.
		if !r.sorted.OnlyFirstRecords {
			b.records.LayOutInOrder(&spare)
		}
		// Grouping has swapped the batch's buffers with its own spares, so only those in b.Rows are free to fill.
		b.stored.Rows = b.Rows
		packedBytes := b.stored.unpack(r.sorted, &b.records, 0, b.records.Len(), firstPositionOf(number))
		b.Bytes = 2 * packedBytes
		b.Rows = b.stored.Rows
		b.Rows.Batch = &b.Batch
		b.Keys = b.stored.keys
		prepare(&b.Batch)
		deliver(turn, &b.Batch, r.consume)
	}
}

func (r *replay) newBatch() *sortedBatch {
	if spare := r.batches.take(); spare != nil {
		return spare
	}
	b := new(sortedBatch)
	b.Recycle = func() { r.batches.put(b) }
	return b
}
