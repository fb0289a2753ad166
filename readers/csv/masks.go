package csv

import (
	"bytes"
	"slices"

	"tsthin/internal/simd"
)

// readByMasks is the fast path for aligned columns and for rows that end early. It gives the bounds that the lexer would.
// It declines a block that has a quote, a lone CR, a tab between aligned columns, or a line that is no row of data.
func (b *block) readByMasks() bool {
	delimiter := b.file.schema.lexer.delimiter
	data := b.Data[b.Start:b.End]
	suitsFile := delimiter == Blanks || b.file.allowsShortRows()
	if !suitsFile || len(data) == 0 || len(data) > longestIndexed || data[len(data)-1] != '\n' {
		return false
	}
	if delimiter == Blanks && bytes.IndexByte(data, '\t') >= 0 {
		return false
	}
	return b.findCellEnds(delimiter) && b.cutRows()
}

// findCellEnds fills cellEnds with the offset of each LF and of each delimiter that ends a cell. In a run of blanks,
// only the first ends a cell. It returns false if the block has a quote or a lone CR.
func (b *block) findCellEnds(delimiter byte) bool {
	var masks [stridesPerStep]simd.Masks
	var ends [stridesPerStep]uint64
	var irregular, lastIsReturn uint64
	lastIsGap := uint64(1) // A block starts after a line end.
	b.cellEnds = b.cellEnds[:0]
	for pos := b.Start; pos < b.End && irregular == 0; pos += stepSize {
		strides := min(stridesPerStep, stridesIn(b.End-pos))
		simd.Classify(masks[:strides], b.Data[pos:], delimiter)
		for i := range strides {
			m := &masks[i]
			irregular |= m.Quotes | (m.Returns<<1|lastIsReturn)&^m.Feeds
			lastIsReturn = m.Returns >> 63
			ends[i] = m.Delimiters | m.Feeds
			if delimiter == Blanks {
				gaps := ends[i]
				ends[i] &^= m.Delimiters & (gaps<<1 | lastIsGap)
				lastIsGap = gaps >> 63
			}
		}
		b.cellEnds = slices.Grow(b.cellEnds, (strides+1)*simd.Stride)
		b.cellEnds = simd.AppendPositions(b.cellEnds, ends[:strides], uint32(pos))
	}
	return irregular == 0
}

// cutRows turns cellEnds into the bounds of rows. It returns false if a line has the wrong width or is not a row of data.
func (b *block) cutRows() bool {
	file := b.file
	columns := len(file.schema.names)
	data := b.Data
	b.bounds = lexedBounds(b.bounds.offsets, columns)
	offsets := b.bounds.offsets
	rows := 0
	start := b.Start
	firstCell := 0 // the index in cellEnds of the row's first cell
	for i, cellEnd := range b.cellEnds {
		if data[cellEnd] != '\n' {
			continue
		}
		end := int(cellEnd)
		if end > start && data[end-1] == '\r' {
			end--
		}
		cells := i + 1 - firstCell
		endsInBlankCell := cells == columns+1 && file.schema.lexer.skipPadding(data[:end], int(b.cellEnds[i-1])+1) == end
		fits := file.minCells <= cells && cells <= columns || endsInBlankCell
		if !fits || file.mayStartNonData[data[start]] && file.kindOf(data[start:end]) != dataLine {
			return false
		}
		offsets = append(offsets, uint32(start-1))
		offsets = append(offsets, b.cellEnds[firstCell:i]...)
		if !endsInBlankCell {
			offsets = append(offsets, uint32(end))
		}
		offsets = endRow(offsets, end, columns-cells)
		rows++
		start = int(cellEnd) + 1
		firstCell = i + 1
	}
	b.bounds.offsets = offsets
	b.hasEscapes = false
	b.rows = rows
	b.lines = int64(rows)
	return true
}
