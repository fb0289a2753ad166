package table

import (
	"bytes"
	"encoding/binary"
	"math"
)

// CellKind is the type of one cell.
type CellKind uint8

// The kinds of cell.
const (
	Null    CellKind = iota
	Untyped          // CSV text, before its column's kind is applied
	String
	Number  // Text is plain: a decimal point and no separators
	Bool    // Text is true or false, in any case
	Instant // Time on the table's axis; Text, if any, spells it already
	JSON    // an array or other nested value
	Float   // a computed number, which has no text until it is written
	Integer // a computed integer, also without text
)

// IsNumber reports whether the kind is Number, Float or Integer.
func (k CellKind) IsNumber() bool { return k == Number || k.IsComputed() }

// IsComputed reports whether the kind is Float or Integer.
func (k CellKind) IsComputed() bool { return k == Float || k == Integer }

// Cell is one value. Its slices belong to whoever made it, and last until that maker's next call.
type Cell struct {
	Kind CellKind
	Text []byte
	Raw  []byte // as the input's format stores it; set only for output in that format
	Time int64
	bits uint64 // of a Float or an Integer
}

// FloatCell returns a cell of the kind Float.
func FloatCell(f float64) Cell { return Cell{Kind: Float, bits: math.Float64bits(f)} }

// IntegerCell returns a cell of the kind Integer.
func IntegerCell(i int64) Cell { return Cell{Kind: Integer, bits: uint64(i)} }

// Float returns the value of a cell of that kind.
func (c *Cell) Float() float64 { return math.Float64frombits(c.bits) }

// Integer returns the value of a cell of that kind.
func (c *Cell) Integer() int64 { return int64(c.bits) }

// NoTime is the time of a row whose date-time could not be read.
const NoTime = math.MinInt64

// sameRawBit is set in the kind byte of a packed cell whose Raw equals its Text. Those bytes are then packed only once.
const sameRawBit = 0x80

// Pack appends the cell in a form that Unpack reads.
func (c *Cell) Pack(dst []byte) []byte {
	hasOnlyText := c.Kind != Instant && !c.Kind.IsComputed()
	if hasOnlyText && len(c.Raw) > 0 && bytes.Equal(c.Raw, c.Text) {
		return PackBytes(append(dst, byte(c.Kind)|sameRawBit), c.Text)
	}
	dst = append(dst, byte(c.Kind))
	if c.Kind.IsComputed() {
		return binary.LittleEndian.AppendUint64(dst, c.bits)
	}
	dst = PackBytes(dst, c.Text)
	dst = PackBytes(dst, c.Raw)
	if c.Kind == Instant {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(c.Time))
	}
	return dst
}

// Unpack reads a cell from the start of packed, and returns the bytes after it. The cell's slices point into packed.
func (c *Cell) Unpack(packed []byte) []byte {
	c.Kind = CellKind(packed[0] &^ sameRawBit)
	if packed[0]&sameRawBit != 0 {
		c.Text, packed = UnpackBytes(packed[1:])
		c.Raw = c.Text
		return packed
	}
	if c.Kind.IsComputed() {
		c.Text = nil
		c.Raw = nil
		c.bits = binary.LittleEndian.Uint64(packed[1:])
		return packed[1+8:]
	}
	c.Text, packed = UnpackBytes(packed[1:])
	c.Raw, packed = UnpackBytes(packed)
	if c.Kind == Instant {
		c.Time = int64(binary.LittleEndian.Uint64(packed))
		packed = packed[8:]
	}
	return packed
}

// PackBytes appends data after its length.
func PackBytes(dst, data []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// UnpackBytes undoes PackBytes.
func UnpackBytes(packed []byte) (data, rest []byte) {
	size := uint64(packed[0])
	start := 1
	if size >= 0x80 {
		size, start = binary.Uvarint(packed)
	}
	end := start + int(size)
	return packed[start:end], packed[end:]
}

// Decoder turns records into cells. Each goroutine needs its own.
type Decoder interface {
	// Cells returns a cell for every column of the table. Those that the decoder was not made for are null.
	Cells(row *Row) ([]Cell, error)
}

// RecordEditor is a Decoder that can change a cell within a record of NDJSON.
type RecordEditor interface {
	// AppendEdited appends a row's record with other text in place of a cell, if the record holds that cell.
	AppendEdited(dst []byte, row *Row, column int, text []byte) []byte
}
