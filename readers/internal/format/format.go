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
	// Columns leaves the kind empty where the cells decide it. The caller owns the result.
	Columns() []table.Column
	// Origin describes a table that has this schema alone.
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
	Columns   []int // those that will be converted
	Recorded  []int // those that records must hold
	StopAtCap bool  // end with source.ErrCap rather than read more of a pipe than is kept

	// The rest are hints, which a format may ignore.

	WillConvertColumns bool // the Recorded columns will be converted too

	FewRecords  bool // few records will be asked for
	Skim        bool // only the first and last rows are needed
	MayMiscount bool // no record will be asked for, and the number of rows may be off
	Probe       bool // only the first rows will be read

	// RoundsTimes lets Block.Ticks round a time that is finer than a tick, rather than miss it.
	RoundsTimes bool

	// Wanted, if set, tells from the bounds of TimeColumn whether some rows are worth reading.
	Wanted     func(least, greatest table.Cell) bool
	TimeColumn int
	// GroupTests must all pass for some rows to be worth reading.
	GroupTests []GroupTest
}

// GroupTest tells from the statistics of a column whether any of some rows may be wanted.
type GroupTest struct {
	Column  int
	MayMeet func(Statistics) bool
}

// Statistics is what a file says of a column in some rows. The zero value says nothing.
type Statistics struct {
	NoNulls, OnlyNulls bool
	NoNaN              bool

	HasBounds       bool
	IsText          bool   // the bounds are in the order of bytes, and may be cut short
	Least, Greatest []byte // as text; a float has all the digits of a float64
}

// Cursor hands out a file's blocks in order.
type Cursor interface {
	// FirstLine is the line at which the first block starts.
	FirstLine() int64
	// Next claims the next block, reusing spare if it can, or returns io.EOF. Calls must not overlap.
	Next(spare Block) (Block, error)
	// Err returns a failure that AppendRecord met.
	Err() error
	Close()
}

// Block is a few thousand rows. Different blocks may be used concurrently, but each by one goroutine at a time,
// except that AppendRecord may be called concurrently once it is loaded.
// A block owns all that its methods return or point at, until it is handed to Cursor.Next as a spare.
type Block interface {
	// Load reads the rows. Each block that is claimed must be loaded, since the next one may wait for it.
	Load() error
	// WorkForLaterBlocks returns work that later blocks will need, or nil. That work may run while this block is in use.
	WorkForLaterBlocks() func()

	// Len counts the rows.
	Len() int
	// Size is roughly the memory that the block keeps, in bytes.
	Size() int64
	// Lines counts the block's lines, those that are no rows included.
	Lines() int64
	// Line is how many of the block's lines lie before a row.
	Line(row int) int64

	// Faults returns the records that could not be split into cells. They are not among the rows.
	Faults() []table.BadRow
	// NewColumns returns the columns that the block has and its schema lacks.
	NewColumns() []table.NewColumn
	// Repeats returns the lines from the top of the file that come again in the block.
	Repeats() []Repeat
	// MayHoldDecimalComma is a quick test. If it is false, no cell is a number with a comma.
	MayHoldDecimalComma() bool

	// AppendRecord appends a row in the form that the schema's Splitter takes.
	AppendRecord(dst []byte, row int) []byte
	// Cell is slow and always right. The cell lasts until the next call.
	Cell(column, row int) table.Cell

	// The methods below convert a whole column quickly, and append the rows that they leave to Cell to misses.

	Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32
	// ShortNumbers converts only the numbers that share their float with no other value that the column can hold.
	ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32
	// Instants converts date-times to nanoseconds since 1970.
	Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32
	// Ticks converts numeric times to whole multiples of 10^-scale.
	Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32
	Texts(column int, out *table.Texts, misses []int32) []int32
}

// Fetcher is a Block whose bytes can be read before its rows are, to tell how much memory those will take.
type Fetcher interface {
	// Fetch does the first part of Load, and returns roughly how many lines the block has. Load reports any failure.
	Fetch() (lines int)
}

// DescribedFaults is how many of a block's faults must say just what is wrong. No message lists more than these.
const DescribedFaults = 64

// LeafBlock is a Block of Parquet, which may decode a column only when a record needs it.
type LeafBlock interface {
	// FreshSize is the memory of the pages that start with this block, and that later blocks share. Size has only its share of them.
	FreshSize() int64
	// Release lets go of the pages. The block is then good only as a spare.
	Release()
	// LoadAll decodes all columns. It is false if one is damaged or was not requested.
	LoadAll() bool
	// AppendLeaves is that of table.Vectors, for some rows that rise. It follows LoadAll.
	AppendLeaves(columns []parquetrow.Column, rows []int32, sizeLimit int) bool
}

// MixedBlock is a Block of JSON. It has only the requested columns at hand, and the cells of a column may differ in kind.
type MixedBlock interface {
	// Holds reports whether a column can be converted.
	Holds(column int) bool
	// AppendOtherKinds appends the rows whose cell is neither null nor of the given kind.
	AppendOtherKinds(column int, kind table.CellKind, rows []int32) []int32
}

// Repeat is a line from the top of a file that comes again among its rows, as after cat. It is no row.
type Repeat struct {
	Row     int   // how many rows of the block come before it
	Line    int64 // from the block's start
	IsUnits bool
	Text    string // of a unit row
}

// MissAll appends every row of a block to misses, for a column that has no quick conversion.
func MissAll(rows int, misses []int32) []int32 {
	for row := range int32(rows) {
		misses = append(misses, row)
	}
	return misses
}
