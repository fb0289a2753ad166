package readers

import (
	"encoding/binary"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// dateCells is the one to three adjacent columns of delimited text that hold a date.
type dateCells struct{ first, last simd.Cells }

// rawCells returns a column as it is written, if the block is delimited text that has it.
func (c *converter) rawCells(column int) (simd.Cells, bool) {
	block, isDelimited := c.batch.block.(format.Delimited)
	own := c.fileColumn(column)
	if !isDelimited || own < 0 {
		return simd.Cells{}, false
	}
	return block.RawCells(own), true
}

// dateCellsOf is false unless the columns stand side by side in delimited text, in any order.
func (c *converter) dateCellsOf(columns []int) (dateCells, bool) {
	byPlace := func(a, b int) int { return c.fileColumn(a) - c.fileColumn(b) }
	left := slices.MinFunc(columns, byPlace)
	right := slices.MaxFunc(columns, byPlace)
	first, ok := c.rawCells(left)
	last, _ := c.rawCells(right)
	return dateCells{first: first, last: last}, ok && byPlace(right, left) == len(columns)-1
}

// runEnd returns the first row after from whose date may be written differently, or else rows.
func (d *dateCells) runEnd(from, rows int) int {
	const longest = 16
	data := d.first.Data
	stride := d.first.Stride
	starts := d.first.Bounds
	ends := d.last.Bounds[1:]
	start := starts[from*stride] + 1
	size := ends[from*stride] - start
	if size > longest {
		return from + 1
	}
	// A shift by 64 or more gives zero, so that the mask takes the whole word.
	headMask := uint64(1)<<(8*size) - 1
	tailMask := uint64(1)<<(8*(max(size, 8)-8)) - 1
	head := binary.LittleEndian.Uint64(data[start:])
	tail := binary.LittleEndian.Uint64(data[start+8:])
	for row := from + 1; row < rows; row++ {
		at := starts[row*stride] + 1
		cell := (*[longest]byte)(data[at : int(at)+longest])
		difference := (binary.LittleEndian.Uint64(cell[:8])^head)&headMask | (binary.LittleEndian.Uint64(cell[8:])^tail)&tailMask
		if difference != 0 || ends[row*stride]-at != size {
			return row
		}
	}
	return rows
}

// shortWhole reads a cell of one to four digits.
func shortWhole(cells *simd.Cells, row int) (value int, ok bool) {
	start, end := cells.Span(row)
	if end <= start || end-start > 4 {
		return 0, false
	}
	for _, char := range cells.Data[start:end] {
		digit := char - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int(digit)
	}
	return value, true
}

// addTwoDigits adds each row's number times length to its time. It stops at the first cell that is not one or two
// digits or has reached limit, and returns that row.
func addTwoDigits(times []int64, cells *simd.Cells, length int64, limit uint64) int {
	data := cells.Data
	bounds := cells.Bounds
	stride := cells.Stride
	trim := cells.Trim
	for row := range times {
		start := int(bounds[row*stride]) + 1
		size := int(bounds[row*stride+1]) - trim - start
		value := uint64(data[start] - '0')
		if value > 9 {
			return row
		}
		if size != 1 {
			ones := uint64(data[start+1] - '0')
			if size != 2 || ones > 9 {
				return row
			}
			value = value*10 + ones
		}
		if value >= limit {
			return row
		}
		times[row] += int64(value) * length
	}
	return len(times)
}

// addBareClocks adds each row's time of day to its time. It stops at the first cell that is anything else, and returns that row.
func addBareClocks(times []int64, cells *simd.Cells) int {
	for row := range times {
		start, end := cells.Span(row)
		nanos, rest, ok := timestamp.CutTimeOfDay(cells.Data[start:max(start, end)])
		if !ok || len(rest) > 0 {
			return row
		}
		times[row] += nanos
	}
	return len(times)
}
