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

// unclosedHint follows the problem of a record that is too long.
const unclosedHint = " (is a quote never closed?)"

// block implements format.Block.
type block struct {
	text.Block
	file     *File
	mayGuess bool // only the number of rows is wanted, and it may be off
	unquoter unquoter

	// A row's bounds start at row*stride. They are the offset of the byte before the row, and then the end of each cell.
	// The last of them is the end of the row, which may have blank cells beyond the header's.
	bounds  []uint32
	stride  int
	width   int  // how many bounds a row has after its first
	trim    int  // 1 if a CR stands before each row's last bound, else 0
	escapes bool // a cell may hold doubled quotes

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
	if b.mayGuess {
		if rows := b.guessRows(); rows > 0 {
			b.rows = rows
			b.lines = int64(rows)
			return nil
		}
	}
	if indexed := b.readByIndex(); !indexed {
		b.readByLexer()
	}
	return nil
}

// guessRows takes each line for a row if the number of delimiters bears that out, and else returns zero.
func (b *block) guessRows() int {
	data := b.Data[b.Start:b.End]
	lines := bytes.Count(data, []byte("\n"))
	delimiters := bytes.Count(data, []byte{b.file.schema.lexer.delimiter})
	if delimiters != lines*(len(b.file.schema.names)-1) {
		return 0
	}
	return lines
}

// readByIndex is the fast path. It declines a block unless all its records are rows of data of one width.
func (b *block) readByIndex() bool {
	if b.Start == b.End {
		return false
	}
	found, ok := indexBlock(b.Data, b.Start, b.End, b.file.schema.lexer.delimiter, b.bounds)
	b.bounds = found.bounds
	if !ok {
		return false
	}
	cells := len(found.bounds) - 1
	b.width = cells / found.rows
	b.stride = b.width // The end of one row is the place before the next.
	b.escapes = found.escapes
	b.trim = 0
	if found.crlf {
		b.trim = 1
	}
	isRectangle := b.width >= len(b.file.schema.names) && b.width*found.rows == cells
	if !isRectangle || !b.surplusCellsAreEmpty() || !b.rowsAreDataLines() {
		return false
	}
	b.rows = found.rows
	b.lines = int64(found.rows)
	if found.multiline {
		b.numberLines()
	}
	return true
}

// numberLines finds the line of each indexed row, where quoted cells hold line ends.
func (b *block) numberLines() {
	b.lines = 0
	for row := range b.rows {
		b.rowLines = append(b.rowLines, int32(b.lines))
		b.lines += 1 + int64(countLineEnds(b.record(row)))
	}
}

// surplusCellsAreEmpty reports whether indexed rows have only delimiters after the header's last column.
func (b *block) surplusCellsAreEmpty() bool {
	columns := len(b.file.schema.names)
	surplus := b.width - columns
	if surplus == 0 {
		return true
	}
	for at := 0; at+b.width < len(b.bounds); at += b.width {
		// Each empty cell takes just the byte of its delimiter.
		surplusBytes := int(b.bounds[at+b.width] - b.bounds[at+columns])
		if surplusBytes != surplus+b.trim {
			return false
		}
	}
	return true
}

// rowsAreDataLines reports whether each indexed row ends where a line does, and is neither blank nor a repeat.
func (b *block) rowsAreDataLines() bool {
	data := b.Data
	bounds := b.bounds
	width := b.width
	suspicious := &b.file.suspicious
	lineEnd := data[b.End-1]
	start := uint32(b.Start)
	for at := width; at < len(bounds); at += width {
		end := bounds[at]
		if data[end] != lineEnd {
			return false
		}
		if suspicious[data[start]] && b.file.kindOf(data[start:int(end)-b.trim]) != dataLine {
			return false
		}
		start = end + 1
	}
	return true
}

// readByLexer is the slow path. It gives each row one bound more than it has columns, for the end of its text.
func (b *block) readByLexer() {
	lexer := b.file.schema.lexer
	columns := len(b.file.schema.names)
	data := b.Data[:b.End]
	b.bounds = b.bounds[:0]
	b.width = columns + 1
	b.stride = columns + 2
	b.trim = 0
	b.escapes = true
	for at := b.Start; at < b.End; {
		// The new bounds become the block's only if the record is a row.
		r, bounds := lexer.read(data, at, append(b.bounds, uint32(at-1)), columns)
		b.bounds = bounds[:len(b.bounds)]
		line := data[at:r.end]
		kind := b.file.kindOf(line)
		switch {
		case r.unclosed:
			b.addFault("a quote is never closed, in "+fault.Quote(line), true)
			return
		case kind == blankLine:
		case kind == repeatedLine:
			b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines})
		case kind == repeatedUnits:
			b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines, IsUnits: true, Text: string(line)})
		case r.cells < columns || r.filled > columns:
			b.addFault(b.wrongWidth(line, r.cells), false)
		default:
			bounds = append(bounds, uint32(r.end))
			b.bounds = bounds
			b.rowLines = append(b.rowLines, int32(b.lines))
			b.rows++
		}
		at = r.next
		b.lines += int64(r.lines)
	}
	if b.TooLong {
		b.addFault(b.TooLongProblem()+unclosedHint, true)
	}
}

// wrongWidth is the problem of a line that has too few or too many cells.
func (b *block) wrongWidth(line []byte, cells int) string {
	if len(b.faults) >= format.DescribedFaults {
		return "the line has the wrong number of cells"
	}
	count := fmt.Sprintf("%d cells", cells)
	if cells == 1 {
		count = "1 cell"
	}
	return fmt.Sprintf("%s has %s where line %d has %d (-d and --skip say how the table is laid out)",
		fault.Quote(line), count, b.file.headerLine, len(b.file.schema.names))
}

// addFault notes a problem of the record that is being read.
func (b *block) addFault(problem string, fatal bool) {
	b.faults = append(b.faults, table.BadRow{
		Row:     int32(b.rows),
		Place:   table.Place{Line: b.lines},
		Problem: problem,
		Absent:  true,
		Fatal:   fatal,
	})
}

func (b *block) Len() int                 { return b.rows }
func (b *block) Size() int64              { return b.Memory() + 4*int64(cap(b.bounds)+cap(b.rowLines)) }
func (b *block) Lines() int64             { return b.lines }
func (b *block) Faults() []table.BadRow   { return b.faults }
func (b *block) Novel() []table.Novelty   { return nil }
func (b *block) Repeats() []format.Repeat { return b.repeats }

func (b *block) Line(row int) int64 {
	if len(b.rowLines) == 0 {
		return int64(row)
	}
	return int64(b.rowLines[row])
}

// MayHoldDecimalComma looks for a comma between two digits. The margins let it look one byte beyond each end.
func (b *block) MayHoldDecimalComma() bool {
	for at := b.Start; ; at++ {
		found := bytes.IndexByte(b.Data[at:b.End], ',')
		if found < 0 {
			return false
		}
		at += found
		if isDigit(b.Data[at-1]) && isDigit(b.Data[at+1]) {
			return true
		}
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (b *block) AppendRecord(dst []byte, row int) []byte { return append(dst, b.record(row)...) }

func (b *block) record(row int) []byte {
	at := row * b.stride
	return b.Data[b.bounds[at]+1 : int(b.bounds[at+b.width])-b.trim]
}

// trimOf returns how many bytes before their bounds a column's cells end.
func (b *block) trimOf(column int) int {
	if column == b.width-1 {
		return b.trim
	}
	return 0
}

func (b *block) column(column int) *text.Column {
	first := min(column, len(b.bounds)) // A block with no rows has no bounds.
	c := b.Column(b.bounds[first:], b.stride, b.rows)
	c.Trim = b.trimOf(column)
	if b.escapes {
		c.Escape = '"'
	}
	return &c
}

func (b *block) Cell(column, row int) table.Cell {
	bounds := b.bounds[row*b.stride+column:]
	raw := b.Data[bounds[0]+1 : int(bounds[1])-b.trimOf(column)]
	if len(raw) > 0 && text.IsBare(raw[0], raw[len(raw)-1]) {
		return table.Cell{Kind: table.Untyped, Text: raw, Raw: raw}
	}
	b.unquoter.reset()
	return b.unquoter.cell(raw)
}

func (b *block) Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	return b.column(column).Numbers(mark, out, misses)
}

func (b *block) ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32 {
	return b.column(column).ShortNumbers(mark, out, misses)
}

func (b *block) Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	return b.column(column).Instants(clock, out, misses)
}

func (b *block) Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	return b.column(column).Ticks(mark, scale, out, misses)
}

func (b *block) Texts(column int, out *table.Texts, misses []int32) []int32 {
	return b.column(column).Texts(out, misses)
}
