package algo

import (
	"slices"

	"tsthin/internal/table"
)

// Among many series, each row is for a while the last of its window, and copying them all is most of M4's work.
// So M4 retains the latest batches and only refers to such a row. Few are still last when their batch has to go.

const (
	// retainedBytes is how much the latest batches may take. All lanes retain the same ones.
	retainedBytes = 16 << 20
	// mostReferenced is about how many rows those batches have. With more series, every row would be copied in the end.
	mostReferenced = 32 << 10
)

// rowRef is a row of a retained batch. The zero value is none.
type rowRef struct {
	batch uint32 // counts from 1
	row   int32
}

// retainedBatches is the batches that are retained, oldest first.
type retainedBatches struct {
	batches  []*table.Batch
	released uint32
	bytes    int64
}

// retain returns the number of the batch. A live run feeds one batch many times, and it is retained only once.
func (l *retainedBatches) retain(b *table.Batch) uint32 {
	if n := len(l.batches); n == 0 || l.batches[n-1] != b {
		b.Retain()
		l.batches = append(l.batches, b)
		l.bytes += b.Bytes
	}
	return l.released + uint32(len(l.batches))
}

func (l *retainedBatches) rowsOf(row rowRef) *table.Rows {
	return &l.batches[row.batch-l.released-1].Rows
}

func (l *retainedBatches) release(count int) {
	for _, b := range l.batches[:count] {
		l.bytes -= b.Bytes
		b.Release()
	}
	l.batches = slices.Delete(l.batches, 0, count)
	l.released += uint32(count)
}

// retainIfWorthwhile retains the batch if its runs are short, so that their last rows need not be copied.
func (r *m4Reducer) retainIfWorthwhile(rows *table.Rows, runs []table.Run) {
	const longestRun = 8
	r.currentBatch = 0
	canRetain := rows.Batch != nil && rows == &rows.Batch.Rows && rows.Batch.Bytes <= retainedBytes
	hasTooManySeries := int(r.splitter.Len())*len(r.Columns) > mostReferenced
	if !r.Ends || r.splitter.Overlaps || !canRetain || hasTooManySeries {
		return
	}
	count := 0
	for _, run := range runs {
		count += run.Len()
	}
	if count < longestRun*len(runs) {
		r.currentBatch = r.latest.retain(rows.Batch)
	}
}

// setLast makes the i-th row a pane's last.
func (r *m4Reducer) setLast(c *corners, rows *table.Rows, i int) {
	if r.currentBatch == 0 {
		c.lastRef = rowRef{}
		r.pool.Replace(&c.last, rows, i)
		return
	}
	c.lastRef = rowRef{batch: r.currentBatch, row: int32(i)}
}

// holdLast copies a pane's last row, if that is only referred to.
func (r *m4Reducer) holdLast(c *corners) {
	if c.lastRef.batch != 0 {
		r.pool.Replace(&c.last, r.latest.rowsOf(c.lastRef), int(c.lastRef.row))
		c.lastRef = rowRef{}
	}
}

// releaseBatches lets the older half of the batches go once they take too much.
func (r *m4Reducer) releaseBatches() {
	if r.latest.bytes <= retainedBytes {
		return
	}
	count := (len(r.latest.batches) + 1) / 2
	lastToGo := r.latest.released + uint32(count)
	for series := range r.splitter.Len() {
		for column := range r.Columns {
			if c := r.corners.At(series, column); c.lastRef.batch <= lastToGo {
				r.holdLast(c)
			}
		}
	}
	r.latest.release(count)
}
