package ndjson

import (
	"bytes"
	"errors"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// block implements format.Block.
type block struct {
	text.Block
	file     *File
	slots    *slots
	scanner  *scanner // keeps what it has learned when the block is used again
	squeezer squeezer // for an array

	bounds   []uint32 // one row after another, as slots lays them out
	rowLines []int32  // the line of each row
	lines    int64
	faults   []table.BadRow
	scratch  []byte // the unescaped text of the latest Cell
}

func (b *block) Load() error {
	b.bounds = b.bounds[:0]
	b.rowLines = b.rowLines[:0]
	b.faults = b.faults[:0]
	b.lines = 0
	b.scanner.startBlock()
	if err := b.Block.Load(); err != nil {
		return err
	}
	if b.file.framing.IsArray {
		b.readElements()
		return nil
	}
	b.readLines()
	if b.TooLong {
		b.addFault(b.TooLongProblem(), true)
	}
	return nil
}

// readLines alternates between the kernel and reading lines one by one. The last of those lines is traced for the kernel.
// Where lines differ, tracing costs more than it saves. So after each short run of the kernel, twice as many lines
// are read one by one.
func (b *block) readLines() {
	const worthwhileRun = 4
	oneByOne := 1
	for pos := b.Start; pos < b.End; {
		rowsBefore := b.Len()
		pos = b.readByKernel(pos)
		if b.Len()-rowsBefore >= worthwhileRun {
			oneByOne = 1
		}
		for left := oneByOne; left > 0 && pos < b.End; left-- {
			pos = b.readLine(pos, left == 1)
		}
		oneByOne *= 2
	}
}

// readByKernel reads lines from pos on, for as long as they match the line that was traced last. It returns where they end.
func (b *block) readByKernel(pos int) int {
	const rowsPerCall = 256
	if len(b.scanner.steps) == 0 {
		return pos
	}
	stride := b.slots.stride
	for {
		rows := b.roomFor(rowsPerCall)
		count, next := simd.Lines(rows, stride, b.Data, pos, b.scanner.steps)
		for _, slot := range b.scanner.absentSlots {
			for row := range count {
				clearSlots(rows[row*stride+slot:][:slotSize])
			}
		}
		b.bounds = b.bounds[:len(b.bounds)+count*stride]
		for range count {
			b.rowLines = append(b.rowLines, int32(b.lines))
			b.lines++
		}
		if count < rowsPerCall {
			return next
		}
		pos = next
	}
}

// roomFor returns spare capacity at the end of b.bounds, for a number of rows. It does not change the length of b.bounds.
func (b *block) roomFor(rows int) []uint32 {
	size := rows * b.slots.stride
	b.bounds = slices.Grow(b.bounds, size)
	return b.bounds[len(b.bounds) : len(b.bounds)+size]
}

// readLine reads one line with the scanner or else with the parser, and returns where the next starts.
func (b *block) readLine(pos int, trace bool) int {
	row := b.roomFor(1)
	clearSlots(row)
	end := b.scanner.scan(b.Data, pos, row)
	if end == 0 {
		end = b.readByParser(pos, row)
		if end == b.End {
			return end
		}
	} else {
		b.addRow(row, pos, end)
		if trace {
			b.scanner.trace(b.Data, pos)
		}
	}
	b.lines++
	if b.Data[end] == '\r' && b.Data[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

// readByParser adds a row, a fault or, for a blank line, nothing. It returns where the line ends.
// In an array, nothing after invalid JSON can be trusted. There it adds nothing and returns the end of the block,
// and readElements reports the fault.
func (b *block) readByParser(pos int, row []uint32) int {
	end := pos + bytes.IndexAny(b.Data[pos:b.End], "\r\n")
	// Where files were joined, any line can start with a byte order mark.
	line := bytes.TrimPrefix(b.Data[pos:end], []byte(source.BOM))
	if len(bytes.TrimSpace(line)) == 0 {
		return end
	}
	start := end - len(line)
	if err := b.scanner.parseAndLearn(b.Data, start, end, row, b.lines); err != nil {
		if b.file.framing.IsArray && !errors.Is(err, errNameClash) {
			return b.End
		}
		b.addFault(err.Error(), errors.Is(err, errTooDeep))
		return end
	}
	b.addRow(row, start, end)
	return end
}

// addRow keeps a row that came from roomFor, for the line from start to end.
func (b *block) addRow(row []uint32, start, end int) {
	row[lineSlot], row[lineSlot+1] = uint32(start), uint32(end)
	b.bounds = b.bounds[:len(b.bounds)+len(row)]
	b.rowLines = append(b.rowLines, int32(b.lines))
}

// addFault notes a problem of the line that is being read.
func (b *block) addFault(problem string, fatal bool) {
	b.faults = append(b.faults, table.BadRow{
		Row:     int32(b.Len()),
		Place:   table.Place{Line: b.lines},
		Problem: problem,
		Unsplit: true,
		Fatal:   fatal,
	})
}

func (b *block) Len() int                      { return len(b.rowLines) }
func (b *block) Lines() int64                  { return b.lines }
func (b *block) Line(row int) int64            { return int64(b.rowLines[row]) }
func (b *block) UnsplitLines() []table.BadRow  { return b.faults }
func (b *block) NewColumns() []table.NewColumn { return b.scanner.newKeys.found }
func (b *block) Repeats() []format.Repeat      { return nil }
func (b *block) MayHoldDecimalComma() bool     { return false }

func (b *block) Size() int64 {
	return b.Memory() + b.squeezer.memory() + 4*int64(cap(b.bounds)+cap(b.rowLines))
}

func (b *block) AppendRecord(dst []byte, row int) []byte {
	pos := row*b.slots.stride + lineSlot
	return append(dst, b.Data[b.bounds[pos]:b.bounds[pos+1]]...)
}

func (b *block) column(column int) *text.Column {
	first := min(b.slots.byColumn[column], len(b.bounds)) // A block with no rows has no bounds.
	c := b.Column(b.bounds[first:], b.slots.stride, b.Len())
	c.JSON = true
	if b.scanner.escapes {
		c.Escape = '\\'
	}
	return &c
}

func (b *block) Cell(column, row int) table.Cell {
	start, end := b.column(column).Span(row)
	b.scratch = b.scratch[:0]
	return cellOf(b.Data[start:end], &b.scratch)
}

// Holds implements format.MixedBlock.
func (b *block) Holds(column int) bool { return b.slots.byColumn[column] != 0 }

// AppendOtherKinds implements format.MixedBlock.
func (b *block) AppendOtherKinds(column int, kind table.CellKind, rows []int32) []int32 {
	cells := b.column(column)
	for row := range b.Len() {
		if start, end := cells.Span(row); start < end && kindByFirstByte(b.Data[start]) != kind {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// If the decimal mark is a comma, the next three methods leave all cells to Cell. The comma applies only to JSON strings,
// and text.Column does not distinguish a string from a number.

func (b *block) Numbers(column int, mark number.Mark, out *table.Numbers, misses []int32) []int32 {
	if mark.IsComma() {
		return format.MissAll(b.Len(), misses)
	}
	return b.column(column).Numbers(mark, out, misses)
}

func (b *block) ShortNumbers(column int, mark number.Mark, out []float64, misses []int32) []int32 {
	if mark.IsComma() {
		return format.MissAll(b.Len(), misses)
	}
	return b.column(column).ShortNumbers(mark, out, misses)
}

func (b *block) Ticks(column int, mark number.Mark, scale int, out []int64, misses []int32) []int32 {
	if mark.IsComma() {
		return format.MissAll(b.Len(), misses)
	}
	return b.column(column).Ticks(mark, scale, out, misses)
}

func (b *block) Instants(column int, clock *timestamp.Clock, out []int64, misses []int32) []int32 {
	return b.column(column).Instants(clock, out, misses)
}

func (b *block) Texts(column int, out *table.Texts, misses []int32) []int32 {
	return b.column(column).Texts(out, misses)
}
