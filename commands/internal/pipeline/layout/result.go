package layout

import (
	"encoding/binary"

	"tsthin/internal/table"
)

// A packed result is its time, its place, the length of its record, the record, and then any cells.
const (
	lengthAt   = 8 + table.PackedPlaceSize
	headerSize = lengthAt + 4
)

// startResult begins a result with no record, reusing buffer.
func startResult(buffer []byte, time int64, place table.Place) []byte {
	result := binary.LittleEndian.AppendUint64(buffer[:0], uint64(time))
	result = table.AppendPlace(result, place)
	return append(result, 0, 0, 0, 0)
}

// endRecord notes that all which follows the header is the record.
func endRecord(result []byte) {
	binary.LittleEndian.PutUint32(result[lengthAt:], uint32(len(result)-headerSize))
}

// openResult points row into a result, and returns its packed cells.
func openResult(result []byte, row *table.Row) (cells []byte) {
	row.Time = int64(binary.LittleEndian.Uint64(result))
	row.Place, _ = table.CutPlace(result[8:])
	end := headerSize + int(binary.LittleEndian.Uint32(result[lengthAt:]))
	row.Record = result[headerSize:end]
	return result[end:]
}

func appendCells(dst []byte, cells []table.Cell) []byte {
	for i := range cells {
		dst = cells[i].Pack(dst)
	}
	return dst
}
