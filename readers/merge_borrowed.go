package readers

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"

	"tsthin/internal/table"
)

// A merged row has a record in the form of its last row's file. Such a record cannot hold a column that this file lacks, nor
// a number with another decimal mark. Cells like these are borrowed from the earlier row: they are packed beside the record,
// and a mergedDecoder puts them among the record's cells.
//
// No writer copies whole records when cells may be borrowed. But two writers look at one end of a record, so the borrowed
// cells go to the other end:
//
//   - The Parquet writer takes a label off the end. So the cells come first, after borrowedMarker and their size.
//     CSV records use this layout too.
//   - The NDJSON writer copies the object and needs UTF-8. So the cells follow on a line of their own, in hex.

// borrowedMarker starts a record that has borrowed cells. No other record can start so: a CSV line would end within the
// marker, and in Parquet these bytes are neither a level nor the shortest form of a count.
const borrowedMarker = "\xff\x00\n"

func appendWithBorrowed(dst, record, borrowed []byte, form table.Format) []byte {
	switch {
	case len(borrowed) == 0:
		return append(dst, record...)
	case form == table.NDJSON:
		dst = append(dst, record...)
		return hex.AppendEncode(append(dst, '\n'), borrowed)
	}
	dst = table.PackBytes(append(dst, borrowedMarker...), borrowed)
	return append(dst, record...)
}

// cutBorrowed undoes appendWithBorrowed.
func cutBorrowed(merged []byte, form table.Format) (record, borrowed []byte) {
	if form == table.NDJSON {
		object, digits, _ := bytes.Cut(merged, []byte("\n"))
		borrowed, _ = hex.AppendDecode(nil, digits)
		return object, borrowed
	}
	rest, hasAny := bytes.CutPrefix(merged, []byte(borrowedMarker))
	if !hasAny {
		return merged, nil
	}
	borrowed, record = table.UnpackBytes(rest)
	return record, borrowed
}

// borrowedCell is a cell as its file has it, not yet decoded.
// A record's borrowed cells are packed in the order of their columns.
type borrowedCell struct {
	column int
	part   int32
	cell   table.Cell
}

func (c *borrowedCell) pack(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(c.column))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(c.part))
	return c.cell.Pack(dst)
}

// unpack reads the first cell of packed into c, and returns the bytes after it.
func (c *borrowedCell) unpack(packed []byte) []byte {
	c.column = int(binary.LittleEndian.Uint32(packed))
	c.part = int32(binary.LittleEndian.Uint32(packed[4:]))
	return c.cell.Unpack(packed[8:])
}

func startsWithColumn(packed []byte, column int) bool {
	return len(packed) > 0 && int(binary.LittleEndian.Uint32(packed)) == column
}

// mergedDecoder is a decoder that also takes records with borrowed cells.
type mergedDecoder struct {
	decoder   *decoder
	isDecoded []bool // by column
	row       table.Row
}

// NewMergedDecoder is NewDecoderOf for rows that may come from a RowMerger.
func (t *Table) NewMergedDecoder(columns []int, isNative bool) table.Decoder {
	d := &mergedDecoder{isDecoded: make([]bool, len(t.Schema.Columns))}
	d.decoder, _ = t.NewDecoderOf(columns, isNative).(*decoder)
	for _, column := range columns {
		d.isDecoded[column] = true
	}
	return d
}

// cutRow sets d.row to row without its borrowed cells, and returns those cells.
func (d *mergedDecoder) cutRow(row *table.Row) (borrowed []byte) {
	d.row = *row
	d.row.Record, borrowed = cutBorrowed(row.Record, d.decoder.schema.Origin.Format)
	return borrowed
}

// AppendEdited implements table.RecordEditor.
func (d *mergedDecoder) AppendEdited(dst []byte, row *table.Row, column int, text []byte) []byte {
	d.cutRow(row)
	return d.decoder.AppendEdited(dst, &d.row, column, text)
}

func (d *mergedDecoder) Cells(row *table.Row) ([]table.Cell, error) {
	borrowed := d.cutRow(row)
	cells, err := d.decoder.Cells(&d.row)
	if err != nil {
		return nil, err
	}
	for len(borrowed) > 0 {
		var c borrowedCell
		borrowed = c.unpack(borrowed)
		if !d.isDecoded[c.column] {
			continue
		}
		cell := &cells[c.column]
		*cell = c.cell
		isStored := d.decoder.parts[c.part].binding.columns[c.column] >= 0
		if inDoubt := d.decoder.decode(cell, c.column, isStored, row.Time, d.decoder.schema.Marks[c.part]); inDoubt {
			place := table.Place{Part: c.part, Line: row.Place.Line}
			return nil, &table.DoubtError{Topic: table.DecimalMark, Place: place, Column: c.column, Value: string(cell.Text)}
		}
	}
	return cells, nil
}
