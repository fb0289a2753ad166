package spill

import (
	"encoding/binary"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// With many series, most runs are a single row. A log's tail takes such a row in one piece, where a copy
// would have it in a slice for each column. A row there is its position, its time and the rest as
// table.Rows.AppendCells packs it, with its record, and all that after its length.

// A tail of so many rows, or so many bytes, is moved to a copy.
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
	textless := *rows
	textless.Texts = nil
	packed = textless.AppendCells(packed, i)
	packed = rows.AppendRecord(packed, i)
	l.store.packed = table.Reuse(packed)

	room := cap(l.tail)
	l.tail = table.PackBytes(l.tail, packed)
	l.store.charge(l.logState, int64(cap(l.tail)-room))
	l.tailRows++
	l.count++
	if l.tailRows == fullTailRows || len(l.tail) >= fullTailSize {
		l.sealTail()
	}
}

func unpackTail(into *copiedRows, tail []byte) {
	simd.PrefetchSlice(tail)
	for len(tail) > 0 {
		var packed []byte
		packed, tail = table.UnpackBytes(tail)
		position := int64(binary.LittleEndian.Uint64(packed))
		time := int64(binary.LittleEndian.Uint64(packed[8:]))
		into.Unpack(position, time, packed[16:])
	}
}

// sealTail moves the tail's rows to the segments.
func (l RowLog) sealTail() {
	if l.tailRows == 0 {
		return
	}
	c := l.copyFor(len(l.segments), l.tailSpan())
	unpackTail(c, l.tail)
	l.store.recharge(l.logState, c)
	l.tail = l.tail[:0]
	l.tailRows = 0
}

// trimTail drops the tail's rows before from.
func (l RowLog) trimTail(from int64) {
	gone := from - l.tailSpan().From
	if gone == 0 {
		return
	}
	rest := l.tail
	for range gone {
		_, rest = table.UnpackBytes(rest)
	}
	l.tail = append(l.tail[:0], rest...)
	l.tailRows -= int32(gone)
}

// tailSegment unpacks the tail for a replay. That lasts until another tail is asked for.
func (l RowLog) tailSegment() logSegment {
	s := l.store
	if s.unpackedOf != l.logState || s.unpackedRows != l.tailSpan() {
		s.unpacked.reset(s.columns)
		unpackTail(&s.unpacked, l.tail)
		s.unpackedOf = l.logState
		s.unpackedRows = l.tailSpan()
	}
	return logSegment{Span: s.unpackedRows, origin: s.unpackedRows.From, block: &s.unpacked}
}
