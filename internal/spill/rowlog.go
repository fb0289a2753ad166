package spill

import (
	"slices"
	"unsafe"

	"tsthin/internal/table"
)

// Span is the rows of a series from From up to To, by their numbers in that series.
type Span struct{ From, To int64 }

// Len counts the rows.
func (s Span) Len() int64 { return s.To - s.From }

// RowLog keeps the rows of one series that an algorithm may come back to: their times, Numbers and records.
//
// A long run stays in its batch while that can be retained, and is copied after that. Short runs are packed into
// the log's tail, which becomes a copy once it is long enough. When the budget runs out, copies and tails go to disk.
//
// A RowLog is only a handle, and may be copied. Like its Store, it belongs to the lane's goroutine.
type RowLog struct {
	store *Store
	*logState
}

// logState has a log's rows in three parts, oldest first. Trimming may leave gaps between any two segments.
type logState struct {
	spilled    extent       // the newest segment on disk, which leads to those before
	segments   []logSegment // in memory
	tail       []byte       // the last tailRows rows
	count      int64        // of all rows so far
	tailRows   int32
	isInMemory bool // the log is listed in Store.logsInMemory
}

// logSegment is consecutive rows of a log that lie in one block.
type logSegment struct {
	Span
	origin int64 // the number that the block's first row would have in the series
	block  rowBlock
}

// rowBlock holds the rows of a segment. It is a loan, a copiedRows, a tailBlock or a diskSegment.
// Rows are counted from the block's start. The slices that it returns are valid until the store is used again.
type rowBlock interface {
	floats(column, lo, hi int) (times []int64, values []float64)
	// residuals returns none if all are zero.
	residuals(column, lo, hi int) []int16
	// summaries returns the summaries that the block has for the rows from lo up to hi. lo is a multiple of table.SummaryRows.
	summaries(column, lo, hi int) []table.Summary
	hold(i int, pool *table.RowPool) table.Held
}

const (
	// Copying fewer rows is cheaper than keeping track of a loan.
	minLoanRows = 4
	// A copy with this many rows gets no more, since its memory is freed only once all its rows are trimmed.
	fullCopyRows = 512

	segmentSize = int64(unsafe.Sizeof(logSegment{}))
)

// Len counts the rows that have been appended, trimmed ones too.
func (l RowLog) Len() int64 { return l.count }

// Append adds the series' next rows, from lo up to hi. They must have times. Their Texts are not kept.
func (l RowLog) Append(rows *table.Rows, lo, hi int) {
	l.store.columns = len(rows.Numbers)
	if rows.IsWholeBatch() && hi-lo >= minLoanRows {
		l.sealTail()
		span := Span{From: l.count, To: l.count + int64(hi-lo)}
		borrowed := l.store.borrow(rows.Batch, l.logState)
		l.insert(len(l.segments), logSegment{Span: span, origin: l.count - int64(lo), block: borrowed})
		l.count = span.To
	} else {
		for i := lo; i < hi; i++ {
			l.appendToTail(rows, i)
		}
	}
	l.store.makeRoom()
}

func (l RowLog) insert(index int, s logSegment) {
	oldCapacity := cap(l.segments)
	l.segments = slices.Insert(l.segments, index, s)
	l.store.charge(l.logState, int64(cap(l.segments)-oldCapacity)*segmentSize)
}

// copyFor makes a segment for some rows at an index in l.segments, and returns the copy to which the caller must append them.
// If possible, it extends the segment before that index, and does not make a new one.
func (l RowLog) copyFor(index int, rows Span) *copiedRows {
	if index > 0 {
		before := &l.segments[index-1]
		c, isCopy := before.block.(*copiedRows)
		isTrimmed := before.From > before.origin
		if isCopy && before.To == rows.From && c.Len < fullCopyRows && !isTrimmed {
			before.To = rows.To
			return c
		}
	}
	c := l.store.newCopy()
	l.insert(index, logSegment{Span: rows, origin: rows.From, block: c})
	return c
}

// copyOut replaces the segment at an index, which is on loan, by a copy.
func (l RowLog) copyOut(index int) {
	s := l.segments[index]
	borrowed := s.block.(*loan)
	l.segments = slices.Delete(l.segments, index, index+1)
	c := l.copyFor(index, s.Span)
	c.Append(&borrowed.batch.Rows, int(s.From-s.origin), int(s.To-s.origin))
	l.store.recharge(l.logState, c)
	l.store.drop(borrowed)
}

// firstNeeded returns the first of some rows that Trim has to keep, or rows.To if there is none.
func firstNeeded(rows Span, from int64, islands []Span) int64 {
	for _, island := range islands {
		if island.From < rows.To && island.To > rows.From {
			from = min(from, island.From)
		}
	}
	return min(max(from, rows.From), rows.To)
}

// Trim lets the log forget the rows before from, except for the islands, which are spans of earlier rows that are still needed.
func (l RowLog) Trim(from int64, islands []Span) {
	kept, seen := 0, 0
	for ; seen < len(l.segments) && l.segments[seen].From < from; seen++ {
		s := l.segments[seen]
		s.From = firstNeeded(s.Span, from, islands)
		if s.Len() == 0 {
			l.store.drop(s.block)
			continue
		}
		l.segments[kept] = s
		kept++
	}
	l.segments = slices.Delete(l.segments, kept, seen)
	l.trimTail(firstNeeded(l.tailSpan(), from, islands))
}

// spill moves the log's copies and its tail to disk. The file must have a log's rows in order,
// so a segment on loan is moved too if a copy comes after it.
func (l RowLog) spill() {
	l.sealTail()
	trailingLoans := 0
	for trailingLoans < len(l.segments) && l.segments[len(l.segments)-1-trailingLoans].isOnLoan() {
		trailingLoans++
	}
	for len(l.segments) > trailingLoans {
		if l.segments[0].isOnLoan() {
			l.copyOut(0)
		}
		oldest := l.segments[0]
		l.spilled = l.store.disk.write(l.spilled, oldest.Span, oldest.block.(*copiedRows))
		l.store.drop(oldest.block)
		l.segments = slices.Delete(l.segments, 0, 1)
	}
	l.store.used -= int64(cap(l.tail))
	l.tail = nil
	if trailingLoans == 0 {
		l.store.used -= int64(cap(l.segments)) * segmentSize
		l.segments = nil
	}
}

func (s *logSegment) isOnLoan() bool {
	_, isLoan := s.block.(*loan)
	return isLoan
}
