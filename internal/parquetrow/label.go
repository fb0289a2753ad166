package parquetrow

import "encoding/binary"

// labelSize is the size of a label at the end of a record.
//
// A label is a row's number in a pandas RangeIndex, which has no column in the file. Where labels matter, every record of
// the table ends in one. It has the form of an optional INT64 entry, but a null is padded to the full size, so that the
// label can be found from the end of the record.
const labelSize = 1 + 8

// AppendLabel ends a record with its row's label.
func AppendLabel(record []byte, label int64) []byte {
	return binary.LittleEndian.AppendUint64(append(record, 1), uint64(label))
}

// AppendNoLabel ends the record of a row that has no label.
func AppendNoLabel(record []byte) []byte { return append(record, make([]byte, labelSize)...) }

// CutLabel splits a record that ends in a label into its leaves and the label's entry.
func CutLabel(record []byte) (leaves, entry []byte) {
	start := len(record) - labelSize
	if record[start] == Absent {
		return record[:start], record[start : start+1]
	}
	return record[:start], record[start:]
}

// Label returns the label in an entry that CutLabel returned, if it has one.
func Label(entry []byte) (label int64, present bool) {
	if len(entry) < labelSize {
		return 0, false
	}
	return int64(binary.LittleEndian.Uint64(entry[1:])), true
}
