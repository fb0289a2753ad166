package csv

import (
	"bytes"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/text"
)

// unclosedHint ends the message about a record that is too long.
const unclosedHint = " (is a quote never closed?)"

// block implements format.Block.
type block struct {
	text.Block
	file        *File
	mayMiscount bool // only the number of rows is wanted, and it may be off
	unquoter    unquoter

	bounds     cellBounds
	cellEnds   []uint32 // scratch of readByMasks
	hasEscapes bool     // a cell may hold doubled quotes

	rows     int
	lines    int64
	rowLines []int32 // the line of each row; empty if each row is one line and each line a row
	faults   []table.BadRow
	repeats  []format.Repeat
}

func (b *block) Load() error {
	b.rows = 0
	b.lines = 0
	b.rowLines = b.rowLines[:0]
	b.faults = b.faults[:0]
	b.repeats = b.repeats[:0]
	b.unquoter.lexer = b.file.schema.lexer
	if err := b.Block.Load(); err != nil {
		return err
	}
	if b.mayMiscount {
		if rows := b.guessRows(); rows > 0 {
			b.rows = rows
			b.lines = int64(rows)
			return nil
		}
	}
	if b.file.allowsShortRows() {
		b.makeRoomForMissingCells()
	}
	if indexed := b.readByIndex() || b.readByMasks(); !indexed {
		b.readByLexer()
	}
	return nil
}

// makeRoomForMissingCells lengthens Data, since the bounds of a row's missing cells lie beyond its end.
func (b *block) makeRoomForMissingCells() {
	missing := len(b.file.schema.names) - b.file.minCells
	if lack := b.End + missing + text.Margin - len(b.Data); lack > 0 {
		b.Data = append(b.Data, make([]byte, lack)...)
	}
}

// guessRows counts the lines, and returns that count if the delimiters add up to one row for each line.
// Otherwise it returns zero.
func (b *block) guessRows() int {
	data := b.Data[b.Start:b.End]
	lines := bytes.Count(data, []byte("\n"))
	delimiters := bytes.Count(data, []byte{b.file.schema.lexer.delimiter})
	if delimiters != lines*(len(b.file.schema.names)-1) {
		return 0
	}
	return lines
}

// readByIndex is the fast path. It declines a block unless all its records are rows of data with the same number of cells.
func (b *block) readByIndex() bool {
	if b.Start == b.End || b.file.allowsShortRows() {
		return false
	}
	found, ok := indexBlock(b.Data, b.Start, b.End, b.file.schema.lexer.delimiter, b.bounds.offsets)
	if !ok {
		b.bounds.offsets = found.bounds // The lexer reuses their memory.
		return false
	}
	cells := len(found.bounds) - 1
	cellsPerRow := cells / found.rows
	b.bounds = indexedBounds(found, cellsPerRow)
	b.hasEscapes = found.hasEscapes
	isRectangle := cellsPerRow*found.rows == cells
	surplus := cellsPerRow - len(b.file.schema.names)
	if !isRectangle || surplus < 0 || !b.surplusCellsAreEmpty(surplus) || !b.rowsAreDataLines() {
		return false
	}
	b.rows = found.rows
	b.lines = int64(found.rows)
	if found.multiline {
		b.numberLines()
	}
	return true
}

// numberLines finds the line of each indexed row. It is needed only if quoted cells hold line ends.
func (b *block) numberLines() {
	b.lines = 0
	for row := range b.rows {
		b.rowLines = append(b.rowLines, int32(b.lines))
		b.lines += 1 + int64(countLineEnds(b.record(row)))
	}
}

// surplusCellsAreEmpty reports whether the surplus cells of each indexed row, those beyond the header's, are empty.
func (b *block) surplusCellsAreEmpty(surplus int) bool {
	if surplus == 0 {
		return true
	}
	offsets := b.bounds.offsets
	// Each empty cell takes just the byte of its delimiter.
	emptyBytes := uint32(surplus + b.bounds.lastCellTrim)
	for rowEnd := b.bounds.endBound; rowEnd < len(offsets); rowEnd += b.bounds.stride {
		if offsets[rowEnd]-offsets[rowEnd-surplus] != emptyBytes {
			return false
		}
	}
	return true
}

// rowsAreDataLines reports whether each indexed row ends where a line does, and is neither blank nor a repeat.
func (b *block) rowsAreDataLines() bool {
	data := b.Data
	offsets := b.bounds.offsets
	stride := b.bounds.stride
	mayStartNonData := &b.file.mayStartNonData
	lineEnd := data[b.End-1]
	start := uint32(b.Start)
	for rowEnd := b.bounds.endBound; rowEnd < len(offsets); rowEnd += stride {
		end := offsets[rowEnd]
		if data[end] != lineEnd {
			return false
		}
		if mayStartNonData[data[start]] && b.file.kindOf(data[start:int(end)-b.bounds.lastCellTrim]) != dataLine {
			return false
		}
		start = end + 1
	}
	return true
}

// readByLexer is the slow path. It sorts each record into a row, a repeat, a fault or a blank line.
func (b *block) readByLexer() {
	lexer := b.file.schema.lexer
	columns := len(b.file.schema.names)
	data := b.Data[:b.End]
	b.bounds = lexedBounds(b.bounds.offsets, columns)
	b.hasEscapes = true
	for pos := b.Start; pos < b.End; {
		earlierRows := b.bounds.offsets
		r, extended := lexer.read(data, pos, append(earlierRows, uint32(pos-1)), columns)
		// The block keeps the slice's memory, which may have grown. The new bounds are added below, if the record is a row.
		b.bounds.offsets = extended[:len(earlierRows)]
		line := data[pos:r.end]
		kind := b.file.kindOf(line)
		switch {
		case r.unclosed:
			b.addFatalFault("a quote is never closed, in " + fault.Quote(line))
			return
		case kind == blankLine:
		case kind == repeatedLine:
			b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines})
		case kind == repeatedUnits:
			b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines, IsUnits: true, Text: string(line)})
		case r.cells < b.file.minCells || r.filled > columns:
			b.addFault(b.wrongWidth(line, r.cells))
		default:
			b.bounds.offsets = endRow(extended, r.end, columns-r.cells)
			b.rowLines = append(b.rowLines, int32(b.lines))
			b.rows++
		}
		pos = r.next
		b.lines += int64(r.lines)
	}
	if b.TooLong {
		b.addFatalFault(b.TooLongProblem() + unclosedHint)
	}
}

// wrongWidth returns the message for a line that has too few or too many cells.
func (b *block) wrongWidth(line []byte, cells int) string {
	if len(b.faults) >= format.DescribedFaults {
		return "the line has the wrong number of cells"
	}
	count := fmt.Sprintf("%d cells", cells)
	if cells == 1 {
		count = "1 cell"
	}
	f := b.file
	problem := fmt.Sprintf("%s has %s where line %d has %d", fault.Quote(line), count, f.headerLine, len(f.schema.names))
	switch {
	case f.mostRowsMisfit && f.schema.header != nil:
		const advice = "--skip %d --no-header reads the rows without that line, and -d names another delimiter"
		return fmt.Sprintf("%s, and most rows differ from it ("+advice+")", problem, f.lines)
	case f.allowsShortRows() && cells < f.minCells:
		return fmt.Sprintf("%s, and other rows at least %d", problem, f.minCells)
	}
	return problem + " (-d and --skip say how the table is laid out)"
}

// addFault notes a problem of the record that is being read.
func (b *block) addFault(problem string) {
	b.faults = append(b.faults, table.BadRow{
		Row:     int32(b.rows),
		Place:   table.Place{Line: b.lines},
		Problem: problem,
		Unsplit: true,
	})
}

// addFatalFault notes a problem after which no more of the file can be read.
func (b *block) addFatalFault(problem string) {
	b.addFault(problem)
	b.faults[len(b.faults)-1].Fatal = true
}

func (b *block) Len() int { return b.rows }
func (b *block) Size() int64 {
	return b.Memory() + 4*int64(cap(b.bounds.offsets)+cap(b.cellEnds)+cap(b.rowLines))
}
func (b *block) Lines() int64                  { return b.lines }
func (b *block) UnsplitLines() []table.BadRow  { return b.faults }
func (b *block) NewColumns() []table.NewColumn { return nil }
func (b *block) Repeats() []format.Repeat      { return b.repeats }

func (b *block) Line(row int) int64 {
	if len(b.rowLines) == 0 {
		return int64(row)
	}
	return int64(b.rowLines[row])
}

// MayHoldDecimalComma looks for a comma between two digits. The margins let it look one byte beyond each end.
func (b *block) MayHoldDecimalComma() bool {
	for pos := b.Start; ; pos++ {
		found := bytes.IndexByte(b.Data[pos:b.End], ',')
		if found < 0 {
			return false
		}
		pos += found
		if isDigit(b.Data[pos-1]) && isDigit(b.Data[pos+1]) {
			return true
		}
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// AppendRecord completes a row that ends early, so that its record has a cell for each column.
func (b *block) AppendRecord(dst []byte, row int) []byte {
	dst = append(dst, b.record(row)...)
	if !b.file.allowsShortRows() {
		return dst
	}
	delimiter := b.file.schema.lexer.delimiter
	for range b.bounds.missingCells(row) {
		dst = append(dst, delimiter)
		if delimiter == Blanks {
			dst = append(dst, `""`...)
		}
	}
	return dst
}

func (b *block) record(row int) []byte {
	start, end := b.bounds.rowSpan(row)
	return b.Data[start:end]
}

func (b *block) column(column int) text.Column {
	first := min(column, len(b.bounds.offsets)) // A block with no rows has no bounds.
	c := b.Column(b.bounds.offsets[first:], b.bounds.stride, b.rows)
	c.Trim = b.bounds.trimOf(column)
	c.Padded = b.file.schema.lexer.delimiter == Blanks
	if b.hasEscapes {
		c.Escape = '"'
	}
	return c
}

func (b *block) Cell(column, row int) table.Cell {
	start, end := b.bounds.cellSpan(column, row)
	raw := b.Data[start:end]
	if len(raw) > 0 && text.IsBare(raw[0], raw[len(raw)-1]) {
		return table.Cell{Kind: table.Untyped, Text: raw, Raw: raw}
	}
	b.unquoter.reset()
	return b.unquoter.cell(raw)
}

func (b *block) Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	cells := b.column(column)
	return cells.Numbers(mark, out, misses)
}

func (b *block) ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32 {
	cells := b.column(column)
	return cells.ShortNumbers(mark, out, misses)
}

func (b *block) Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	cells := b.column(column)
	return cells.Instants(clock, out, misses)
}

func (b *block) Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	cells := b.column(column)
	return cells.Ticks(mark, scale, out, misses)
}

func (b *block) Texts(column int, out *table.Texts, misses []int32) []int32 {
	cells := b.column(column)
	return cells.Texts(out, misses)
}
