// Package ndjson reads one JSON object per line. Nested keys are columns named by their path.
package ndjson

import (
	"bytes"
	"context"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Shape is the keys seen so far, in all inputs.
type Shape struct {
	names []string
	known map[string]bool
}

// Add makes a key a column, unless it is one. Readers that are open do not see it.
func (s *Shape) Add(name string) {
	if s.known[name] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.names, s.known[name] = append(s.names, name), true
}

// Len counts the columns.
func (s *Shape) Len() int { return len(s.names) }

// Columns implements format.Shape.
func (s *Shape) Columns() []table.Column {
	columns := make([]table.Column, len(s.names))
	for i, name := range s.names {
		columns[i].Name = name
	}
	return columns
}

// Origin implements format.Shape.
func (s *Shape) Origin() table.Origin { return table.Origin{Format: table.NDJSON} }

// layout says where the bounds of each column go in a row. Slot 0 is the line itself.
type layout struct {
	slots   map[string]int
	columns []int
	stride  int
}

const discardSlot = 2

func (s *Shape) layoutOf(wanted []int) *layout {
	l := &layout{slots: make(map[string]int, len(s.names)), columns: make([]int, len(s.names)), stride: discardSlot + 2}
	for _, column := range wanted {
		if l.columns[column] == 0 {
			l.columns[column], l.stride = l.stride, l.stride+2
		}
	}
	for column, name := range s.names {
		l.slots[name] = max(l.columns[column], discardSlot)
	}
	return l
}

// File is one NDJSON input.
type File struct {
	source     *source.Source
	shape      *Shape
	skip       int
	lineLength int
	blockSize  int
}

// Open needs the start of the content.
func Open(src *source.Source, head []byte, shape *Shape, blockSize int) *File {
	skip := len(head) - len(bytes.TrimPrefix(head, []byte(source.BOM)))
	return &File{src, shape, skip, len(head)/(bytes.Count(head, []byte("\n"))+1) + 1, blockSize}
}

// Shape implements format.File.
func (f *File) Shape() format.Shape { return f.shape }

type cursor struct {
	*text.Cutter
	layout *layout
}

func lastEnd(data []byte) int {
	end := len(bytes.TrimSuffix(data, []byte("\r"))) // Its LF may be yet to come.
	for end > 0 && data[end-1] != '\n' && data[end-1] != '\r' {
		end--
	}
	return end
}

// Open implements format.File.
func (f *File) Open(ctx context.Context, request format.Request) (format.Cursor, error) {
	// Absent keys take no bytes but do take cells, so short lines with many columns need small blocks.
	const mostCells = 256 << 10
	size := min(f.blockSize, f.lineLength*mostCells/(len(request.Columns)+1))
	cutter, err := text.NewCutter(ctx, f.source, int64(f.skip), size, request, lastEnd)
	return cursor{cutter, f.shape.layoutOf(request.Columns)}, err
}

func (c cursor) FirstLine() int64 { return 1 }

func (c cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	if b.layout != c.layout {
		b.layout, b.scanner = c.layout, newScanner(c.layout.slots, discardSlot)
	}
	return b, c.Claim(&b.Chunk)
}

type splitter struct {
	*scanner
	layout  *layout
	padded  []byte
	row     []uint32
	scratch []byte
	cells   []table.Cell
}

// NewSplitter implements format.Shape.
func (s *Shape) NewSplitter() format.Splitter {
	all := make([]int, len(s.names))
	for i := range all {
		all[i] = i
	}
	l := s.layoutOf(all)
	scanner := newScanner(l.slots, discardSlot)
	scanner.startBlock()
	return &splitter{scanner: scanner, layout: l, row: make([]uint32, l.stride), cells: make([]table.Cell, len(all))}
}

func (s *splitter) Split(record []byte) []table.Cell {
	var margin [text.Margin]byte
	s.padded = append(append(append(append(s.padded[:0], 0), record...), '\n'), margin[:]...)
	if clearRow(s.row); s.scanFast(s.padded, 1, s.row) == 0 {
		clearRow(s.row)
		_ = s.scanSlowly(s.padded, 1, 1+len(record), s.row) // It was read without an error before.
	}
	s.scratch = s.scratch[:0]
	for column, slot := range s.layout.columns {
		s.cells[column] = cell(s.padded[s.row[slot]+1:s.row[slot+1]], &s.scratch)
	}
	return s.cells
}

// clearRow makes every value one of no bytes, far enough in for the kernels to read around it.
func clearRow(row []uint32) {
	for i := 0; i+1 < len(row); i += 2 {
		row[i], row[i+1] = text.Margin/2, text.Margin/2+1
	}
}
