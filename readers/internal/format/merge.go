package format

import "tsthin/internal/table"

// MergingSchema is a FileSchema whose records can be merged.
type MergingSchema interface {
	NewMerger() Merger
}

// Merger makes one record of two. Each goroutine needs its own.
type Merger interface {
	// AppendMerged appends a record with the later one's cells, but for those that keeps chooses of the earlier one.
	AppendMerged(dst, earlier, later []byte, keeps KeepsEarlier) []byte
}

// KeepsEarlier chooses between two cells of one of the schema's columns, or of NewKey.
type KeepsEarlier func(column int, earlier, later *table.Cell) bool

// NewKey stands for a key of NDJSON that is no column yet.
const NewKey = -1
