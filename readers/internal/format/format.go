// Package format is the interface between the reading engine and the package of each file format.
package format

import (
	"context"
	"slices"
	"strconv"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Shape is what inputs with the same columns share.
type Shape interface {
	// Columns leaves the kind empty where the cells decide it.
	Columns() []table.Column
	// Origin describes a table that has this shape alone.
	Origin() table.Origin
	NewSplitter() Splitter
}

// Splitter takes records apart. Each goroutine needs its own.
type Splitter interface {
	// Split returns a cell, with its Raw form, for each column of the shape.
	Split(record []byte) []table.Cell
}

// File is one input. It holds no descriptor until it is opened.
type File interface {
	Shape() Shape
	Open(ctx context.Context, request Request) (Cursor, error)
}

// Request is a table.Plan in a file's own column numbers.
type Request struct {
	Columns   []int
	Recorded  []int
	Sparse    bool
	Skim      bool
	Guess     bool
	Probe     bool // only the first rows will be read
	StopAtCap bool // end with source.ErrCap rather than read more of a pipe than is kept

	// Wanted, if set, tells from the bounds of TimeColumn whether some rows are worth reading.
	Wanted     func(least, greatest table.Cell) bool
	TimeColumn int
}

// Cursor hands out a file's blocks in order.
type Cursor interface {
	// FirstLine is the line at which the first block starts.
	FirstLine() int64
	// Next claims the next block, reusing spare if it can, or returns io.EOF. Calls do not overlap.
	Next(spare Block) (Block, error)
	// Err returns a failure that AppendRecord met.
	Err() error
	Close()
}

// Block is a few thousand rows. Blocks load and convert in parallel, and each that is claimed must be loaded.
type Block interface {
	Load() error
	// Ahead does work that later blocks will need. It may run while this one is in use.
	Ahead() func()

	Len() int
	Size() int64        // roughly, the memory that it keeps
	Lines() int64       // by which the next block's lines are offset
	Line(row int) int64 // from the block's start
	Faults() []table.BadRow
	Novel() []table.Novelty
	Repeats() []Repeat
	// MayHoldDecimalComma is a quick test. If it is false, no cell is a number with a comma.
	MayHoldDecimalComma() bool
	AppendRecord(dst []byte, row int) []byte

	// Cell is slow and always right. The other methods convert a whole
	// column quickly, and append the rows that they leave to Cell to misses.
	Cell(column, row int) table.Cell
	Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32
	// ShortNumbers converts only the numbers that share their float with no other value that the column can hold.
	ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32
	Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32
	Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32
	Texts(column int, out *table.Texts, misses []int32) []int32
}

// Repeat is a line from the top of a file that comes again among its rows, as after cat. It is no row.
type Repeat struct {
	Row     int   // how many rows of the block come before it
	Line    int64 // from the block's start
	IsUnits bool
	Text    string // of a unit row
}

// MissAll appends every row of a block.
func MissAll(rows int, misses []int32) []int32 {
	for row := range int32(rows) {
		misses = append(misses, row)
	}
	return misses
}

// TooManyColumns is the problem of a table past table.MaxColumns.
const TooManyColumns = "there are more columns than the limit of 20,000"

// UniqueNames names the columns that have no name, or one that was used before.
func UniqueNames(written []string) []string {
	names, taken := slices.Clone(written), map[string]bool{}
	for _, name := range written {
		taken[name] = true
	}
	seen := map[string]int{}
	for i, name := range written {
		if seen[name]++; name != "" && seen[name] == 1 {
			continue
		}
		names[i] = name + "_" + strconv.Itoa(seen[name])
		if name == "" {
			names[i] = "c" + strconv.Itoa(i+1)
		}
		for taken[names[i]] {
			names[i] += "_"
		}
		taken[names[i]] = true
	}
	return names
}
