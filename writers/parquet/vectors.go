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

// This file fills the columns of a piece from vectors. A loop copies the values that plainly fit their column's type and
// could teach Types nothing. It leaves every other to appendConverted, which has the rules.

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
			records = piece.Columns[i].Take(records)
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
	isDone := false
	if e.verbatim {
		isDone = (e.labels == nil || e.labels.haveOwnChunk()) && rows.AppendLeaves(piece.Columns, sizeLimit)
	} else if (!e.schema.Native || e.schema.Reshaped) && e.labels == nil {
		isDone = e.fillColumns(piece.Columns, rows, sizeLimit)
	}
	if isDone && e.Unlimited {
		piece.ColumnRows = rows.Len()
	} else if isDone {
		interleave(piece, rows.Len())
	}
	return isDone
}

// interleave undoes transpose, for the files of a folder, which are cut between records.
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

// fillColumns is for rows whose records cannot be copied whole. Each column is converted, or copied with its levels.
func (e *encoder) fillColumns(leaves []parquetrow.Column, rows table.Vectors, sizeLimit int) bool {
	for i := range e.columns {
		c := &e.columns[i]
		own := leaves[:max(len(c.copiedLeaves), 1)]
		leaves = leaves[len(own):]
		var isFilled bool
		if c.convertedTo != 0 {
			f := filler{encoder: e, index: i, column: c, rows: rows, out: &own[0]}
			isFilled = f.fill(sizeLimit)
		} else {
			isFilled = rows.AppendColumn(c.cell, own, sizeLimit)
		}
		if !isFilled {
			return false
		}
		for leaf := range own {
			sizeLimit -= len(own[leaf].Plain)
		}
	}
	return true
}

// filler fills one column. Its methods return false once a cell does not fit, or is in doubt.
type filler struct {
	*encoder
	index  int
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
	case to == Float:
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

// addCell adds one cell by the rules.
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

// isSettled reports whether a value that fits these types would exclude no further one.
func (f *filler) isSettled(fits Type) bool { return fits.has(f.fitting[f.index]) }

func (f *filler) fillFloats(floats []float64) bool {
	for row, float := range floats {
		switch {
		case math.Abs(float) < number.ExactFloats && f.isSettled(String|Float):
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
		case integer != table.NoInteger && f.isSettled(fits):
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
		case time == table.NoTime || !fits.has(to) || !f.isSettled(fits):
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
