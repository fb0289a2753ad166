package spill

import (
	"encoding/binary"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// With many series, most runs are a single row. Appending such a row to a copy would touch one slice for each column.
// So a log first packs its newest rows into a single slice, its tail. A row there consists of its length, its position,
// its time, its numbers as table.Rows.AppendCellsButTexts packs them, and its record.

// A tail that reaches either of these limits is moved to a copy.
const (
	fullTailRows = 32
	fullTailSize = 8 << 10
)

func (l RowLog) tailSpan() Span { return Span{From: l.count - int64(l.tailRows), To: l.count} }

// Prefetch brings the logs of some runs' series into the processor's cache, and then the room at the ends of their tails.
func (s *Store) Prefetch(runs []table.Run) {
	const usualRowSize = 128
	for _, run := range runs {
		simd.Prefetch(s.logs.At(run.Series))
	}
	for _, run := range runs {
		tail := s.logs.At(run.Series).tail
		simd.PrefetchSlice(tail[len(tail):min(len(tail)+usualRowSize, cap(tail))])
	}
}

func (l RowLog) appendToTail(rows *table.Rows, i int) {
	packed := binary.LittleEndian.AppendUint64(l.store.packed[:0], uint64(rows.Position(i)))
	packed = binary.LittleEndian.AppendUint64(packed, uint64(rows.Times[i]))
	packed = rows.AppendCellsButTexts(packed, i)
	packed = rows.AppendRecord(packed, i)
	l.store.packed = table.Reuse(packed)

	oldCapacity := cap(l.tail)
	l.tail = table.PackBytes(l.tail, packed)
	l.store.charge(l.logState, int64(cap(l.tail)-oldCapacity))
	l.tailRows++
	l.count++
	if l.tailRows == fullTailRows || len(l.tail) >= fullTailSize {
		l.sealTail()
	}
}

// cutTailRow takes the first row of a tail apart.
func cutTailRow(tail []byte) (position, time int64, packed, rest []byte) {
	row, rest := table.UnpackBytes(tail)
	return int64(binary.LittleEndian.Uint64(row)), int64(binary.LittleEndian.Uint64(row[8:])), row[16:], rest
}

// sealTail moves the tail's rows to the segments.
func (l RowLog) sealTail() {
	if l.tailRows == 0 {
		return
	}
	c := l.copyFor(len(l.segments), l.tailSpan())
	simd.PrefetchSlice(l.tail)
	for tail := l.tail; len(tail) > 0; {
		position, time, packed, rest := cutTailRow(tail)
		c.Unpack(position, time, packed)
		tail = rest
	}
	l.store.recharge(l.logState, c)
	l.tail = l.tail[:0]
	l.tailRows = 0
}

// trimTail drops the tail's rows before from.
func (l RowLog) trimTail(from int64) {
	trimmedCount := from - l.tailSpan().From
	if trimmedCount == 0 {
		return
	}
	rest := l.tail
	for range trimmedCount {
		_, rest = table.UnpackBytes(rest)
	}
	l.tail = append(l.tail[:0], rest...)
	l.tailRows -= int32(trimmedCount)
}

// tailSegment returns the tail as a segment, for a replay. The segment is valid until the store opens another tail.
func (l RowLog) tailSegment() logSegment {
	t := &l.store.openTail
	if t.log != l.logState || t.span != l.tailSpan() {
		t.open(l)
	}
	return logSegment{Span: t.span, origin: t.span.From, block: t}
}

// tailBlock is a tail as a rowBlock. Its times and numbers are unpacked at once, and the rest of a row only by hold.
type tailBlock struct {
	copiedRows
	log     *logState
	span    Span
	starts  []int           // of each row in the tail
	heldRow table.RowBuffer // reused by hold
}

func (t *tailBlock) open(l RowLog) {
	t.log = l.logState
	t.span = l.tailSpan()
	t.reset(l.store.columns)
	t.starts = t.starts[:0]
	simd.PrefetchSlice(l.tail)
	for tail := l.tail; len(tail) > 0; {
		t.starts = append(t.starts, len(l.tail)-len(tail))
		_, time, packed, rest := cutTailRow(tail)
		t.UnpackNumbers(time, packed)
		tail = rest
	}
	t.Len = len(t.starts)
}

func (t *tailBlock) hold(i int, pool *table.RowPool) table.Held {
	position, time, packed, _ := cutTailRow(t.log.tail[t.starts[i]:])
	t.heldRow.Reset(len(t.Numbers), 0)
	t.heldRow.Unpack(position, time, packed)
	return pool.Hold(&t.heldRow.Rows, 0)
}
