package parquet

import (
	"encoding/binary"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

type block struct {
	cursor   *cursor
	row, end int64   // in the file
	pages    []*page // by leaf; nil for those that are not read
	ahead    *page
	speller  speller
	record   []byte
}

func (b *block) reset(c *cursor) {
	for _, p := range b.pages {
		p.release()
	}
	b.cursor, b.pages, b.speller.shape = c, table.Resize(b.pages, len(c.file.shape.leaves)), c.file.shape
	clear(b.pages)
}

// Load first takes the pages that no other worker is at, and then waits for the rest.
func (b *block) Load() error {
	for _, wait := range []bool{false, true} {
		for _, t := range b.cursor.tracks {
			if !t.eager {
				continue
			}
			if err := b.pages[t.leaf].load(wait); err != nil && wait {
				return err
			}
		}
	}
	return nil
}

func (b *block) Ahead() func() {
	p := b.ahead
	if b.ahead = nil; p == nil {
		return nil
	}
	return func() {
		_ = p.load(false) // The block that needs the page reports its error.
		p.release()
	}
}

func (b *block) Len() int               { return int(b.end - b.row) }
func (b *block) Lines() int64           { return 0 }
func (b *block) Line(row int) int64     { return b.row + int64(row) }
func (b *block) Faults() []table.BadRow { return nil }
func (b *block) Novel() []table.Novelty { return nil }

// Size is the block's share of its pages, allowing for their codes and offsets.
func (b *block) Size() (size int64) {
	for _, p := range b.pages {
		for i := 0; p != nil && i < len(p.pieces); i++ {
			size += (int64(p.pieces[i].header.UncompressedPageSize)/(p.end-p.row) + 8) * (b.end - b.row)
		}
	}
	return size
}

func (b *block) AppendRecord(dst []byte, row int) []byte {
	dst = b.appendLeaves(dst, row, 0, len(b.pages))
	switch file := b.cursor.file; {
	case !file.endsInLabel:
		return dst
	case file.labels == nil:
		return parquetrow.AppendNoLabel(dst)
	default:
		return parquetrow.AppendLabel(dst, file.labels.At(b.row+int64(row)))
	}
}

func (b *block) appendLeaves(dst []byte, row, first, end int) []byte {
	for i := first; i < end; i++ {
		l, p := &b.speller.shape.leaves[i], b.pages[i]
		if p != nil && (!p.ready.Load() || p.err != nil) && p.load(true) != nil {
			b.cursor.failure.Store(&p.err)
			p = nil
		}
		if p == nil {
			dst = l.AppendAbsent(dst)
			continue
		}
		entry := int(b.row-p.row) + row
		if l.Repetition == 0 {
			dst = p.appendEntry(dst, l.Definition, entry)
			continue
		}
		from, to := int(p.rowStarts[entry]), int(p.rowStarts[entry+1])
		dst = binary.AppendUvarint(dst, uint64(to-from))
		for entry := from; entry < to; entry++ {
			dst = p.appendEntry(append(dst, p.repetitions[entry]), l.Definition, entry)
		}
	}
	return dst
}

func (d *decoded) appendEntry(dst []byte, highest byte, entry int) []byte {
	if len(d.valuesBefore) > 0 && d.definitions[entry] != highest {
		return append(dst, d.definitions[entry])
	}
	return append(append(dst, highest), d.value(d.valueIndex(entry))...)
}

func (b *block) Cell(column, row int) table.Cell {
	c := b.speller.shape.columns[column]
	b.record, b.speller.text = b.appendLeaves(b.record[:0], row, c.first, c.end), b.speller.text[:0]
	var cell table.Cell
	b.speller.cell(&cell, c, b.record)
	return cell
}

func (b *block) Repeats() []format.Repeat  { return nil }
func (b *block) MayHoldDecimalComma() bool { return false }
