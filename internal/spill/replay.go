package spill

import (
	"iter"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// A log is replayed by the numbers of its rows, none of which may have been trimmed. Once the temporary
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
		return search(l.segments, row)
	}
	var isFound bool
	store.found, isFound = store.disk.find(l.spilled, row, store.columns)
	if !isFound {
		return nil
	}
	return &store.found
}

// search returns the first segment that ends after a row. It is written out, since a call for each probe costs too much.
func search(segments []logSegment, row int64) *logSegment {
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

// within returns where in the block the first of some rows lie.
func (s *logSegment) within(rows Span) (lo, hi int) {
	return int(rows.From - s.origin), int(min(rows.To, s.To) - s.origin)
}

// FirstPoints returns a column's cells in the first of some rows, as many as lie together. It has none after a failure.
func (l RowLog) FirstPoints(column int, rows Span) Points {
	s := l.find(rows.From)
	if s == nil {
		return Points{}
	}
	lo, hi := s.within(rows)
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
	lo, hi := s.within(rows)
	return s.block.floats(column, lo, hi)
}

// Point returns one row's time and cell. They are zero after a failure.
func (l RowLog) Point(column int, row int64) (int64, number.Number) {
	only := Span{From: row, To: row + 1}
	times, values := l.FirstFloats(column, only)
	if len(times) == 0 {
		return 0, number.Number{}
	}
	if math.Abs(values[0]) < number.ExactFloats {
		return times[0], number.Number{Float: values[0]}
	}
	points := l.FirstPoints(column, only)
	if len(points.Times) == 0 {
		return 0, number.Number{}
	}
	return points.Times[0], points.Values.At(0)
}

// Points replays a column. Each element lasts until the next.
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

// Summarize cuts some rows into stretches, and visits each with the summary of a column there. It uses the
// summaries that are at hand, and reads only the rows around those. visit must not keep a summary, or use the store.
func (l RowLog) Summarize(column int, rows Span, visit func(Span, *table.Summary)) {
	const size = table.SummaryRows
	for rows.From < rows.To {
		s := l.find(rows.From)
		if s == nil {
			return
		}
		lo, hi := s.within(rows)
		if aligned := (lo + size - 1) / size * size; hi-aligned >= size || s.endsOnDisk(aligned, hi) {
			l.summarizeAfresh(s, column, lo, aligned, visit)
			lo = aligned
			ready := s.block.summaries(column, lo, hi)
			for i := range ready {
				summary := &l.store.summary
				*summary = ready[i]
				summary.First.Row += s.origin
				summary.Last.Row += s.origin
				end := min(lo+size, hi)
				visit(s.spanOf(lo, end), summary)
				lo = end
			}
		}
		l.summarizeAfresh(s, column, lo, hi, visit)
		rows.From = s.origin + int64(hi)
	}
}

// endsOnDisk reports whether there are rows from lo up to hi, and they are the last of a segment in the file.
func (s *logSegment) endsOnDisk(lo, hi int) bool {
	stored, isOnDisk := s.block.(*diskSegment)
	return isOnDisk && lo < hi && int64(hi) == stored.rows
}

// summarizeAfresh reads a block's rows from lo up to hi.
func (l RowLog) summarizeAfresh(s *logSegment, column, lo, hi int, visit func(Span, *table.Summary)) {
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

// Hold puts a row in a pool.
func (l RowLog) Hold(row int64, pool *table.RowPool) table.Held {
	s := l.find(row)
	if s == nil {
		return 0
	}
	return s.block.hold(int(row-s.origin), pool)
}

// Borrowed returns the batch in which a row still lies and its index there, or nil.
// The batch stays until the next call of ReleaseOldBatches, even if the log is trimmed.
func (l RowLog) Borrowed(row int64) (*table.Rows, int) {
	if len(l.segments) == 0 || row < l.segments[0].From || row >= l.tailSpan().From {
		return nil, 0
	}
	s := search(l.segments, row)
	if borrowed, isLoan := s.block.(*loan); isLoan {
		return &borrowed.batch.Rows, int(row - s.origin)
	}
	return nil, 0
}
