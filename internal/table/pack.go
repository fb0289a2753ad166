package table

import (
	"encoding/binary"
	"math"

	"tsthin/internal/number"
)

// A row that is set aside, as in a sort, is packed with its converted cells, so that nothing is parsed twice. It has:
//
//   - the float of each number;
//   - a byte that tells whether their residuals follow;
//   - each text after its size plus one, which is zero for a null;
//   - its place, as two varints;
//   - its record, if that is wanted.

// PackedPlaceSize is the size of a packed place.
const PackedPlaceSize = 12

// AppendPlace packs a place.
func AppendPlace(dst []byte, place Place) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(place.Part))
	return binary.LittleEndian.AppendUint64(dst, uint64(place.Line))
}

// CutPlace undoes AppendPlace.
func CutPlace(packed []byte) (place Place, rest []byte) {
	place.Part = int32(binary.LittleEndian.Uint32(packed))
	place.Line = int64(binary.LittleEndian.Uint64(packed[4:]))
	return place, packed[PackedPlaceSize:]
}

// AppendCells packs the cells and the place of the i-th row. Its record may follow.
func (r *Rows) AppendCells(dst []byte, i int) []byte {
	hasResiduals := byte(0)
	for c := range r.Numbers {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(r.Numbers[c].Floats[i]))
		if len(r.Numbers[c].Residuals) > 0 {
			hasResiduals = 1
		}
	}
	dst = append(dst, hasResiduals)
	if hasResiduals == 1 {
		for c := range r.Numbers {
			dst = binary.LittleEndian.AppendUint16(dst, uint16(r.Numbers[c].At(i).Residual))
		}
	}
	for c := range r.Texts {
		dst = r.Texts[c].AppendPacked(dst, i)
	}
	place := r.Place(i)
	dst = binary.AppendUvarint(dst, uint64(place.Part))
	return binary.AppendUvarint(dst, uint64(place.Line))
}

// AppendPacked packs the i-th text.
func (c *Texts) AppendPacked(dst []byte, i int) []byte {
	if c.IsNull(i) {
		return append(dst, 0)
	}
	text := c.At(i)
	return append(binary.AppendUvarint(dst, uint64(len(text)+1)), text...)
}

// SetPacked makes the i-th text the one that is packed at a place in Base, and returns the place after it.
func (c *Texts) SetPacked(i int, at uint32) uint32 {
	size := uint64(c.Base[at])
	width := 1
	if size >= 0x80 {
		size, width = binary.Uvarint(c.Base[at:])
	}
	start := at + uint32(width)
	if size == 0 {
		c.Spans[i] = Span{}
		return start
	}
	c.Spans[i] = Span{Start: start, End: start + uint32(size-1)}
	return c.Spans[i].End
}

// PackedRows shows packed rows as columns. Only their numbers are copied, so it lasts as long as the packed bytes.
// It is its own Source, and must not be copied.
type PackedRows struct {
	Rows
	data          []byte
	firstPosition int64
	tails         []Span // each row's place and record
}

// Reset makes room for some rows that are packed in data. They have consecutive positions.
func (p *PackedRows) Reset(data []byte, rows, numbers, texts int, firstPosition int64) {
	p.Len = rows
	p.Source = p
	p.data = data
	p.firstPosition = firstPosition
	p.tails = Resize(p.tails, rows)
	p.Times = Resize(p.Times, rows)
	p.Index = Resize(p.Index, rows)
	p.Numbers = Resize(p.Numbers, numbers)
	for c := range p.Numbers {
		p.Numbers[c].Reset(rows)
	}
	p.Texts = Resize(p.Texts, texts)
	for c := range p.Texts {
		p.Texts[c].Reset(rows, data)
	}
}

// Set makes the i-th row the one that is packed in a span of the data.
func (p *PackedRows) Set(i int, time int64, packed Span) {
	p.Times[i] = time
	p.Index[i] = int32(i)
	floats := p.data[packed.Start:packed.End]
	residuals := floats[8*len(p.Numbers)+1:]
	hasResiduals := floats[8*len(p.Numbers)] == 1
	at := packed.End - uint32(len(residuals))
	for c := range p.Numbers {
		n := number.Number{Float: math.Float64frombits(binary.LittleEndian.Uint64(floats[8*c:]))}
		if hasResiduals {
			n.Residual = int16(binary.LittleEndian.Uint16(residuals[2*c:]))
			at += 2
		}
		p.Numbers[c].Set(i, n)
	}
	for c := range p.Texts {
		at = p.Texts[c].SetPacked(i, at)
	}
	p.tails[i] = Span{Start: at, End: packed.End}
}

// Position implements Source.
func (p *PackedRows) Position(row int) int64 { return p.firstPosition + int64(row) }

// Place implements Source.
func (p *PackedRows) Place(row int) Place {
	tail := p.data[p.tails[row].Start:]
	part, width := binary.Uvarint(tail)
	line, _ := binary.Uvarint(tail[width:])
	return Place{Part: int32(part), Line: int64(line)}
}

// AppendRecord implements Source.
func (p *PackedRows) AppendRecord(dst []byte, row int) []byte {
	tail := p.data[p.tails[row].Start:p.tails[row].End]
	return append(dst, skipVarint(skipVarint(tail))...)
}

func skipVarint(packed []byte) []byte {
	for packed[0] >= 0x80 {
		packed = packed[1:]
	}
	return packed[1:]
}

// Err implements Source.
func (p *PackedRows) Err() error { return nil }

// Unpack appends a copy of a packed row, whose columns must be the buffer's.
func (b *RowBuffer) Unpack(position, time int64, packed []byte) {
	b.packed.Reset(packed, 1, len(b.Numbers), len(b.Texts), position)
	b.packed.Set(0, time, Span{End: uint32(len(packed))})
	b.Append(&b.packed.Rows, 0, 1)
}
