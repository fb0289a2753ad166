package spill

import (
	"iter"
	"slices"
	"sort"

	"tsthin/internal/table"
)

// RowLog keeps the rows of one series that an algorithm may come back to, by
// their number in the series. They stay in their batch while that lasts, are
// copied if they outlive it, and go to disk when the budget runs out.
type RowLog struct {
	shelf    *Store
	segments []*segment
	count    int64
}

// segment is consecutive rows in one of three states: on loan, copied, or on disk.
type segment struct {
	log        *RowLog
	first, end int64
	needed     int64 // no row before this is wanted any more
	loan       *table.Rows
	copied     *table.RowBuffer
	cost       int64 // reserved for the copy
	slot       int   // in the shelf's list of copies
	offset     int64 // on disk
}

const (
	// Copying so few rows is cheaper than keeping track of a loan.
	shortRun = 16
	// Copies stop growing here, so that their rows can be dropped soon after their time.
	fullSegment = 512
)

// Append adds the series' next rows.
func (l *RowLog) Append(run *table.Rows) {
	first := l.count
	l.count += int64(run.Len)
	if run.Batch == nil || run.Len < shortRun {
		l.copyIn(len(l.segments), first, run, 0)
		return
	}
	s := &segment{log: l, first: first, end: l.count, needed: first, loan: l.shelf.view(run)}
	l.segments = append(l.segments, s)
	l.shelf.borrow(run.Batch, s)
}

// copyIn copies the run's rows from lo on, numbered from first, to the given place among the segments.
func (l *RowLog) copyIn(place int, first int64, run *table.Rows, lo int) {
	l.shelf.makeRoom(run, run.Len-lo)
	var s *segment
	if place > 0 {
		s = l.segments[place-1]
	}
	if s == nil || s.copied == nil || s.end != first || s.copied.Len >= fullSegment || s.needed > s.first && s.copied.Len >= shortRun {
		s = &segment{log: l, first: first, needed: first}
		l.shelf.admit(s, len(run.Numbers))
		l.segments = slices.Insert(l.segments, place, s)
	}
	s.copied.Append(run, lo, run.Len)
	s.end = first + int64(run.Len-lo)
	l.shelf.charge(s)
}

// copyOut ends a loan by copying the rows that are still needed.
func (s *segment) copyOut() {
	if s.loan == nil {
		return
	}
	l, place := s.log, s.log.find(s.first)
	l.segments = slices.Delete(l.segments, place, place+1)
	l.copyIn(place, s.needed, s.loan, int(s.needed-s.first))
	l.shelf.drop(s)
}

// find returns the first segment that ends after a row.
func (l *RowLog) find(row int64) int {
	return sort.Search(len(l.segments), func(i int) bool { return l.segments[i].end > row })
}

// Span is the rows from From up to To.
type Span struct{ From, To int64 }

// Trim forgets the rows before from, but for those in the islands.
func (l *RowLog) Trim(from int64, islands []Span) {
	kept := l.segments[:0]
	for i, s := range l.segments {
		if s.first >= from {
			kept = append(kept, l.segments[i:]...)
			break
		}
		needed := from
		for _, island := range islands {
			if island.From < s.end && island.To > s.first {
				needed = min(needed, island.From)
			}
		}
		if s.needed = max(needed, s.first); needed < s.end {
			kept = append(kept, s)
		} else {
			l.shelf.drop(s)
		}
	}
	clear(l.segments[len(kept):])
	l.segments = kept
}

// Points is a stretch of one column, valid until the log is used again.
type Points struct {
	First  int64 // the number of its first row
	Times  []int64
	Values table.Numbers
}

// Points replays a column. It stops early if the disk fails, which the shelf's Err then reports.
func (l *RowLog) Points(column int, rows Span) iter.Seq[Points] {
	return func(yield func(Points) bool) {
		for i := l.find(rows.From); i < len(l.segments) && l.segments[i].first < rows.To; i++ {
			if points, ok := l.segments[i].points(column, rows); !ok || !yield(points) {
				return
			}
		}
	}
}

func (s *segment) points(column int, rows Span) (Points, bool) {
	first := max(rows.From, s.first)
	lo, hi := int(first-s.first), int(min(rows.To, s.end)-s.first)
	if run := s.inMemory(); run != nil {
		return Points{first, run.Times[lo:hi], run.Numbers[column].Slice(lo, hi)}, true
	}
	times, values, ok := s.log.shelf.readPoints(s, column, lo, hi)
	return Points{first, times, values}, ok
}

func (s *segment) inMemory() *table.Rows {
	if s.copied != nil {
		return &s.copied.Rows
	}
	return s.loan
}

// Hold returns a row from the pool.
func (l *RowLog) Hold(row int64, pool *table.RowPool) *table.Row {
	s := l.segments[l.find(row)]
	if run := s.inMemory(); run != nil {
		return pool.Hold(run, int(row-s.first))
	}
	return l.shelf.readRow(s, int(row-s.first), pool)
}
