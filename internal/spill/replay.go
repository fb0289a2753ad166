package spill

import (
	"iter"
	"sort"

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

// find returns the segment that has a row, unless the file has failed.
func (l RowLog) find(row int64) (logSegment, bool) {
	switch {
	case l.store.disk.hasFailed():
		return logSegment{}, false
	case row >= l.tailSpan().From:
		return l.tailSegment(), true
	case len(l.segments) > 0 && row >= l.segments[0].From:
		return l.segments[sort.Search(len(l.segments), func(i int) bool { return l.segments[i].To > row })], true
	}
	return l.store.disk.find(l.spilled, row, l.store.columns)
}

// FirstPoints returns a column's cells in the first of some rows, as many as lie together. It has none after a failure.
func (l RowLog) FirstPoints(column int, rows Span) Points {
	s, found := l.find(rows.From)
	if !found {
		return Points{}
	}
	times, values := s.block.points(column, int(rows.From-s.origin), int(min(rows.To, s.To)-s.origin))
	return Points{First: rows.From, Times: times, Values: values}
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
		s, found := l.find(rows.From)
		if !found {
			return
		}
		lo := int(rows.From - s.origin)
		hi := int(min(rows.To, s.To) - s.origin)
		if firstWhole, endWhole := (lo+size-1)/size, hi/size; firstWhole < endWhole {
			l.summarizeAfresh(&s, column, lo, firstWhole*size, visit)
			lo = firstWhole * size
			ready := s.block.summaries(column, firstWhole, endWhole)
			for i := range ready {
				summary := &l.store.summary
				*summary = ready[i]
				summary.First.Row += s.origin
				summary.Last.Row += s.origin
				visit(s.spanOf(lo, lo+size), summary)
				lo += size
			}
		}
		l.summarizeAfresh(&s, column, lo, hi, visit)
		rows.From = s.origin + int64(hi)
	}
}

// summarizeAfresh reads a block's rows from lo up to hi.
func (l RowLog) summarizeAfresh(s *logSegment, column, lo, hi int, visit func(Span, *table.Summary)) {
	if lo == hi {
		return
	}
	times, values := s.block.points(column, lo, hi)
	for from := 0; from < len(times); from += table.SummaryRows {
		to := min(from+table.SummaryRows, len(times))
		span := s.spanOf(lo+from, lo+to)
		l.store.summary.Set(span.From, times[from:to], values.Floats[from:to])
		visit(span, &l.store.summary)
	}
}

// spanOf returns the numbers of the block's rows from lo up to hi.
func (s *logSegment) spanOf(lo, hi int) Span {
	return Span{From: s.origin + int64(lo), To: s.origin + int64(hi)}
}

// Hold puts a row in a pool.
func (l RowLog) Hold(row int64, pool *table.RowPool) table.Held {
	s, found := l.find(row)
	if !found {
		return 0
	}
	return s.block.hold(int(row-s.origin), pool)
}
