package csv

// cellBounds says where the rows and cells of a block lie in its Data.
//
// A bound is the offset of a byte that borders a cell. A row's first bound is the byte before the row, and bound n+1
// is the byte after cell n. The index and the lexer lay the bounds out differently.
// Here each number is an index into offsets, and stands below the byte that it points at:
//
//	text    ␊ a , b ␍ ␊ c , d ␍ ␊
//	index   0   1     2   3     4   the rows are adjacent, so 2 ends one and starts the next
//	lexer   0   1   2 4   5   6     other lines may lie between the rows, so they share no bound
//	                3         7     a row's end has its own bound, as blank cells may follow the last column
//
// So the index has a stride of 2, an endBound of 2 and a lastCellTrim of 1, and the lexer has 4, 3 and 0.
type cellBounds struct {
	offsets      []uint32
	stride       int // the bounds of a row start at offsets[row*stride]
	endBound     int // which of a row's bounds is the end of the row
	lastCellTrim int // 1 if a row's end bound is the LF of a CRLF, whose CR is no part of the last cell; else 0
}

// indexedBounds lays out the bounds that the index has found.
func indexedBounds(found index, cellsPerRow int) cellBounds {
	bounds := cellBounds{offsets: found.bounds, stride: cellsPerRow, endBound: cellsPerRow}
	if found.crlf {
		bounds.lastCellTrim = len("\r")
	}
	return bounds
}

// lexedBounds returns empty bounds in the lexer's layout, which reuse the memory of room. For each row, the caller appends
// the offset of the byte before the row, the end of each column, and the end of the row.
func lexedBounds(room []uint32, columns int) cellBounds {
	return cellBounds{offsets: room[:0], stride: 1 + columns + 1, endBound: columns + 1}
}

// endRow completes a row of lexedBounds. It first adds an empty cell for each missing one, beyond the row's end.
// The bound of an empty cell is one more than the bound before it.
func endRow(offsets []uint32, end, missing int) []uint32 {
	for i := range missing {
		offsets = append(offsets, uint32(end+1+i))
	}
	return append(offsets, uint32(end))
}

// missingCells counts the cells that endRow has added to a row.
func (c *cellBounds) missingCells(row int) int {
	end := row*c.stride + c.endBound
	return max(int(c.offsets[end-1])-int(c.offsets[end]), 0)
}

// rowSpan returns where a row lies, without its line end.
func (c *cellBounds) rowSpan(row int) (start, end int) {
	first := row * c.stride
	return int(c.offsets[first] + 1), int(c.offsets[first+c.endBound]) - c.lastCellTrim
}

// cellSpan returns where a cell lies, with its quotes and padding.
func (c *cellBounds) cellSpan(column, row int) (start, end int) {
	pair := c.offsets[row*c.stride+column:]
	return int(pair[0] + 1), int(pair[1]) - c.trimOf(column)
}

// trimOf returns how many bytes lie between a column's cells and the bounds after them.
func (c *cellBounds) trimOf(column int) int {
	if column+1 == c.endBound {
		return c.lastCellTrim
	}
	return 0
}
