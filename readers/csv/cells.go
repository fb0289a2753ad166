package csv

import "tsthin/internal/simd"

// RawCells implements format.Delimited.
func (b *block) RawCells(column int) simd.Cells { return b.column(column).Cells }
