package readers

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"

	"tsthin/internal/table"
)

// A merged row has a record of its last row's file. That has no room for a column which the file lacks, nor for a
// number with another decimal mark. Such cells are borrowed: they travel beside the record, and the decoder puts them in.
// No writer copies whole records where that can happen, but two look at one end of them:
//
//   - Parquet's takes a label off the end, so the cells come first, after borrowedMarker and their size. CSV does the same.
//   - NDJSON's copies the object and wants UTF-8, so the cells follow on a line of their own, in hex.

// borrowedMarker starts no other record. In CSV the line would end within it,
// and in Parquet it is neither a level nor the shortest form of a count.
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

// borrowedCell is a cell as some part of the input has it. They are packed in the order of their columns.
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

// unpack returns what follows the cell.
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

// open sets d.row to a row without its borrowed cells, and returns those.
func (d *mergedDecoder) open(row *table.Row) (borrowed []byte) {
	d.row = *row
	d.row.Record, borrowed = cutBorrowed(row.Record, d.decoder.schema.Origin.Format)
	return borrowed
}

// AppendEdited implements table.RecordEditor.
func (d *mergedDecoder) AppendEdited(dst []byte, row *table.Row, column int, text []byte) []byte {
	d.open(row)
	return d.decoder.AppendEdited(dst, &d.row, column, text)
}

func (d *mergedDecoder) Cells(row *table.Row) ([]table.Cell, error) {
	borrowed := d.open(row)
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
