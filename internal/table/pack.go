package table

import (
	"encoding/binary"
	"math"

	"tsthin/internal/number"
)

// A packed row is its place, its converted cells and then, if wanted, its record. So nothing is parsed twice
// when a row is set aside, as in a sort.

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

// AppendCells packs the place and the cells of the i-th row. Its record may follow.
func (r *Rows) AppendCells(dst []byte, i int) []byte {
	dst = AppendPlace(dst, r.Place(i))
	for c := range r.Numbers {
		n := r.Numbers[c].At(i)
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(n.Float))
		dst = binary.LittleEndian.AppendUint16(dst, uint16(n.Residual))
	}
	for c := range r.Texts {
		if r.Texts[c].IsNull(i) {
			dst = append(dst, 0)
		} else {
			dst = PackBytes(append(dst, 1), r.Texts[c].At(i))
		}
	}
	return dst
}

// Unpack appends a packed row, whose columns must be the buffer's.
func (s *RowBuffer) Unpack(position, time int64, packed []byte) {
	place, packed := CutPlace(packed)
	for c := range s.Numbers {
		s.Numbers[c].Push(number.Number{
			Float:    math.Float64frombits(binary.LittleEndian.Uint64(packed)),
			Residual: int16(binary.LittleEndian.Uint16(packed[8:])),
		})
		packed = packed[10:]
	}
	for c := range s.Texts {
		var text []byte
		isNull := packed[0] == 0
		packed = packed[1:]
		if !isNull {
			text, packed = UnpackBytes(packed)
		}
		s.Texts[c].Push(text, isNull)
	}
	s.Times = append(s.Times, time)
	s.Records = append(s.Records, packed...)
	s.EndRow(position, place)
}
