package algo

import (
	"slices"

	"tsthin/internal/table"
)

// Where many series are interleaved, nearly every row is briefly the last of its pane, until the next one replaces it.
// Copying them all would be most of M4's work. So M4 retains the newest batches, and only notes where a last row is.
// It copies that row only when the window closes or the batch is released. Most rows are never copied, since
// a later row of their series has become the last by then.

// maxRetainedBytes is the size at which a lane starts to release the batches that it retains.
const maxRetainedBytes = 16 << 20

// rowRef is a row of a retained batch. The zero value refers to no row.
type rowRef struct {
	batch uint32 // the batch's number in retainedBatches
	row   int32
}

func (ref rowRef) isSet() bool { return ref.batch != 0 }

// retainedBatches is a queue of batches. They are numbered from 1, in the order in which they came.
type retainedBatches struct {
	batches       []*table.Batch // oldest first
	releasedCount uint32         // how many batches have left the queue
	bytes         int64
}

func (q *retainedBatches) oldestNumber() uint32 { return q.releasedCount + 1 }

func (q *retainedBatches) nextNumber() uint32 { return q.oldestNumber() + uint32(len(q.batches)) }

// add retains a batch, unless it is the newest already. One batch may be fed in several calls.
func (q *retainedBatches) add(b *table.Batch) {
	if n := len(q.batches); n == 0 || q.batches[n-1] != b {
		b.Retain()
		q.batches = append(q.batches, b)
		q.bytes += b.Bytes
	}
}

// refInNewest refers to the i-th row of the batch that was added last.
func (q *retainedBatches) refInNewest(i int) rowRef {
	return rowRef{batch: q.nextNumber() - 1, row: int32(i)}
}

func (q *retainedBatches) rowsOf(ref rowRef) *table.Rows {
	return &q.batches[ref.batch-q.oldestNumber()].Rows
}

// releaseBefore releases the batches with lower numbers.
func (q *retainedBatches) releaseBefore(number uint32) {
	count := number - q.oldestNumber()
	for _, b := range q.batches[:count] {
		q.bytes -= b.Bytes
		b.Release()
	}
	q.batches = slices.Delete(q.batches, 0, int(count))
	q.releasedCount += count
}

// canDeferCopies reports whether a rowRef can stand in for a last row.
func (r *m4Reducer) canDeferCopies(rows *table.Rows) bool {
	if !r.Ends {
		return false // Last rows are not kept at all.
	}
	// Where windows overlap, corners outlive their pane, but trimRetained looks only at those of the current panes.
	if r.splitter.Overlaps {
		return false
	}
	// A rowRef is an index into the batch's own rows, so a copy or a view of them will not do.
	return rows.IsWholeBatch() && rows.Batch.Bytes <= maxRetainedBytes
}

// deferringPays reports whether retaining the rows' batch is likely to save many copies.
func (r *m4Reducer) deferringPays(rows *table.Rows, runs []table.Run) bool {
	// With very many series, a batch is usually released before they get their next rows, so the copies are made anyway.
	const maxSeriesColumnPairs = 32 << 10
	if int(r.splitter.Len())*len(r.Columns) > maxSeriesColumnPairs {
		return false
	}
	laneRows := table.CountRows(runs)
	// Without deferring, there is one copy for each run, which costs little if the runs are long on average.
	const longRun = 8
	areRunsShort := laneRows < longRun*len(runs)
	// If only a few of a batch's rows belong to this lane, they do not justify keeping all of it.
	const minLaneShare = 1.0 / 32
	hasEnoughRows := float64(laneRows) >= minLaneShare*float64(rows.Len)
	return areRunsShort && hasEnoughRows
}

// setLast makes the i-th row a pane's last. Without Ends, it does nothing.
func (r *m4Reducer) setLast(c *corners, rows *table.Rows, i int) {
	switch {
	case r.defersCopies: // canDeferCopies allows that only under Ends.
		c.deferredLast = r.retained.refInNewest(i)
	case r.Ends:
		c.deferredLast = rowRef{}
		r.pool.Replace(&c.lastRow, rows, i)
	}
}

// copyDeferredLast brings c.lastRow up to date.
func (r *m4Reducer) copyDeferredLast(c *corners) {
	if c.deferredLast.isSet() {
		r.pool.Replace(&c.lastRow, r.retained.rowsOf(c.deferredLast), int(c.deferredLast.row))
		c.deferredLast = rowRef{}
	}
}

// trimRetained releases the older half of the batches once they exceed maxRetainedBytes.
// It first copies the deferred last rows that lie in that half.
func (r *m4Reducer) trimRetained() {
	if r.retained.bytes <= maxRetainedBytes {
		return
	}
	olderHalf := uint32(len(r.retained.batches)+1) / 2
	firstToStay := r.retained.oldestNumber() + olderHalf
	for series := range r.splitter.Len() {
		for columnIndex := range r.Columns {
			c := r.corners.At(series, columnIndex)
			if c.deferredLast.isSet() && c.deferredLast.batch < firstToStay {
				r.copyDeferredLast(c)
			}
		}
	}
	r.retained.releaseBefore(firstToStay)
}
