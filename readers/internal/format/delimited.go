package format

import "tsthin/internal/simd"

// Delimited is a Block whose cells stand in its bytes in the order of their columns.
type Delimited interface {
	// RawCells returns a column as it is written, with its quotes and padding.
	RawCells(column int) simd.Cells
}
