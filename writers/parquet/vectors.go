package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

// This file encodes rows column by column, from table.Vectors into a piece of output (an encode.Encoded).
// A fast loop for each type copies the values that clearly fit the column's type, and that exclude no further type in Types.
// Every other value goes through appendConverted, as it does when rows are encoded one by one.

// resetColumns gives a piece an empty column for each leaf.
func (f *Format) resetColumns(piece *encode.Encoded) {
	if len(piece.Columns) != len(f.leaves) {
		piece.Columns = make([]parquetrow.Column, len(f.leaves))
		for i, l := range f.leaves {
			piece.Columns[i].Leaf = l.node.Leaf()
		}
	}
	for i := range piece.Columns {
		piece.Columns[i].Reset()
	}
}

// transpose takes a piece's records apart into columns.
func (f *Format) transpose(piece *encode.Encoded) {
	f.resetColumns(piece)
	rows := piece.Len()
	records := piece.Bytes()
	for range rows {
		for i := range piece.Columns {
			records = piece.Columns[i].AppendFromRecord(records)
		}
	}
	piece.Reset()
	piece.ColumnRows = rows
}

// Seal implements encode.Sealer.
func (e *encoder) Seal(piece *encode.Encoded) {
	if e.Unlimited && piece.ColumnRows == 0 {
		e.transpose(piece)
	}
}

// EncodeVectors implements encode.VectorEncoder.
func (e *encoder) EncodeVectors(piece *encode.Encoded, rows table.Vectors, sizeLimit int) bool {
	e.resetColumns(piece)
	if !e.fillLeaves(piece.Columns, rows, sizeLimit) {
		return false
	}
	if e.Unlimited {
		piece.ColumnRows = rows.Len()
	} else {
		interleave(piece, rows.Len())
	}
	return true
}

// fillLeaves fills a column for each leaf. It returns false if the rows have to be encoded one by one instead.
func (e *encoder) fillLeaves(leaves []parquetrow.Column, rows table.Vectors, sizeLimit int) bool {
	if e.verbatim {
		canCopyLabels := e.labels == nil || e.labels.hasOwnChunk()
		return canCopyLabels && rows.AppendLeaves(leaves, sizeLimit)
	}
	isConvertedOrReshaped := !e.schema.Native || e.schema.Reshaped
	return isConvertedOrReshaped && e.labels == nil && e.fillColumns(leaves, rows, sizeLimit)
}

// interleave makes records of a piece's columns, and so undoes transpose. A file with a size limit takes only records.
func interleave(piece *encode.Encoded, rows int) {
	columns := piece.Columns
	offsets := make([]parquetrow.Offset, len(columns))
	for range rows {
		record := piece.Data
		for i := range columns {
			record = columns[i].AppendRow(record, &offsets[i])
		}
		piece.Data = record
		piece.End()
	}
}

// fillColumns fills the leaves for rows whose records cannot be copied whole.
// Each column is converted, or copied with its levels.
func (e *encoder) fillColumns(leaves []parquetrow.Column, rows table.Vectors, sizeLimit int) bool {
	for i := range e.columns {
		c := &e.columns[i]
		columnLeaves := leaves[:max(len(c.copiedLeaves), 1)]
		leaves = leaves[len(columnLeaves):]
		var isFilled bool
		if c.convertedTo != noType {
			f := filler{encoder: e, index: i, column: c, rows: rows, out: &columnLeaves[0]}
			isFilled = f.fill(sizeLimit)
		} else {
			isFilled = rows.AppendColumn(c.cell, columnLeaves, sizeLimit)
		}
		if !isFilled {
			return false
		}
		for leaf := range columnLeaves {
			sizeLimit -= len(columnLeaves[leaf].Plain)
		}
	}
	return true
}

// filler converts one column. Its methods return false if a cell does not fit or cannot be read, or if sizeLimit is exceeded.
type filler struct {
	*encoder
	index  int // of the column, in encoder.columns
	column *column
	rows   table.Vectors
	out    *parquetrow.Column
}

func (f *filler) fill(sizeLimit int) bool {
	cell := f.column.cell
	f.out.Definitions = table.Resize(f.out.Definitions, f.rows.Len())
	f.out.Plain = slices.Grow(f.out.Plain, f.out.Width*f.rows.Len())
	for row := range f.out.Definitions {
		f.out.Definitions[row] = levelPresent
	}
	switch to := f.column.convertedTo; {
	case to == String:
		return f.fillStrings(sizeLimit)
	case f.column.pinned:
		// A pinned type has its own rules, so it has no fast loop.
	case to == Float && !f.schema.Columns[cell].Epochs: // Only the slow way checks for lost digits.
		if floats := f.rows.Floats(cell); floats != nil {
			return f.fillFloats(floats)
		}
	case to == Int:
		if integers := f.rows.Integers(cell); integers != nil {
			return f.fillIntegers(integers)
		}
	case to == micros || to == nanos:
		if times := f.rows.Times(cell); times != nil {
			return f.fillTimes(times)
		}
	}
	for row := range f.rows.Len() {
		if !f.addCell(row) {
			return false
		}
	}
	return true
}

// addCell adds one cell the slow way, through appendConverted.
func (f *filler) addCell(row int) bool {
	cell := f.rows.Cell(f.column.cell, row)
	if cell == nil {
		return false
	}
	if cell.Kind == table.Null {
		f.out.Definitions[row] = levelNull
		return true
	}
	var err error
	f.entry, err = f.appendConverted(f.entry[:0], f.index, cell)
	if err != nil {
		return false
	}
	f.out.Plain = append(f.out.Plain, f.entry[1:]...)
	return true
}

func (f *filler) addWord(word uint64) {
	f.out.Plain = binary.LittleEndian.AppendUint64(f.out.Plain, word)
}

// fitsAllRemainingTypes reports whether fits includes every type that is still possible for the column.
// A value that fits those types has nothing to exclude in Types.
func (f *filler) fitsAllRemainingTypes(fits Type) bool { return fits.has(f.fittingTypes[f.index]) }

func (f *filler) fillFloats(floats []float64) bool {
	for row, float := range floats {
		switch {
		case math.Abs(float) < number.ExactFloats && f.fitsAllRemainingTypes(String|Float):
			f.addWord(math.Float64bits(float))
		case number.IsNull(float):
			f.out.Definitions[row] = levelNull
		case !f.addCell(row):
			return false
		}
	}
	return true
}

func (f *filler) fillIntegers(integers []int64) bool {
	for row, integer := range integers {
		fits := String | Int
		if max(integer, -integer) < number.ExactFloats || number.FromInt(integer).Residual == 0 {
			fits |= Float
		}
		switch {
		case integer == table.NullInteger:
			f.out.Definitions[row] = levelNull
		case integer != table.NoInteger && f.fitsAllRemainingTypes(fits):
			f.addWord(uint64(integer))
		case !f.addCell(row):
			return false
		}
	}
	return true
}

func (f *filler) fillTimes(times []int64) bool {
	to := f.column.convertedTo
	for row, time := range times {
		fits := instantValue(time).fits
		switch {
		case time == table.NoTime || !fits.has(to) || !f.fitsAllRemainingTypes(fits):
			if !f.addCell(row) {
				return false
			}
		case to == micros:
			f.addWord(uint64(time / nanosPerMicro))
		default:
			f.addWord(uint64(time))
		}
	}
	return true
}

func (f *filler) fillStrings(sizeLimit int) bool {
	texts := &f.texts
	f.rows.Texts(f.column.cell, texts)
	for row, span := range texts.Spans {
		switch {
		case span != table.LeftOut && len(f.out.Plain)+len(texts.At(row)) > sizeLimit:
			return false
		case span == table.Span{}:
			f.out.Definitions[row] = levelNull
		case span != table.LeftOut && encode.IsUTF8(texts.At(row)):
			f.out.Plain = parquetrow.AppendByteArray(f.out.Plain, texts.At(row))
		case !f.addCell(row) || len(f.out.Plain) > sizeLimit:
			return false
		}
	}
	return true
}
