package lttb

import (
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
	// A piece grows until it has shortestPiece rows, or its share of a bucket cut into mostPieces.
	shortestPiece = table.SummaryRows / 2
	mostPieces    = 256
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
	if n := len(b.pieces); n > 0 && b.pieces[n-1].rows.Len() < max(shortestPiece, b.rows.Len()/mostPieces) {
		b.pieces[n-1].rows.To = rows.To
		b.pieces[n-1].Merge(summary)
		return
	}
	b.pieces = append(b.pieces, piece{rows: rows, Summary: *summary})
}
