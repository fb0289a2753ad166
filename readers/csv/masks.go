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
	isMeant := delimiter == Blanks || b.file.allowsShortRows()
	if !isMeant || len(data) == 0 || len(data) > longestIndexed || data[len(data)-1] != '\n' {
		return false
	}
	if delimiter == Blanks && bytes.IndexByte(data, '\t') >= 0 {
		return false
	}
	return b.findCellEnds(delimiter) && b.cutRows()
}

// findCellEnds lists each LF and each delimiter that ends a cell. Of a run of blanks, only the first does.
func (b *block) findCellEnds(delimiter byte) bool {
	var masks [stridesPerStep]simd.Masks
	var ends [stridesPerStep]uint64
	var irregular, lastIsReturn uint64
	lastIsGap := uint64(1) // A block starts after a line end.
	b.cellEnds = b.cellEnds[:0]
	for at := b.Start; at < b.End && irregular == 0; at += stepSize {
		strides := min(stridesPerStep, stridesIn(b.End-at))
		simd.Classify(masks[:strides], b.Data[at:], delimiter)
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
		b.cellEnds = simd.AppendPositions(b.cellEnds, ends[:strides], uint32(at))
	}
	return irregular == 0
}

// cutRows turns the ends of cells into the bounds of rows.
func (b *block) cutRows() bool {
	file := b.file
	columns := len(file.schema.names)
	data := b.Data
	b.bounds = lexedBounds(b.bounds.offsets, columns)
	offsets := b.bounds.offsets
	rows := 0
	start := b.Start
	first := 0 // the row's first among the cellEnds
	for i, feed := range b.cellEnds {
		if data[feed] != '\n' {
			continue
		}
		end := int(feed)
		if end > start && data[end-1] == '\r' {
			end--
		}
		cells := i + 1 - first
		endsInBlankCell := cells == columns+1 && file.schema.lexer.skipPadding(data[:end], int(b.cellEnds[i-1])+1) == end
		fits := file.fewestCells <= cells && cells <= columns || endsInBlankCell
		if !fits || file.suspicious[data[start]] && file.kindOf(data[start:end]) != dataLine {
			return false
		}
		offsets = append(offsets, uint32(start-1))
		offsets = append(offsets, b.cellEnds[first:i]...)
		if !endsInBlankCell {
			offsets = append(offsets, uint32(end))
		}
		offsets = endRow(offsets, end, columns-cells)
		rows++
		start = int(feed) + 1
		first = i + 1
	}
	b.bounds.offsets = offsets
	b.escapes = false
	b.rows = rows
	b.lines = int64(rows)
	return true
}
