//go:build !purego

package simd

import "tsthin/internal/number"

// scientific gives the assembler the offsets of the fields.
type scientific number.Scientific

//go:noescape
func scanAVX2(out *scientific, count int, cells *Cells, mark byte)

// Scan reads the digits of each cell, and returns how many cells it has done: all or none. Its twin is number.Scan.
func Scan(out []number.Scientific, cells *Cells, mark byte) (done int) {
	if !hasAVX2 || len(out) == 0 {
		return 0
	}
	_ = cells.Bounds[(len(out)-1)*cells.Stride+1]
	scanAVX2((*scientific)(&out[0]), len(out), cells, mark)
	return len(out)
}
