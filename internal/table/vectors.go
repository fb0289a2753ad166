package table

import (
	"math"

	"tsthin/internal/parquetrow"
)

// VectorDecoder is a Decoder that can give many rows column by column, without making their records.
type VectorDecoder interface {
	// Vectors returns some rows of a source, or nil if the source cannot give columns. rows must be in rising order.
	// times is indexed by the source's rows, and may be empty. Nobody else may convert the source's columns meanwhile.
	// The result lasts until the decoder's next call.
	Vectors(source Source, rows []int32, times []int64) Vectors
}

// Vectors is some rows, column by column. Its methods number the rows from zero.
//
// Cell is slow, and gives any cell. The methods that give a whole column are quick and agree with Cell, but may leave any
// cell out, which the caller then has to get from Cell. A slice that they return lasts until the next of them is called.
// It is nil if all cells are left out.
type Vectors interface {
	Len() int
	AppendRecord(dst []byte, row int) []byte
	// Cell returns what Decoder.Cells would, or nil where that would fail. The cell lasts until the next call.
	Cell(column, row int) *Cell

	// Times gives the cells of the kind Instant, and NoTime for the others.
	Times(column int) []int64
	// Floats gives the cells of the kind Number, and number.Null for nulls. A cell that is left out is another NaN.
	Floats(column int) []float64
	// Integers gives the cells of the kind Number that are spelled as integers, NullInteger for nulls, and NoInteger for the rest.
	Integers(column int) []int64
	// Texts gives the nulls and the cells of the kind that it returns: strings, or numbers that are spelled as JSON allows.
	// The others have the span LeftOut. From CSV to CSV the kind is Untyped, and each text is a cell's Raw form.
	Texts(column int, out *Texts) CellKind
	// AppendLeaves copies Parquet rows without making records of them. columns has an entry for each leaf, and one for any
	// label. It fails if the rows are from another format, or if their values exceed sizeLimit bytes.
	AppendLeaves(columns []parquetrow.Column, sizeLimit int) bool
	// AppendColumn is AppendLeaves for the leaves of one column. It also fails if the rows' file lacks that column.
	AppendColumn(column int, leaves []parquetrow.Column, sizeLimit int) bool
}

// These stand for cells among Vectors.Integers.
const (
	NoInteger   = math.MinInt64
	NullInteger = math.MinInt64 + 1
)

// LeftOut stands for a cell among Vectors.Texts. Texts.IsNull is true of it too.
var LeftOut = Span{Start: 1}
