package algo

import (
	"slices"

	"tsthin/internal/table"
)

// Where many series are interleaved, nearly every row becomes the last of its pane, until the next row of its series.
// Copying them all would be most of M4's work. So M4 retains the newest batches, and only notes where a last row is.
// It copies that row only when the window closes or the batch is released. Most rows are never copied, since
// a later row of their series has become the last by then.

const (
	// maxRetainedBytes is how much the retained batches may take. Each lane applies it by itself.
	// The lanes mostly retain the same batches, so their total is about this much too.
	maxRetainedBytes = 16 << 20
	// maxDeferredLasts bounds the product of the numbers of series and columns. With more, a batch is usually released
	// before its series get their next rows, so deferring saves no copy.
	maxDeferredLasts = 32 << 10
	// longRun is the mean run length at or above which one copy per run costs little.
	longRun = 8
	// minOwnShare is the fraction of a batch's rows that must belong to a lane's series for the lane to retain the batch.
	// Lanes that have only a rare row would each retain different batches, and save next to nothing.
	minOwnShare = 1.0 / 32
)

// rowRef is a row of a retained batch. The zero value is none.
type rowRef struct {
	batch uint32 // the batch's number in retainedBatches
	row   int32
}

// retainedBatches is a queue of batches. They are numbered from 1, in the order that they came.
type retainedBatches struct {
	batches  []*table.Batch // oldest first
	released uint32         // how many batches have left the queue
	bytes    int64
}

// add retains a batch, unless it is the newest already. One batch may be fed in several calls.
func (q *retainedBatches) add(b *table.Batch) {
	if n := len(q.batches); n == 0 || q.batches[n-1] != b {
		b.Retain()
		q.batches = append(q.batches, b)
		q.bytes += b.Bytes
	}
}

// newest returns the number of the batch that was added last.
func (q *retainedBatches) newest() uint32 { return q.released + uint32(len(q.batches)) }

func (q *retainedBatches) rowsOf(ref rowRef) *table.Rows {
	return &q.batches[ref.batch-q.released-1].Rows
}

func (q *retainedBatches) releaseOldest(count int) {
	for _, b := range q.batches[:count] {
		q.bytes -= b.Bytes
		b.Release()
	}
	q.batches = slices.Delete(q.batches, 0, count)
	q.released += uint32(count)
}

// isWorthRetaining reports whether the rows' batch can be retained, and whether that saves many copies.
func (r *m4Reducer) isWorthRetaining(rows *table.Rows, runs []table.Run) bool {
	if !r.Ends {
		return false // No last row is kept.
	}
	if r.splitter.Overlaps {
		return false // Corners then outlive their pane, and trimRetained looks only at those of the current panes.
	}
	// A rowRef holds an index into a batch's own rows, so these rows must not be a copy or a view of them.
	areBatchRows := rows.Batch != nil && rows == &rows.Batch.Rows
	canRetain := areBatchRows && rows.Batch.Bytes <= maxRetainedBytes
	hasTooManySeries := int(r.splitter.Len())*len(r.Columns) > maxDeferredLasts
	if !canRetain || hasTooManySeries {
		return false
	}
	count := 0
	for _, run := range runs {
		count += run.Len()
	}
	areRunsShort := count < longRun*len(runs)
	hasFairShare := float64(count) >= minOwnShare*float64(rows.Len)
	return areRunsShort && hasFairShare
}

// setLast makes the i-th row a pane's last, if last rows are kept.
func (r *m4Reducer) setLast(c *corners, rows *table.Rows, i int) {
	switch {
	case r.defersCopies: // This implies Ends.
		c.deferredLast = rowRef{batch: r.retained.newest(), row: int32(i)}
	case r.Ends:
		c.deferredLast = rowRef{}
		r.pool.Replace(&c.last, rows, i)
	}
}

// copyDeferredLast brings c.last up to date.
func (r *m4Reducer) copyDeferredLast(c *corners) {
	if c.deferredLast != (rowRef{}) {
		r.pool.Replace(&c.last, r.retained.rowsOf(c.deferredLast), int(c.deferredLast.row))
		c.deferredLast = rowRef{}
	}
}

// trimRetained releases the older half of the batches once they exceed maxRetainedBytes.
// It first copies the deferred last rows that lie in that half.
func (r *m4Reducer) trimRetained() {
	if r.retained.bytes <= maxRetainedBytes {
		return
	}
	count := (len(r.retained.batches) + 1) / 2
	newestToGo := r.retained.released + uint32(count)
	for series := range r.splitter.Len() {
		for column := range r.Columns {
			c := r.corners.At(series, column)
			if c.deferredLast != (rowRef{}) && c.deferredLast.batch <= newestToGo {
				r.copyDeferredLast(c)
			}
		}
	}
	r.retained.releaseOldest(count)
}
