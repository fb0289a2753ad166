package format

import (
	"context"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// FileSchema is the columns of a file. Inputs with the same columns share one, so schemas can be compared with ==.
type FileSchema interface {
	// Columns returns a list that the caller owns. A column's kind is empty if it has to be inferred from the cells.
	Columns() []table.Column
	// Origin describes a table whose inputs all have this schema.
	Origin() table.Origin
	NewSplitter() Splitter
}

// Splitter takes records apart. Each goroutine needs its own.
type Splitter interface {
	// Split returns a cell, with its Raw form, for each column of the schema.
	// The cells last until the next call, and may point into record.
	Split(record []byte) []table.Cell
}

// File is one input. It holds no descriptor until it is opened.
type File interface {
	Schema() FileSchema
	// Open starts a pass at the first row.
	Open(ctx context.Context, request Request) (Cursor, error)
}

// Request is a table.ReadPlan in a file's own column numbers.
type Request struct {
	Columns          []int // the columns that will be converted
	Recorded         []int // the columns that records must hold
	StopsAtCopyLimit bool  // end with source.ErrCopyLimit rather than read a pipe past the limit of its copy

	// The rest are hints, which a format may ignore.

	WillConvertColumns bool // the Recorded columns will be converted too

	FewRecords  bool // few records will be asked for
	Skim        bool // only the first and last rows are needed
	MayMiscount bool // no record will be asked for, and the number of rows may be off
	Probe       bool // only the first rows will be read

	// RoundsTimes lets Block.Ticks round a time that is finer than a tick, rather than miss it.
	RoundsTimes bool

	// WantsTimeRange, if set, reports whether a group of rows is worth reading, given its least and greatest cell in TimeColumn.
	WantsTimeRange func(least, greatest table.Cell) bool
	TimeColumn     int
	// A group of rows, such as a row group of Parquet, is worth reading only if it passes all GroupTests.
	GroupTests []GroupTest
}

// GroupTest tells from the statistics of a column whether a group of rows may hold a row that is wanted.
type GroupTest struct {
	Column  int
	MayMeet func(Statistics) bool
}

// Statistics is what a file says about a column in a group of rows. The zero value says nothing.
type Statistics struct {
	NoNulls, OnlyNulls bool
	NoNaN              bool

	HasBounds       bool
	IsText          bool   // the bounds are compared byte by byte, and may be truncated
	Least, Greatest []byte // as text; a float has all the digits of a float64
}

// Cursor hands out a file's blocks in order.
type Cursor interface {
	// FirstLine is the line at which the first block starts.
	FirstLine() int64
	// Next claims the next block, or returns io.EOF. Calls must not overlap.
	// spare is nil or a block that is no longer in use, whose buffers Next may reuse.
	Next(spare Block) (Block, error)
	// Err returns any failure of Block.AppendRecord, which has no error result of its own.
	Err() error
	Close()
}

// Block is a few thousand rows. Different blocks may be used concurrently. One block may be used by only one goroutine
// at a time, except that calls of AppendRecord may overlap once the block is loaded.
// A block owns all memory that its methods return or point at. That memory is valid until the block is passed to Cursor.Next.
type Block interface {
	// Load reads the rows. Each block that is claimed must be loaded, since the next one may wait for it.
	Load() error
	// WorkForLaterBlocks returns work that later blocks will need, or nil. That work may run while this block is in use.
	WorkForLaterBlocks() func()

	// Len counts the rows.
	Len() int
	// Size is roughly the memory that the block keeps, in bytes.
	Size() int64
	// Lines counts the block's lines, including blank lines and others that are not rows.
	Lines() int64
	// Line is how many of the block's lines lie before a row.
	Line(row int) int64

	// UnsplitLines returns the records that could not be split into cells. They are not among the rows.
	UnsplitLines() []table.BadRow
	// NewColumns returns the columns that the block has and its schema lacks.
	NewColumns() []table.NewColumn
	// Repeats returns the lines from the top of the file that come again in the block.
	Repeats() []Repeat
	// MayHoldDecimalComma is a quick test. If it is false, no cell is a number with a comma.
	MayHoldDecimalComma() bool

	// AppendRecord appends a row in the form that the schema's Splitter takes.
	AppendRecord(dst []byte, row int) []byte
	// Cell reads any cell, but slowly. The result is valid until the next call.
	Cell(column, row int) table.Cell

	// The methods below convert a whole column quickly. If they cannot convert a cell, they append its row to misses,
	// and the caller reads it with Cell.

	Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32
	// ShortNumbers converts only the numbers that their floats identify: no other value of the column rounds to the same float.
	ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32
	// Instants converts date-times to nanoseconds since 1970.
	Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32
	// Ticks converts numeric times to whole multiples of 10^-scale.
	Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32
	Texts(column int, out *table.Texts, misses []int32) []int32
}

// Fetcher is a Block that can read its bytes before it finds its rows. The engine uses it to estimate the rows' memory.
type Fetcher interface {
	// Fetch does the first part of Load, and returns roughly how many lines the block has. Load reports any failure.
	Fetch() (lines int)
}

// DescribedFaults is how many of a block's faults need a detailed message. Later ones are never listed, so a vague one will do.
const DescribedFaults = 64

// LeafBlock is a Block of Parquet, which may decode a column only when a record needs it.
type LeafBlock interface {
	// FreshSize is the full memory of the pages that start in this block. Later blocks may share those pages,
	// and Size counts only this block's share.
	FreshSize() int64
	// Release lets go of the pages. The block is then good only as a spare.
	Release()
	// LoadAll decodes all columns. It returns false if a column is damaged or was not requested.
	LoadAll() bool
	// AppendLeaves is like table.Vectors.AppendLeaves, for the given rows in ascending order. LoadAll must be called first.
	AppendLeaves(columns []parquetrow.Column, rows []int32, sizeLimit int) bool
}

// MixedBlock is a Block of JSON. It has only the requested columns at hand, and the cells of a column may differ in kind.
type MixedBlock interface {
	// Holds reports whether a column was requested, and so can be converted.
	Holds(column int) bool
	// AppendOtherKinds appends the rows whose cell is neither null nor of the given kind.
	AppendOtherKinds(column int, kind table.CellKind, rows []int32) []int32
}

// Repeat is a line from the top of a file, such as the header, that occurs again among the rows because files were joined.
// It does not count as a row.
type Repeat struct {
	Row     int    // how many rows of the block come before it
	Line    int64  // from the block's start
	IsUnits bool   // the line is a row of units
	Text    string // the line itself; set only if IsUnits
}

// MissAll appends every row of a block to misses, for a column that has no quick conversion.
func MissAll(rows int, misses []int32) []int32 {
	for row := range int32(rows) {
		misses = append(misses, row)
	}
	return misses
}
