package lttb

import (
	"math/bits"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// bucket summarizes the points of a bucket, as a whole and in pieces. The points themselves stay in the row log.
type bucket struct {
	series int32
	rows   spill.Span
	total  table.Summary
	pieces []piece // only the pieces that have a finite point
}

// piece is consecutive rows of a bucket.
type piece struct {
	rows spill.Span
	table.Summary
}

const (
	// A piece grows until it has at least minPieceRows rows, and at least 1/maxPieces of the bucket's rows.
	minPieceRows = table.SummaryRows / 2
	maxPieces    = 256
)

// load fills b with the summary of a span of rows, and reuses its buffer.
func (b *bucket) load(sc seriesColumn, rows spill.Span) {
	b.series = sc.series
	b.rows = rows
	b.pieces = b.pieces[:0]
	b.total = table.Summary{}
	sc.log.Summarize(sc.numbersIndex, rows, b.addSummary)
	for i := range b.pieces {
		b.total.Merge(&b.pieces[i].Summary)
	}
	// If all values are equal, only the first or the last point can win. Several pieces would only lead to ties.
	if len(b.pieces) > 1 && b.total.IsFlat() {
		b.pieces = append(b.pieces[:0], piece{rows: rows, Summary: b.total})
	}
}

// addSummary adds the bucket's next rows to its last piece, or starts a new piece with them.
func (b *bucket) addSummary(rows spill.Span, summary *table.Summary) {
	if summary.Count == 0 {
		b.total.Merge(summary) // The rows have no finite point, but they may set HasPoint.
		return
	}
	if n := len(b.pieces); n > 0 && b.pieces[n-1].rows.Len() < max(minPieceRows, b.rows.Len()/maxPieces) {
		b.pieces[n-1].rows.To = rows.To
		b.pieces[n-1].Merge(summary)
		return
	}
	b.pieces = append(b.pieces, piece{rows: rows, Summary: *summary})
}

// bucketCache keeps the summaries of waiting buckets, so that they need not be made again when the buckets are decided.
// Series share the slots, so a caller must check that a slot still holds the bucket that it wants.
type bucketCache struct {
	columns    int
	seriesMask int32 // maps a series to its set of slots for short buckets
	// slots consists of sets with a slot for each column. The first set is for long buckets, and the others for short ones.
	slots []*bucket
}

func newBucketCache(columns int) bucketCache {
	const maxSlots = 1024
	sets := 1 << bits.Len(uint(maxSlots/2/max(columns, 1)))
	return bucketCache{columns: columns, seriesMask: int32(sets - 1), slots: make([]*bucket, (1+sets)*columns)}
}

// slotOf returns the slot for a bucket. All series share one slot for a column's long buckets, whose pieces take much memory.
func (c *bucketCache) slotOf(sc seriesColumn, rows spill.Span) **bucket {
	const maxShortRows = 512
	index := sc.column
	if rows.Len() <= maxShortRows {
		index += int(1+sc.series&c.seriesMask) * c.columns
	}
	if c.slots[index] == nil {
		c.slots[index] = new(bucket)
	}
	return &c.slots[index]
}
