package lttb

import (
	"math/bits"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// bucket is the summary of the points that one is picked from, as a whole and in pieces.
type bucket struct {
	series int32
	rows   spill.Span
	total  table.Summary
	pieces []piece // those with a finite point
}

// piece is consecutive rows of a bucket.
type piece struct {
	rows spill.Span
	table.Summary
}

const (
	// A piece grows until it has shortestPiece rows, or its share of a bucket cut into maxPieces.
	shortestPiece = table.SummaryRows / 2
	maxPieces     = 256
)

// load makes b the bucket of some rows.
func (b *bucket) load(t track, rows spill.Span) {
	b.series = t.series
	b.rows = rows
	b.pieces = b.pieces[:0]
	b.total = table.Summary{}
	t.log.Summarize(t.index, rows, b.add)
	for i := range b.pieces {
		b.total.Merge(&b.pieces[i].Summary)
	}
	// Only the two ends of a level line can win, so more pieces would only make for ties.
	if len(b.pieces) > 1 && b.total.IsFlat() {
		b.pieces = append(b.pieces[:0], piece{rows: rows, Summary: b.total})
	}
}

func (b *bucket) add(rows spill.Span, summary *table.Summary) {
	if summary.Count == 0 {
		b.total.Merge(summary)
		return
	}
	if n := len(b.pieces); n > 0 && b.pieces[n-1].rows.Len() < max(shortestPiece, b.rows.Len()/maxPieces) {
		b.pieces[n-1].rows.To = rows.To
		b.pieces[n-1].Merge(summary)
		return
	}
	b.pieces = append(b.pieces, piece{rows: rows, Summary: *summary})
}

// recentBuckets keeps buckets from their closing until they are decided, which saves summarizing them again.
// Series share its slots, so a slot may have come to hold another bucket.
type recentBuckets struct {
	columns int
	mask    int32     // picks a series' row of slots
	slots   []*bucket // a row for long buckets, and then the rows for short ones
}

func newRecentBuckets(columns int) recentBuckets {
	const maxSlots = 1024
	rows := 1 << bits.Len(uint(maxSlots/2/max(columns, 1)))
	return recentBuckets{columns: columns, mask: int32(rows - 1), slots: make([]*bucket, (1+rows)*columns)}
}

// slotOf gives a column's long buckets a single slot, since their pieces take much memory.
func (r *recentBuckets) slotOf(t track, rows spill.Span) **bucket {
	const longestShort = 512
	index := t.column
	if rows.Len() <= longestShort {
		index += int(1+t.series&r.mask) * r.columns
	}
	if r.slots[index] == nil {
		r.slots[index] = new(bucket)
	}
	return &r.slots[index]
}
