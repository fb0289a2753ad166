package readers

import (
	"encoding/binary"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// rawCells returns a column's cells as they are written, with quotes and padding.
// It returns false unless the block is delimited text and its file has the column.
func (c *converter) rawCells(column int) (simd.Cells, bool) {
	block, isDelimited := c.batch.block.(format.Delimited)
	fileColumn := c.fileColumn(column)
	if !isDelimited || fileColumn < 0 {
		return simd.Cells{}, false
	}
	return block.RawCells(fileColumn), true
}

// dateCellsOf returns the cells of the columns that form a date.
// It returns false unless they stand side by side in delimited text, in any order.
func (c *converter) dateCellsOf(columns []int) (dateCells, bool) {
	distance := func(a, b int) int { return c.fileColumn(a) - c.fileColumn(b) }
	left := slices.MinFunc(columns, distance)
	right := slices.MaxFunc(columns, distance)
	first, ok := c.rawCells(left)
	last, _ := c.rawCells(right)
	return dateCells{first: first, last: last}, ok && distance(right, left) == len(columns)-1
}

// addTwoDigits adds a column of hours, minutes or seconds to times. length is the duration of one such unit.
// It stops at the first cell that is not one or two digits with a value below limit, and returns how many rows it has done.
// If the first cell is quoted, it also stops at a cell that is not.
func addTwoDigits(times []int64, cells *simd.Cells, length int64, limit uint64) int {
	data := cells.Data
	bounds := cells.Bounds
	stride := cells.Stride
	trim := cells.Trim
	areQuoted := len(times) > 0 && data[bounds[0]+1] == '"'
	for row := range times {
		start := int(bounds[row*stride]) + 1
		size := int(bounds[row*stride+1]) - trim - start
		if areQuoted {
			if size < len(`"0"`) || data[start] != '"' || data[start+size-1] != '"' {
				return row
			}
			start++
			size -= 2
		}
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

// addFullClocks adds a column of HH:MM:SS to times. It stops at the first cell of any other form,
// and returns how many rows it has done.
func addFullClocks(times []int64, cells *simd.Cells, separator byte) int {
	data := cells.Data
	bounds := cells.Bounds
	stride := cells.Stride
	trim := cells.Trim
	for row := range times {
		start := int(bounds[row*stride]) + 1
		end := int(bounds[row*stride+1]) - trim
		if end-start != len("00:00:00") {
			return row
		}
		nanos, ok := timestamp.FullClock(binary.LittleEndian.Uint64(data[start:end]), separator)
		if !ok {
			return row
		}
		times[row] += nanos
	}
	return len(times)
}

// addBareClocks continues addFullClocks at the row from. It is slower, but takes every form that plainClock does.
func addBareClocks(times []int64, from int, cells *simd.Cells) int {
	for row := from; row < len(times); row++ {
		start, end := cells.Span(row)
		nanos, ok := plainClock(cells.Data[start:max(start, end)])
		if !ok {
			return row
		}
		times[row] += nanos
	}
	return len(times)
}
