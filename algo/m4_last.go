package algo

import (
	"slices"

	"tsthin/internal/table"
)

// Among many series, each row is for a while the last of its window, and copying them all is most of M4's work.
// So M4 retains the latest batches and only notes where such a row is. Few are still last when their batch has to go.

const (
	// retainedBytes is how much the latest batches may take. All lanes retain the same ones.
	retainedBytes = 16 << 20
	// mostNoted is about how many rows those batches have. With more series, every row would be copied in the end.
	mostNoted = 32 << 10
)

// noted is a row of a retained batch. The zero value is none.
type noted struct {
	batch uint32 // counts from 1
	row   int32
}

// latestBatches is the batches that are retained, oldest first.
type latestBatches struct {
	batches  []*table.Batch
	released uint32
	bytes    int64
}

// retain returns the number of the batch. A live run feeds one batch many times, and it is retained only once.
func (l *latestBatches) retain(b *table.Batch) uint32 {
	if n := len(l.batches); n == 0 || l.batches[n-1] != b {
		b.Retain()
		l.batches = append(l.batches, b)
		l.bytes += b.Bytes
	}
	return l.released + uint32(len(l.batches))
}

func (l *latestBatches) rowsOf(row noted) *table.Rows { return &l.batches[row.batch-l.released-1].Rows }

func (l *latestBatches) release(count int) {
	for _, b := range l.batches[:count] {
		l.bytes -= b.Bytes
		b.Release()
	}
	l.batches = slices.Delete(l.batches, 0, count)
	l.released += uint32(count)
}

// chooseNoting decides whether the last rows of these runs are noted or copied.
func (r *m4Reducer) chooseNoting(rows *table.Rows, runs []table.Run) {
	const longestRun = 8
	r.noting = 0
	canRetain := rows.Batch != nil && rows == &rows.Batch.Rows && rows.Batch.Bytes <= retainedBytes
	hasTooManySeries := int(r.splitter.Len())*len(r.Columns) > mostNoted
	if !r.Ends || r.splitter.Overlaps || !canRetain || hasTooManySeries {
		return
	}
	count := 0
	for _, run := range runs {
		count += run.Len()
	}
	if count < longestRun*len(runs) {
		r.noting = r.latest.retain(rows.Batch)
	}
}

// setLast makes the i-th row a pane's last.
func (r *m4Reducer) setLast(c *corners, rows *table.Rows, i int) {
	if r.noting == 0 {
		c.notedLast = noted{}
		r.pool.Replace(&c.last, rows, i)
		return
	}
	c.notedLast = noted{batch: r.noting, row: int32(i)}
}

// holdLast copies a pane's last row, if that is only noted.
func (r *m4Reducer) holdLast(c *corners) {
	if c.notedLast.batch != 0 {
		r.pool.Replace(&c.last, r.latest.rowsOf(c.notedLast), int(c.notedLast.row))
		c.notedLast = noted{}
	}
}

// releaseBatches lets the older half of the batches go once they take too much.
func (r *m4Reducer) releaseBatches() {
	if r.latest.bytes <= retainedBytes {
		return
	}
	count := (len(r.latest.batches) + 1) / 2
	newest := r.latest.released + uint32(count)
	for series := range r.splitter.Len() {
		for column := range r.Columns {
			if c := r.corners.At(series, column); c.notedLast.batch <= newest {
				r.holdLast(c)
			}
		}
	}
	r.latest.release(count)
}
