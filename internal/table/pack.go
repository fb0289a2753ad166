package table

import (
	"encoding/binary"
	"math"

	"tsthin/internal/number"
)

// A row that is set aside, as by a gate or a row log, is packed with its converted cells, so that nothing is parsed twice.
// A packed row has, in this order:
//
//   - the float of each number;
//   - a byte that is 1 if their residuals follow, and then those residuals;
//   - for each text, its size plus one (or zero for a null), and then its bytes;
//   - its place, as two varints;
//   - its record, if that is wanted.

// PackedPlaceSize is how many bytes AppendPlace appends.
const PackedPlaceSize = 12

// AppendPlace packs a place in a fixed size. Packed rows use the shorter form of appendShortPlace instead.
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
	dst = r.appendNumbers(dst, i)
	for c := range r.Texts {
		dst = r.Texts[c].AppendPacked(dst, i)
	}
	return appendShortPlace(dst, r.Place(i))
}

// AppendCellsButTexts packs the i-th row as if there were no Texts.
func (r *Rows) AppendCellsButTexts(dst []byte, i int) []byte {
	return appendShortPlace(r.appendNumbers(dst, i), r.Place(i))
}

func (r *Rows) appendNumbers(dst []byte, i int) []byte {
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
	return dst
}

// setNumbers undoes appendNumbers for the i-th row, and returns how many bytes it has read.
func (r *Rows) setNumbers(i int, packed []byte) int {
	size := 8*len(r.Numbers) + 1
	hasResiduals := packed[size-1] == 1
	for c := range r.Numbers {
		n := number.Number{Float: math.Float64frombits(binary.LittleEndian.Uint64(packed[8*c:]))}
		if hasResiduals {
			n.Residual = int16(binary.LittleEndian.Uint16(packed[size:]))
			size += 2
		}
		r.Numbers[c].Set(i, n)
	}
	return size
}

func appendShortPlace(dst []byte, place Place) []byte {
	dst = binary.AppendUvarint(dst, uint64(place.Part))
	return binary.AppendUvarint(dst, uint64(place.Line))
}

func cutShortPlace(packed []byte) (place Place, rest []byte) {
	part, partWidth := binary.Uvarint(packed)
	line, lineWidth := binary.Uvarint(packed[partWidth:])
	return Place{Part: int32(part), Line: int64(line)}, packed[partWidth+lineWidth:]
}

// AppendPacked packs the i-th text.
func (c *Texts) AppendPacked(dst []byte, i int) []byte {
	if c.IsNull(i) {
		return append(dst, 0)
	}
	text := c.At(i)
	return append(binary.AppendUvarint(dst, uint64(len(text)+1)), text...)
}

// CutText undoes AppendPacked.
func CutText(packed []byte) (text []byte, isNull bool, rest []byte) {
	sizePlusOne, width := binary.Uvarint(packed)
	end := width + max(int(sizePlusOne)-1, 0)
	return packed[width:end], sizePlusOne == 0, packed[end:]
}

// SetPacked points the i-th text at a packed text in Base, without copying it.
// It takes the offset at which the packed text starts, and returns the offset after it.
func (c *Texts) SetPacked(i int, offset uint32) uint32 {
	size := uint64(c.Base[offset])
	width := 1
	if size >= 0x80 {
		size, width = binary.Uvarint(c.Base[offset:])
	}
	start := offset + uint32(width)
	if size == 0 {
		c.Spans[i] = Span{}
		return start
	}
	c.Spans[i] = Span{Start: start, End: start + uint32(size-1)}
	return c.Spans[i].End
}

// Unpack appends a copy of a packed row, whose columns must be the buffer's.
func (b *RowBuffer) Unpack(position, time int64, packed []byte) {
	packed = b.UnpackNumbers(time, packed)
	for c := range b.Texts {
		text, isNull, rest := CutText(packed)
		b.Texts[c].Push(text, isNull)
		packed = rest
	}
	place, record := cutShortPlace(packed)
	b.Records = append(b.Records, record...)
	b.EndRow(position, place)
}

// UnpackNumbers appends only a packed row's time and numbers, and returns the rest of it. The row does not count in Len.
func (r *Rows) UnpackNumbers(time int64, packed []byte) []byte {
	row := len(r.Times)
	r.Times = append(r.Times, time)
	for c := range r.Numbers {
		r.Numbers[c].extend()
	}
	return packed[r.setNumbers(row, packed):]
}
