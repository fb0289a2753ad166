package spill

import (
	"math"
	"unsafe"

	"tsthin/internal/fsys"
	"tsthin/internal/table"
)

// entry is a record's key, and where the record ends in its block's data.
type entry struct {
	major int64
	minor uint32
	end   uint32
}

const entrySize = int(unsafe.Sizeof(entry{}))

func (e entry) key() Key { return Key{Major: e.major, Minor: e.minor} }

// block is some consecutive records of a segment: their entries, and then their data.
// The records never change, but the block may move from memory to disk.
type block struct {
	first, last Key
	count       int32
	size        int32
	content     []byte // nil if it is on disk
	file        *fsys.File
	offset      int64 // in file, or in the segment's content while the block is in memory
}

// open takes a block's content apart. The content must be aligned as an int64 is.
func (b *block) open(content []byte) (entries []entry, data []byte) {
	entries = unsafe.Slice((*entry)(unsafe.Pointer(unsafe.SliceData(content))), b.count)
	return entries, content[int(b.count)*entrySize:]
}

func alignTo8(size int) int { return (size + 7) &^ 7 }

// Segment is records in the order of their keys.
type Segment struct {
	blocks       []block
	content      []byte // of all blocks; nil if they are on disk
	drainedBelow int64  // the records below this major key have been drained
	merges       int    // how often its records have been merged to disk
}

// segmentOverhead is the memory of a segment beside its content.
const segmentOverhead = 192

// cost returns the bytes that the segment holds of the budget.
func (s *Segment) cost() int64 {
	if s.content == nil {
		return 0
	}
	return int64(cap(s.content)) + segmentOverhead
}

// pack copies sorted records into blocks of about blockSize bytes. It reuses spare if that is large enough.
func pack(records *Records, blockSize int, spare []byte) *Segment {
	total := records.size()
	padding := 8 * (total/blockSize + 1) // Each block is padded to a multiple of 8 bytes.
	s := &Segment{drainedBelow: math.MinInt64}
	if cap(spare) >= total+padding {
		s.content = spare[:0]
	} else {
		s.content = newContent(alignTo8(total + padding))
	}
	for from := 0; from < records.Len(); {
		to := from
		size := 0
		for to < records.Len() && size < blockSize {
			_, span := records.Locate(to)
			size += entrySize + int(span.End-span.Start)
			to++
		}
		start := len(s.content)
		s.content = s.content[:start+alignTo8(size)]
		b := block{count: int32(to - from), size: int32(alignTo8(size)), content: s.content[start:], offset: int64(start)}
		b.fill(records, from)
		s.blocks = append(s.blocks, b)
		from = to
	}
	return s
}

// newContent returns an empty buffer that is about to be filled.
func newContent(capacity int) []byte {
	const large = 64 << 10
	content := make([]byte, capacity)
	if capacity >= large {
		fsys.Prefault(content)
	}
	return content[:0]
}

func (b *block) fill(records *Records, from int) {
	entries, data := b.open(b.content)
	end := uint32(0)
	for i, it := range records.items[from:][:len(entries)] {
		end += copyRecord(data[end:], records.data, records.spans[it.record])
		entries[i] = entry{major: it.major, minor: it.minor, end: end}
	}
	b.first = entries[0].key()
	b.last = entries[len(entries)-1].key()
}

// Builder gathers one goroutine's records for a Sorter. The zero value is ready to use.
type Builder struct{ records Records }

// Add copies a record.
func (b *Builder) Add(key Key, record []byte) { b.End(key, append(b.Begin(), record...)) }

// Begin returns a buffer, to which the caller appends one record before it calls End. That saves the copy that Add makes.
func (b *Builder) Begin() []byte { return b.records.data }

// End adds the record that has been appended to the buffer from Begin.
func (b *Builder) End(key Key, buffer []byte) {
	b.records.add(key, table.Span{Start: uint32(len(b.records.data)), End: uint32(len(buffer))})
	b.records.data = buffer
}

// Size returns the bytes that the records would take in a segment.
func (b *Builder) Size() int64 { return int64(b.records.size()) }

// HasTies reports whether two of the records have the same key.
func (b *Builder) HasTies() bool {
	b.records.sortFrom(0)
	return b.records.HasTies()
}

// memoryBlockSize is small, because a stretch has to look into one block of every segment that it overlaps.
const memoryBlockSize = 8 << 10

// Segment sorts the records and hands them over. The builder is empty afterwards.
func (b *Builder) Segment() *Segment {
	b.records.sortFrom(0)
	segment := pack(&b.records, memoryBlockSize, nil)
	b.records.reset()
	b.records.data = table.Reuse(b.records.data)
	return segment
}
