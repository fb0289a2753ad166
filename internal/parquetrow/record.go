package parquetrow

import "encoding/binary"

// Leaf is what it takes to walk a leaf's part of a record.
type Leaf struct {
	Width                  int
	Definition, Repetition byte
}

// Leaf returns the layout of a leaf node.
func (n *Node) Leaf() Leaf { return Leaf{n.Width(), n.Definition, n.Repetition} }

// Absent stands for a leaf that was not read, or that an input lacks: as a
// count it is none, and as a definition level it is null.
const Absent = 0

// Entry is one value or null of a leaf.
type Entry struct {
	Repetition, Definition byte
	Plain                  []byte // empty for a null
}

// Count returns how many entries the leaf has at the start of a record.
func (l Leaf) Count(record []byte) (count int, rest []byte) {
	if l.Repetition == 0 {
		return 1, record
	}
	n, size := binary.Uvarint(record)
	return int(n), record[size:]
}

// Next takes an entry off the start of a record.
func (l Leaf) Next(record []byte) (e Entry, rest []byte) {
	if l.Repetition > 0 {
		e.Repetition, record = record[0], record[1:]
	}
	if e.Definition, record = record[0], record[1:]; e.Definition != l.Definition {
		return e, record
	}
	size := l.Width
	if size == 0 {
		size = 4 + int(binary.LittleEndian.Uint32(record))
	}
	e.Plain = record[:size]
	return e, record[size:]
}

// Skip returns what follows the leaf in a record.
func (l Leaf) Skip(record []byte) []byte {
	count, record := l.Count(record)
	for range count {
		_, record = l.Next(record)
	}
	return record
}

// Value strips the length from a PLAIN value.
func (l Leaf) Value(plain []byte) []byte {
	if l.Width == 0 {
		return plain[4:]
	}
	return plain
}

// AppendAbsent appends a placeholder for the leaf that reads as null.
func (l Leaf) AppendAbsent(record []byte) []byte {
	if l.Definition == Absent {
		return append(record, Absent+1) // Any level but the highest has no value.
	}
	return append(record, Absent)
}

// AppendNullField appends the leaf's part of a row whose top-level field is null.
func (l Leaf) AppendNullField(record []byte) []byte {
	if l.Repetition > 0 {
		record = append(record, 1, 0)
	}
	return append(record, 0)
}
