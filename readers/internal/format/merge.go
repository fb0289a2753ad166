package format

import "tsthin/internal/table"

// MergingSchema is a FileSchema whose records can be merged.
type MergingSchema interface {
	NewMerger() Merger
}

// Merger makes one record of two. Each goroutine needs its own.
type Merger interface {
	// AppendMerged appends a record that has the cells of later, except where keeps chooses the cell of earlier.
	AppendMerged(dst, earlier, later []byte, keeps KeepsEarlier) []byte
}

// KeepsEarlier reports whether a merged record takes the earlier of two cells. column is an index into the schema, or NewKey.
type KeepsEarlier func(column int, earlier, later *table.Cell) bool

// NewKey stands for a key of NDJSON that is no column yet.
const NewKey = -1
