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

type block struct {
	text.Chunk
	layout  *layout
	scanner *scanner

	bounds   []uint32
	rowLines []int32
	faults   []table.BadRow
	scratch  []byte
}

func (b *block) Load() error {
	s := b.scanner
	b.bounds, b.rowLines, b.faults, s.line = b.bounds[:0], b.rowLines[:0], b.faults[:0], 0
	s.startBlock()
	if err := b.Chunk.Load(); err != nil {
		return err
	}
	// Where lines differ, tracing one costs more than it saves, so it is tried ever less often.
	for at, untraced := b.Start, 1; at < b.End; untraced *= 2 {
		before := b.Len()
		if at = b.readAlike(at); b.Len()-before >= 4 {
			untraced = 1
		}
		for left := untraced; left > 0 && at < b.End; left-- {
			at = b.readLine(at, left == 1)
		}
	}
	if b.TooLong {
		b.addFault(text.TooLong, true)
	}
	return nil
}

// readAlike reads the lines that are laid out as the last one traced, and returns where they end.
func (b *block) readAlike(at int) int {
	const most = 256
	s, stride := b.scanner, b.layout.stride
	for count := most; count == most && len(s.steps) > 0; {
		b.bounds = slices.Grow(b.bounds, most*stride)
		rows := b.bounds[len(b.bounds) : len(b.bounds)+most*stride]
		count, at = simd.Lines(rows, stride, b.Data, at, s.steps)
		for _, slot := range s.absent {
			for row := range count {
				clearRow(rows[row*stride+slot:][:2])
			}
		}
		b.bounds = b.bounds[:len(b.bounds)+count*stride]
		for range count {
			b.rowLines, s.line = append(b.rowLines, int32(s.line)), s.line+1
		}
	}
	return at
}

func (b *block) readLine(at int, trace bool) (next int) {
	s, stride, data := b.scanner, b.layout.stride, b.Data
	b.bounds = slices.Grow(b.bounds, stride)
	row := b.bounds[len(b.bounds) : len(b.bounds)+stride]
	clearRow(row)
	start, end, isRow := at, s.scanFast(data, at, row), true
	if end == 0 {
		start, end, isRow = b.readSlowly(at, row)
	} else if trace {
		s.trace(data, at, stride)
	}
	if isRow {
		row[0], row[1] = uint32(start), uint32(end)
		b.bounds, b.rowLines = b.bounds[:len(b.bounds)+stride], append(b.rowLines, int32(s.line))
	}
	if s.line++; data[end] == '\r' && data[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

func (b *block) readSlowly(at int, row []uint32) (start, end int, isRow bool) {
	end = at + bytes.IndexAny(b.Data[at:b.End], "\r\n")
	line := bytes.TrimPrefix(b.Data[at:end], []byte(source.BOM)) // as after cat
	if len(bytes.TrimSpace(line)) == 0 {
		return at, end, false
	}
	clearRow(row)
	err := b.scanner.scanSlowly(b.Data, end-len(line), end, row)
	if err != nil {
		b.addFault(err.Error(), errors.Is(err, errTooDeep))
	}
	return end - len(line), end, err == nil
}

func (b *block) addFault(problem string, fatal bool) {
	b.faults = append(b.faults, table.BadRow{Row: int32(b.Len()), Place: table.Place{Line: b.scanner.line}, Problem: problem, Absent: true, Fatal: fatal})
}

func (b *block) Len() int               { return len(b.rowLines) }
func (b *block) Size() int64            { return int64(cap(b.Data) + 4*cap(b.bounds)) }
func (b *block) Lines() int64           { return b.scanner.line }
func (b *block) Line(row int) int64     { return int64(b.rowLines[row]) }
func (b *block) Faults() []table.BadRow { return b.faults }
func (b *block) Novel() []table.Novelty { return b.scanner.novel }

func (b *block) AppendRecord(dst []byte, row int) []byte {
	at := row * b.layout.stride
	return append(dst, b.Data[b.bounds[at]:b.bounds[at+1]]...)
}

func (b *block) column(column int) *text.Column {
	first := min(b.layout.columns[column], len(b.bounds))
	c := b.Column(b.bounds[first:], b.layout.stride, b.Len())
	if c.JSON = true; b.scanner.escapes {
		c.Escape = '\\'
	}
	return &c
}

func (b *block) Cell(column, row int) table.Cell {
	start, end := b.column(column).Span(row)
	b.scratch = b.scratch[:0]
	return cell(b.Data[start:end], &b.scratch)
}

// A decimal comma can only apply to strings, and only Cell tells those from JSON's own numbers.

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

func (b *block) Repeats() []format.Repeat  { return nil }
func (b *block) MayHoldDecimalComma() bool { return false }
