package infer

import (
	"context"

	"tsthin/internal/table"
)

// ProbeRows is how many rows decide what the columns hold.
const ProbeRows = 1000

// Sample shows the cells of a table. Each call starts at the table's first row, and hands over
// blocks in input order, one at a time.
type Sample interface {
	// Probe visits at most ProbeRows rows. Only the cells of the given columns may be asked for.
	// Probe leaves out the rows that --where drops, but does not apply the comparisons on the given columns themselves.
	Probe(ctx context.Context, columns []int, visit func(block Block, row int)) error
	// Search visits blocks until visit returns true, or until the end of the input that can be read again later.
	// The schema says which cells are null.
	Search(ctx context.Context, schema *Schema, query Query, visit func(Block) (enough bool)) error
}

// Query says what a search reads.
type Query struct {
	Columns     []int
	FirstBlocks bool // only the first block of each file
	// SkipsLacking passes over the files that have none of the columns.
	SkipsLacking bool
	// SkipsDropped makes the texts null in the rows that --where drops.
	SkipsDropped bool
}

// Block is some consecutive rows of one file. The reader owns its buffers: a Block, and all that its methods return, are valid
// only during the call that the Block is passed to.
type Block interface {
	File() int // as in table.Place.Part
	Len() int
	Place(row int) table.Place
	// Cell returns one cell, and is slow. The cell's text is valid until the next call.
	Cell(column, row int) table.Cell
	// Texts returns the i-th column of a search's query. It must not be called in a probe.
	Texts(i int) *table.Texts
}
