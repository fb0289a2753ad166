package parquetrow

import "encoding/binary"

// Leaf is the layout of a leaf's entries, which is all that is needed to walk the leaf's part of a record.
type Leaf struct {
	Width                        int // of a value; zero if it varies
	MaxDefinition, MaxRepetition byte
}

// Leaf returns the layout of a leaf node.
func (n *Node) Leaf() Leaf {
	return Leaf{Width: n.Width(), MaxDefinition: n.MaxDefinition, MaxRepetition: n.MaxRepetition}
}

// Absent is the byte that stands in a record for a leaf that was not read, or that an input lacks.
// For a leaf in a list it reads as a count of zero, and for any other leaf as the definition level of a null.
const Absent = 0

// Entry is one value or null of a leaf.
type Entry struct {
	Repetition, Definition byte
	Plain                  []byte // points into the record; nil for a null
}

// Count returns how many entries the leaf has at the start of a record.
func (l Leaf) Count(record []byte) (count int, rest []byte) {
	if l.MaxRepetition == 0 {
		return 1, record
	}
	n, size := binary.Uvarint(record)
	return int(n), record[size:]
}

// Next takes an entry off the start of a record.
func (l Leaf) Next(record []byte) (entry Entry, rest []byte) {
	if l.MaxRepetition > 0 {
		entry.Repetition = record[0]
		record = record[1:]
	}
	entry.Definition = record[0]
	record = record[1:]
	if entry.Definition != l.MaxDefinition {
		return entry, record
	}
	size := l.Width
	if size == 0 {
		size = LengthSize + int(binary.LittleEndian.Uint32(record))
	}
	entry.Plain = record[:size]
	return entry, record[size:]
}

// LengthSize is the size of the length in front of a PLAIN value whose width varies.
const LengthSize = 4

// AppendByteArray appends a value in PLAIN encoding: its length, and then its bytes.
func AppendByteArray(dst, value []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(value)))
	return append(dst, value...)
}

// Value strips the length from a PLAIN value.
func (l Leaf) Value(plain []byte) []byte {
	if l.Width == 0 {
		return plain[LengthSize:]
	}
	return plain
}

// AppendAbsent appends a placeholder for the leaf that reads as null.
func (l Leaf) AppendAbsent(record []byte) []byte {
	if l.MaxDefinition == Absent {
		return append(record, Absent+1) // For a required leaf, level zero would announce a value. Any other level has none.
	}
	return append(record, Absent)
}

// AppendNullField appends the leaf's part of a row whose top-level field is null.
func (l Leaf) AppendNullField(record []byte) []byte {
	if l.MaxRepetition > 0 {
		record = append(record, 1, 0) // One entry, with repetition level zero.
	}
	return append(record, 0)
}
