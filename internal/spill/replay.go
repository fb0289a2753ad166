package spill

import (
	"iter"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// To replay a log is to read rows back by their numbers. Those rows must not have been trimmed. Once the temporary
// file has failed, replays stop short and Hold returns no row. The store's Err then reports why.

// Points is one column of some rows of a log. It lasts until the store is used again.
type Points struct {
	First  int64 // the number of its first row
	Times  []int64
	Values table.Numbers
}

// find returns the segment that has a row, or nil if the file has failed. It lasts until the store is used again.
func (l RowLog) find(row int64) *logSegment {
	store := l.store
	switch {
	case store.disk.hasFailed():
		return nil
	case row >= l.tailSpan().From:
		store.found = l.tailSegment()
		return &store.found
	case len(l.segments) > 0 && row >= l.segments[0].From:
		return searchSegments(l.segments, row)
	}
	var isFound bool
	store.found, isFound = store.disk.find(l.spilled, row, store.columns)
	if !isFound {
		return nil
	}
	return &store.found
}

// searchSegments returns the first segment that ends after a row.
// It does not use sort.Search, since a function call for each comparison costs too much.
func searchSegments(segments []logSegment, row int64) *logSegment {
	for len(segments) > 1 {
		half := len(segments) / 2
		if segments[half-1].To > row {
			segments = segments[:half]
		} else {
			segments = segments[half:]
		}
	}
	return &segments[0]
}

// blockIndexes returns the indexes in the block of those rows that lie in this segment. The first of the rows must lie in it.
func (s *logSegment) blockIndexes(rows Span) (lo, hi int) {
	return int(rows.From - s.origin), int(min(rows.To, s.To) - s.origin)
}

// FirstPoints returns a column's points for the leading part of rows that lies in one segment. It returns none after a failure.
func (l RowLog) FirstPoints(column int, rows Span) Points {
	s := l.find(rows.From)
	if s == nil {
		return Points{}
	}
	lo, hi := s.blockIndexes(rows)
	residuals := s.block.residuals(column, lo, hi)
	times, floats := s.block.floats(column, lo, hi)
	return Points{First: rows.From, Times: times, Values: table.Numbers{Floats: floats, Residuals: residuals, HasNull: true}}
}

// FirstFloats is a quicker FirstPoints that leaves out the residuals.
func (l RowLog) FirstFloats(column int, rows Span) (times []int64, values []float64) {
	s := l.find(rows.From)
	if s == nil {
		return nil, nil
	}
	lo, hi := s.blockIndexes(rows)
	return s.block.floats(column, lo, hi)
}

// Point returns one row's time and cell. They are zero after a failure.
func (l RowLog) Point(column int, row int64) (int64, number.Number) {
	oneRow := Span{From: row, To: row + 1}
	times, values := l.FirstFloats(column, oneRow)
	if len(times) == 0 {
		return 0, number.Number{}
	}
	if math.Abs(values[0]) < number.ExactFloats {
		return times[0], number.Number{Float: values[0]}
	}
	points := l.FirstPoints(column, oneRow) // A number this large may have a residual.
	if len(points.Times) == 0 {
		return 0, number.Number{}
	}
	return points.Times[0], points.Values.At(0)
}

// Points replays a column, one segment at a time. Each element is valid only until the next.
func (l RowLog) Points(column int, rows Span) iter.Seq[Points] {
	return func(yield func(Points) bool) {
		for rows.From < rows.To {
			points := l.FirstPoints(column, rows)
			if len(points.Times) == 0 || !yield(points) {
				return
			}
			rows.From += int64(len(points.Times))
		}
	}
}

// Summarize cuts some rows into groups of at most table.SummaryRows, and visits each group with a column's summary for it.
// It uses the summaries that the blocks have stored, and reads only the rows before and after those.
// visit must not keep the summary, or use the store.
func (l RowLog) Summarize(column int, rows Span, visit func(Span, *table.Summary)) {
	const size = table.SummaryRows
	for rows.From < rows.To {
		s := l.find(rows.From)
		if s == nil {
			return
		}
		lo, hi := s.blockIndexes(rows)
		// Stored summaries start at multiples of size. Only a segment on disk may have one for a shorter last group.
		if aligned := (lo + size - 1) / size * size; hi-aligned >= size || s.endsOnDisk(aligned, hi) {
			l.computeSummaries(s, column, lo, aligned, visit)
			lo = aligned
			stored := s.block.summaries(column, lo, hi)
			for i := range stored {
				summary := &l.store.summary
				*summary = stored[i]
				summary.First.Row += s.origin
				summary.Last.Row += s.origin
				end := min(lo+size, hi)
				visit(s.spanOf(lo, end), summary)
				lo = end
			}
		}
		l.computeSummaries(s, column, lo, hi, visit)
		rows.From = s.origin + int64(hi)
	}
}

// endsOnDisk reports whether there are rows from lo up to hi, and they are the last of a segment in the file.
func (s *logSegment) endsOnDisk(lo, hi int) bool {
	stored, isOnDisk := s.block.(*diskSegment)
	return isOnDisk && lo < hi && int64(hi) == stored.rows
}

// computeSummaries reads a block's rows from lo up to hi, and visits the summary of each group of them.
func (l RowLog) computeSummaries(s *logSegment, column, lo, hi int, visit func(Span, *table.Summary)) {
	if lo == hi {
		return
	}
	times, values := s.block.floats(column, lo, hi)
	for from := 0; from < len(times); from += table.SummaryRows {
		to := min(from+table.SummaryRows, len(times))
		span := s.spanOf(lo+from, lo+to)
		l.store.summary.Set(span.From, times[from:to], values[from:to])
		visit(span, &l.store.summary)
	}
}

// spanOf returns the numbers of the block's rows from lo up to hi.
func (s *logSegment) spanOf(lo, hi int) Span {
	return Span{From: s.origin + int64(lo), To: s.origin + int64(hi)}
}

// Hold copies a row into a pool.
func (l RowLog) Hold(row int64, pool *table.RowPool) table.Held {
	s := l.find(row)
	if s == nil {
		return 0
	}
	return s.block.hold(int(row-s.origin), pool)
}

// Borrowed returns the rows of the batch in which a row still lies, and the row's index there. It returns nil for any other row.
// The batch stays valid until the next call of ReleaseOldBatches, even if the log is trimmed.
func (l RowLog) Borrowed(row int64) (*table.Rows, int) {
	if len(l.segments) == 0 || row < l.segments[0].From || row >= l.tailSpan().From {
		return nil, 0
	}
	s := searchSegments(l.segments, row)
	if borrowed, isLoan := s.block.(*loan); isLoan {
		return &borrowed.batch.Rows, int(row - s.origin)
	}
	return nil, 0
}
