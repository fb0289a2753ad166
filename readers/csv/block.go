package csv

import (
	"bytes"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/text"
)

// block holds, for each row, the place before it and the end of each cell.
type block struct {
	text.Chunk
	file     *File
	guesses  bool // only the number of rows is wanted
	unquoter unquoter

	bounds   []uint32
	stride   int
	width    int // cells with a bound, of which those past the header's are empty
	rows     int
	crlf     bool
	escapes  bool
	lines    int64
	rowLines []int32 // empty if each row is one line
	faults   []table.BadRow
	repeats  []format.Repeat
}

func (b *block) Load() error {
	b.rows, b.lines, b.rowLines, b.faults = 0, 0, b.rowLines[:0], b.faults[:0]
	b.repeats = b.repeats[:0]
	b.unquoter.lexer = b.file.shape.lexer
	if err := b.Chunk.Load(); err != nil {
		return err
	}
	if b.Start == b.End || (!b.guesses || !b.guessRows()) && !b.readFast() {
		b.readSlowly()
	}
	return nil
}

func (b *block) readFast() bool {
	x, bounds, ok := indexBlock(b.Data, b.Start, b.End, b.file.shape.lexer.delimiter, append(b.bounds[:0], uint32(b.Start-1)))
	if b.bounds = bounds; !ok {
		return false
	}
	data, columns, width := b.Data, len(b.file.shape.names), (len(bounds)-1)/x.rows
	if width < columns || width*x.rows != len(bounds)-1 {
		return false
	}
	b.stride, b.width, b.rows, b.lines, b.crlf, b.escapes = width, width, x.rows, int64(x.rows), x.crlf, x.escapes
	for at := 0; width > columns && at+width < len(bounds); at += width {
		if int(bounds[at+width]-bounds[at+columns]) != width-columns+b.trim() {
			return false
		}
	}
	lineEnd, suspicious := data[b.End-1], &b.file.suspicious
	for at, start := width, uint32(b.Start); at < len(bounds); at += width {
		end := bounds[at]
		if data[end] != lineEnd || suspicious[data[start]] && b.file.kindOf(data[start:int(end)-b.trim()]) != dataLine {
			return false
		}
		start = end + 1
	}
	return true
}

// guessRows takes each line for a row, if the number of delimiters bears that out.
func (b *block) guessRows() bool {
	data := b.Data[b.Start:b.End]
	lines := bytes.Count(data, []byte("\n"))
	if lines == 0 || bytes.Count(data, []byte{b.file.shape.lexer.delimiter}) != lines*(len(b.file.shape.names)-1) {
		return false
	}
	b.rows, b.lines = lines, int64(lines)
	return true
}

func (b *block) trim() int {
	if b.crlf {
		return 1
	}
	return 0
}

// readSlowly gives each row one bound more than it has cells: the end of its text, surplus cells included.
func (b *block) readSlowly() {
	lexer, columns, data := b.file.shape.lexer, len(b.file.shape.names), b.Data[:b.End]
	b.bounds, b.stride, b.width, b.rows, b.lines, b.crlf, b.escapes = b.bounds[:0], columns+2, columns+1, 0, 0, false, true
	for at := b.Start; at < b.End; {
		first := len(b.bounds)
		var r record
		r, b.bounds = lexer.read(data, at, append(b.bounds, uint32(at-1)), columns)
		row := data[at:r.end]
		switch kind := b.file.kindOf(row); {
		case r.unclosed:
			b.addFault(first, "a quote is never closed, in "+fault.Quote(row), true)
			return
		case kind != dataLine:
			b.bounds = b.bounds[:first]
			b.noteRepeat(kind, row)
		case r.cells < columns || r.filled > columns:
			b.addFault(first, b.file.miscount(r, row), false)
		default:
			b.bounds = append(b.bounds, uint32(r.end))
			b.rowLines = append(b.rowLines, int32(b.lines))
			b.rows++
		}
		at, b.lines = r.next, b.lines+int64(r.lines)
	}
	if b.TooLong {
		b.addFault(len(b.bounds), tooLong, true)
	}
}

func (b *block) noteRepeat(kind lineKind, row []byte) {
	switch kind {
	case topLine:
		b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines})
	case unitLine:
		b.repeats = append(b.repeats, format.Repeat{Row: b.rows, Line: b.lines, IsUnits: true, Text: string(row)})
	}
}

func (b *block) Repeats() []format.Repeat { return b.repeats }

func (b *block) MayHoldDecimalComma() bool {
	// The margin lets the search look one byte beyond each end.
	for at := b.Start; ; at++ {
		found := bytes.IndexByte(b.Data[at:b.End], ',')
		if found < 0 {
			return false
		}
		at += found
		if b.Data[at-1]-'0' <= 9 && b.Data[at+1]-'0' <= 9 {
			return true
		}
	}
}

const tooLong = text.TooLong + " (is a quote never closed?)"

func (f *File) miscount(r record, row []byte) string {
	cells := fmt.Sprintf("%d cells", r.cells)
	if r.cells == 1 {
		cells = "1 cell"
	}
	return fmt.Sprintf("%s has %s where line %d has %d (-d and --skip say how the table is laid out)",
		fault.Quote(row), cells, f.headerLine, len(f.shape.names))
}

// addFault drops the row whose bounds start at first.
func (b *block) addFault(first int, problem string, fatal bool) {
	b.bounds = b.bounds[:first]
	b.faults = append(b.faults, table.BadRow{Row: int32(b.rows), Place: table.Place{Line: b.lines}, Problem: problem, Absent: true, Fatal: fatal})
}

func (b *block) Len() int               { return b.rows }
func (b *block) Size() int64            { return int64(cap(b.Data) + 4*cap(b.bounds)) }
func (b *block) Lines() int64           { return b.lines }
func (b *block) Faults() []table.BadRow { return b.faults }
func (b *block) Novel() []table.Novelty { return nil }

func (b *block) Line(row int) int64 {
	if len(b.rowLines) == 0 {
		return int64(row)
	}
	return int64(b.rowLines[row])
}

func (b *block) AppendRecord(dst []byte, row int) []byte {
	at := row * b.stride
	return append(dst, b.Data[b.bounds[at]+1:int(b.bounds[at+b.width])-b.trim()]...)
}

func (b *block) column(column int) *text.Column {
	c := b.Column(b.bounds[min(column, len(b.bounds)):], b.stride, b.rows)
	if column == b.width-1 {
		c.Trim = b.trim()
	}
	if b.escapes {
		c.Escape = '"'
	}
	return &c
}

func (b *block) Cell(column, row int) table.Cell {
	start, end := b.column(column).Span(row)
	b.unquoter.unescaped = b.unquoter.unescaped[:0]
	return b.unquoter.cell(b.Data[start:end])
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

// lineKind is what a line below the header is.
type lineKind uint8

const (
	dataLine lineKind = iota
	blankLine
	topLine  // the header, or a line from above it, that comes again
	unitLine // a unit row that comes again
)

// InfluxDB starts each table of an export with these, and their content differs from table to table.
var influxAnnotations = []string{"#group", "#datatype", "#default"}

func (f *File) kindOf(row []byte) lineKind {
	if len(row) > 0 && !f.suspicious[row[0]] {
		return dataLine
	}
	row = bytes.TrimPrefix(row, []byte(bom))
	if len(f.shape.names) == 1 && string(row) == `""` {
		return dataLine // The only way to write a null in a table of one column.
	}
	lexer := f.shape.lexer
	for _, b := range row {
		if !lexer.stops[b] && !lexer.padding[b] && b != '"' {
			return f.kindOfFilled(row)
		}
	}
	if r, _ := lexer.read(row, 0, nil, 0); r.filled > 0 || r.unclosed {
		return dataLine
	}
	return blankLine
}

func (f *File) kindOfFilled(row []byte) lineKind {
	if row[0] == '#' && slices.Contains(influxAnnotations, string(row[:f.shape.lexer.nextStop(row, 0)])) {
		return topLine
	}
	if len(row) > f.longestRepeatable {
		return dataLine
	}
	return f.repeatable[string(row)]
}
