package parquetrow

import (
	"bytes"
	"encoding/binary"
)

// Column holds one leaf's entries for many rows, with the levels and values in separate buffers, as a page needs them.
// It owns those buffers: the methods that add rows copy them.
type Column struct {
	Leaf
	Repetitions []byte // by entry; empty outside lists
	Definitions []byte // by entry
	Plain       []byte // the values that are not null, end to end
}

// Offset is a place between two rows of a Column. Entries is an index into the levels, and Bytes an index into Plain.
type Offset struct{ Entries, Bytes int }

// Reset drops the rows and keeps the buffers.
func (c *Column) Reset() {
	c.Repetitions = c.Repetitions[:0]
	c.Definitions = c.Definitions[:0]
	c.Plain = c.Plain[:0]
}

// End returns the place after the last row.
func (c *Column) End() Offset { return Offset{Entries: len(c.Definitions), Bytes: len(c.Plain)} }

// SizeBetween counts the bytes of levels and values between two places.
func (c *Column) SizeBetween(from, to Offset) int {
	levels := to.Entries - from.Entries
	if c.MaxRepetition > 0 {
		levels *= 2
	}
	return levels + to.Bytes - from.Bytes
}

// CountValues counts the entries in a range that are not null.
func (c *Column) CountValues(from, to int) int {
	return bytes.Count(c.Definitions[from:to], []byte{c.MaxDefinition})
}

// AppendFromRecord appends the leaf's entries at the start of a record to the column, and returns the rest of the record.
func (c *Column) AppendFromRecord(record []byte) []byte {
	if c.Width == 8 && c.MaxRepetition == 0 && record[0] == c.MaxDefinition {
		// Most leaves are like this.
		c.Definitions = append(c.Definitions, record[0])
		c.Plain = append(c.Plain, record[1:9]...)
		return record[9:]
	}
	count, record := c.Count(record)
	for range count {
		var entry Entry
		entry, record = c.Next(record)
		if c.MaxRepetition > 0 {
			c.Repetitions = append(c.Repetitions, entry.Repetition)
		}
		c.Definitions = append(c.Definitions, entry.Definition)
		c.Plain = append(c.Plain, entry.Plain...)
	}
	return record
}

// AppendRow is the reverse of AppendFromRecord.
// It appends the row at an offset to a record, and moves the offset past that row.
func (c *Column) AppendRow(record []byte, offset *Offset) []byte {
	if c.MaxRepetition == 0 {
		return c.appendEntry(record, offset)
	}
	end := c.SkipRow(*offset).Entries
	record = binary.AppendUvarint(record, uint64(end-offset.Entries))
	for offset.Entries < end {
		record = c.appendEntry(append(record, c.Repetitions[offset.Entries]), offset)
	}
	return record
}

func (c *Column) appendEntry(record []byte, offset *Offset) []byte {
	level := c.Definitions[offset.Entries]
	offset.Entries++
	record = append(record, level)
	if level != c.MaxDefinition {
		return record
	}
	plain := c.Plain[offset.Bytes:]
	size := c.ValueSize(plain)
	offset.Bytes += size
	if size == 8 {
		return append(record, plain[:8]...) // With a constant size, the compiler inlines the copy.
	}
	return append(record, plain[:size]...)
}

// Append copies the rows of another column that lie between two places.
func (c *Column) Append(other *Column, from, to Offset) {
	if c.MaxRepetition > 0 {
		c.Repetitions = append(c.Repetitions, other.Repetitions[from.Entries:to.Entries]...)
	}
	c.Definitions = append(c.Definitions, other.Definitions[from.Entries:to.Entries]...)
	c.Plain = append(c.Plain, other.Plain[from.Bytes:to.Bytes]...)
}

// SkipRow returns the place one row further on.
func (c *Column) SkipRow(offset Offset) Offset {
	for {
		if c.Definitions[offset.Entries] == c.MaxDefinition {
			offset.Bytes += c.ValueSize(c.Plain[offset.Bytes:])
		}
		offset.Entries++
		if c.StartsRow(offset.Entries) {
			return offset
		}
	}
}

// StartsRow is true of the first entry of each row, and of the end.
func (c *Column) StartsRow(entry int) bool {
	return entry >= len(c.Repetitions) || c.Repetitions[entry] == 0
}

// ValueSize returns the size of the first of some PLAIN values.
func (l Leaf) ValueSize(plain []byte) int {
	if l.Width > 0 {
		return l.Width
	}
	return LengthSize + int(binary.LittleEndian.Uint32(plain))
}
