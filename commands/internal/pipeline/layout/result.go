package layout

import (
	"encoding/binary"

	"tsthin/internal/table"
)

// A packed result is a header, a record that may be empty, and then any number of packed cells.
// The header holds the result's time, its place, and the length of the record.
const (
	placeOffset  = 8
	lengthOffset = placeOffset + table.PackedPlaceSize
	headerSize   = lengthOffset + 4
)

// startResult begins a result with no record, reusing buffer.
func startResult(buffer []byte, time int64, place table.Place) []byte {
	result := binary.LittleEndian.AppendUint64(buffer[:0], uint64(time))
	result = table.AppendPlace(result, place)
	return append(result, 0, 0, 0, 0)
}

// endRecord sets the length of the record to all bytes that follow the header so far.
func endRecord(result []byte) {
	binary.LittleEndian.PutUint32(result[lengthOffset:], uint32(len(result)-headerSize))
}

// openResult sets a row's time, place and record from a result, and returns the packed cells. Both share the result's bytes.
func openResult(result []byte, row *table.Row) (cells []byte) {
	row.Time = int64(binary.LittleEndian.Uint64(result))
	row.Place, _ = table.CutPlace(result[placeOffset:])
	end := headerSize + int(binary.LittleEndian.Uint32(result[lengthOffset:]))
	row.Record = result[headerSize:end]
	return result[end:]
}

func appendCells(dst []byte, cells []table.Cell) []byte {
	for i := range cells {
		dst = cells[i].Pack(dst)
	}
	return dst
}
