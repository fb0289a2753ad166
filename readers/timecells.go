package readers

import (
	"encoding/binary"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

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

// addTwoDigits adds each row's number times length to its time. It stops at the first cell that is not one or two
// digits or has reached limit, and returns that row. If the first cell has quotes, all must.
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

// addFullClocks adds each row's HH:MM:SS to its time. It stops at the first cell that is anything else, and returns that row.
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

// addBareClocks is addFullClocks from a row on, for times of day of any width.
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
