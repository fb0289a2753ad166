package parquet

import (
	"encoding/binary"
	"sync/atomic"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// block is a range of rows, with a reference to the page of each leaf that holds them.
// It keeps those pages until it is released, or handed back to a cursor as a spare.
//
// Once a block is loaded, any number of goroutines may call AppendRecord concurrently.
// One more goroutine may call the other methods meanwhile.
type block struct {
	cursor           *cursor
	schema           *schema
	firstRow, endRow int64       // in the file
	pages            []*page     // by leaf; nil for those that are not read
	prefetch         *page       // a later page for WorkForLaterBlocks to decode, or nil
	gaveRecord       atomic.Bool // AppendRecord has been called

	// These are scratch space, which AppendRecord does not use.
	valueIndexes []int32
	cellRecord   []byte
	cells        cellDecoder
}

func (b *block) reset(c *cursor) {
	b.Release()
	b.cursor = c
	b.gaveRecord.Store(false)
	b.schema = c.file.schema
	b.cells.schema = b.schema
	b.pages = table.Resize(b.pages, len(b.schema.leaves))
	clear(b.pages)
}

// Load decodes the pages of the eager leaves.
// It first takes those that no other worker is decoding, and then waits for the rest.
func (b *block) Load() error {
	for _, queue := range b.cursor.queues {
		if queue.eager {
			b.pages[queue.leaf].tryLoad()
		}
	}
	for _, queue := range b.cursor.queues {
		if !queue.eager {
			continue
		}
		if err := b.pages[queue.leaf].load(); err != nil {
			return err
		}
	}
	return nil
}

func (b *block) WorkForLaterBlocks() func() {
	p := b.prefetch
	if p == nil {
		return nil
	}
	b.prefetch = nil
	return func() {
		p.tryLoad()
		p.release()
	}
}

func (b *block) Len() int           { return int(b.endRow - b.firstRow) }
func (b *block) Line(row int) int64 { return b.firstRow + int64(row) }

// Lines is zero, because Line counts from the start of the file already.
func (b *block) Lines() int64 { return 0 }

func (b *block) UnsplitLines() []table.BadRow  { return nil }
func (b *block) NewColumns() []table.NewColumn { return nil }
func (b *block) Repeats() []format.Repeat      { return nil }
func (b *block) MayHoldDecimalComma() bool     { return false }

// Size is the block's share of its pages.
func (b *block) Size() int64 {
	var size int64
	for _, p := range b.pages {
		if p != nil {
			size += p.size * int64(b.Len()) / (p.endRow - p.firstRow)
		}
	}
	return size
}

// AppendRecord appends a row as a record, and decodes any page that Load left out.
// If such a page is damaged, the record gets a null in its place, and the cursor's Err returns the error.
func (b *block) AppendRecord(dst []byte, row int) []byte {
	if !b.gaveRecord.Load() && !b.gaveRecord.Swap(true) {
		b.cursor.blocksWithRecords.Add(1)
	}
	dst = b.appendLeafEntries(dst, row, 0, len(b.pages))
	switch file := b.cursor.file; {
	case !file.endsInLabel:
		return dst
	case file.labels == nil:
		return parquetrow.AppendNoLabel(dst)
	default:
		return parquetrow.AppendLabel(dst, file.labels.At(b.firstRow+int64(row)))
	}
}

// appendLeafEntries appends the part of a row's record that belongs to the leaves from firstLeaf up to endLeaf.
func (b *block) appendLeafEntries(dst []byte, row, firstLeaf, endLeaf int) []byte {
	for i := firstLeaf; i < endLeaf; i++ {
		l := &b.schema.leaves[i]
		p := b.pages[i]
		isUsable := p != nil && (p.isReady() || b.loadLazily(p))
		if !isUsable {
			dst = l.AppendAbsent(dst)
			continue
		}
		rowInPage := int(b.firstRow-p.firstRow) + row
		switch {
		case l.MaxRepetition > 0:
			dst = p.appendList(dst, l.MaxDefinition, rowInPage)
		case l.Width == 8 && !p.hasNulls():
			// This is the common case. It makes no call, so the processor can overlap the cache misses of several leaves.
			dst = append(dst, l.MaxDefinition)
			dst = binary.LittleEndian.AppendUint64(dst, p.word(rowInPage))
		default:
			dst = p.appendEntry(dst, l.MaxDefinition, rowInPage)
		}
	}
	return dst
}

// loadLazily decodes a page that Load left out, and reports whether that succeeded.
func (b *block) loadLazily(p *page) bool {
	if p.load() != nil {
		b.cursor.noteFailure(p)
		return false
	}
	return true
}

func (d *pageData) appendList(dst []byte, maxDefinition byte, row int) []byte {
	first, end := int(d.rowStarts[row]), int(d.rowStarts[row+1])
	dst = binary.AppendUvarint(dst, uint64(end-first))
	for entry := first; entry < end; entry++ {
		dst = append(dst, d.repetitions[entry])
		dst = d.appendEntry(dst, maxDefinition, entry)
	}
	return dst
}

func (d *pageData) appendEntry(dst []byte, maxDefinition byte, entry int) []byte {
	if d.hasNulls() && !d.hasValueAt(entry) {
		return append(dst, d.definitions[entry])
	}
	dst = append(dst, maxDefinition)
	return append(dst, d.value(d.valueIndex(entry))...)
}

func (b *block) Cell(column, row int) table.Cell {
	c := b.schema.columns[column]
	b.cellRecord = b.appendLeafEntries(b.cellRecord[:0], row, c.firstLeaf, c.endLeaf)
	b.cells.reset()
	var cell table.Cell
	b.cells.decode(&cell, c, b.cellRecord)
	return cell
}
