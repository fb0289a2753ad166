package csv

import (
	"bytes"
	"context"
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

const bom = source.BOM

// Opener finds the layout of each input, and lets inputs with the same columns share a shape.
type Opener struct {
	Delimiter byte // zero to find it
	Skip      int  // lines above the table; negative to find them
	NoHeader  bool
	Kind      func(text []byte) CellKind
	BlockSize int

	shapes map[string]*Shape
	latest *top
}

// Shape is a header and a dialect.
type Shape struct {
	lexer  *lexer
	names  []string
	header []byte // nil if there is none
}

// File is one CSV input.
type File struct {
	source *source.Source
	*top
	blockSize int
}

// top is all that stands above the data. Files that start alike share it.
type top struct {
	shape      *Shape
	bytes      []byte
	lines      int64
	headerLine int64
	dropped    int

	repeatable        map[string]lineKind
	longestRepeatable int
	suspicious        [256]bool // the first bytes of rows that may be no data

	withoutUnits *top // the same with its unit rows taken for data; nil if it has none
}

// Open reads the top of a file. It returns nil for one that holds only blank lines.
func (o *Opener) Open(src *source.Source, head []byte) (*File, error) {
	file := &File{source: src, blockSize: o.BlockSize}
	if o.latest != nil && o.startsAlike(head, o.latest) {
		file.top = o.latest
		return file, nil
	}
	found, err := o.sniff(src)
	if err != nil || found == nil {
		return nil, err
	}
	if len(found.names) > table.MaxColumns {
		return nil, fault.Data(fmt.Sprintf("%s:%d: %s", src.Name, found.headerLine, format.TooManyColumns))
	}
	file.top = o.newTop(found)
	o.latest = file.top
	return file, nil
}

// startsAlike spares the thousands of files of one export a look each.
func (o *Opener) startsAlike(head []byte, known *top) bool {
	rest, alike := bytes.CutPrefix(head, known.bytes)
	if !alike || known.shape.header == nil || !bytes.HasSuffix(known.bytes, []byte("\n")) {
		return false
	}
	first := (&sniffer{Opener: o, lexer: known.shape.lexer}).rows(rest, 0, 1, true)
	return len(first) == 0 || first[0].typed > 0
}

func (o *Opener) newTop(found *layout) *top {
	shape := &Shape{lexer: found.lexer, names: format.UniqueNames(found.names), header: found.header}
	key := fmt.Sprintf("%c%t%q", found.lexer.delimiter, found.header == nil, shape.names)
	if o.shapes == nil {
		o.shapes = map[string]*Shape{}
	}
	if o.shapes[key] == nil {
		o.shapes[key] = shape
	}
	t := topOf(found, o.shapes[key])
	if len(found.units) > 0 {
		t.withoutUnits = topOf(found.withoutUnits(), t.shape)
	}
	return t
}

func topOf(found *layout, shape *Shape) *top {
	t := &top{
		shape:      shape,
		bytes:      found.above,
		lines:      int64(countLineEnds(found.above)),
		headerLine: found.headerLine,
		dropped:    found.dropped + len(found.units),
		repeatable: map[string]lineKind{},
	}
	for b := range t.suspicious {
		t.suspicious[b] = shape.lexer.stops[b] || shape.lexer.padding[b] || b == '"' || b == '#' || b == int(bom[0])
	}
	t.mayRepeat(found.units, unitLine)
	t.mayRepeat(found.repeatable, topLine)
	return t
}

func (t *top) mayRepeat(lines [][]byte, kind lineKind) {
	for _, line := range lines {
		t.repeatable[string(line)] = kind
		t.suspicious[line[0]] = true
		t.longestRepeatable = max(t.longestRepeatable, len(line))
	}
}

// KeepUnitRows takes the file's unit rows for data from now on, and reports whether it had any.
func (f *File) KeepUnitRows() bool {
	if f.withoutUnits == nil {
		return false
	}
	f.top = f.withoutUnits
	return true
}

// Dropped counts the title, comment and unit lines.
func (f *File) Dropped() int { return f.dropped }

// Shape implements format.File.
func (f *File) Shape() format.Shape { return f.shape }

type cursor struct {
	*text.Cutter
	file    *File
	guesses bool
}

// Open implements format.File.
func (f *File) Open(ctx context.Context, request format.Request) (format.Cursor, error) {
	cutter, err := text.NewCutter(ctx, f.source, int64(len(f.bytes)), f.blockSize, request, f.shape.lexer.lastEnd)
	return cursor{cutter, f, request.Guess && len(request.Columns) == 0}, err
}

func (c cursor) FirstLine() int64 { return c.file.lines + 1 }

func (c cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	b.file, b.guesses = c.file, c.guesses
	return b, c.Claim(&b.Chunk)
}

// Columns implements format.Shape.
func (s *Shape) Columns() []table.Column {
	columns := make([]table.Column, len(s.names))
	for i, name := range s.names {
		columns[i].Name = name
	}
	return columns
}

// Origin implements format.Shape.
func (s *Shape) Origin() table.Origin {
	return table.Origin{Format: table.CSV, Header: s.header, Headless: s.header == nil, Delimiter: s.lexer.delimiter}
}

// NewSplitter implements format.Shape.
func (s *Shape) NewSplitter() format.Splitter {
	return &splitter{unquoter: unquoter{lexer: s.lexer}, cells: make([]table.Cell, len(s.names))}
}

type splitter struct {
	unquoter
	ends  []uint32
	cells []table.Cell
}

func (s *splitter) Split(record []byte) []table.Cell {
	_, s.ends = s.read(record, 0, s.ends[:0], len(s.cells))
	s.unescaped = s.unescaped[:0]
	clear(s.cells[len(s.ends):])
	start := uint32(0)
	for i, end := range s.ends {
		// Field by field, as copying a whole cell would cost more than all the rest.
		if cell, raw := &s.cells[i], record[start:end]; len(raw) > 0 && raw[0] > '"' && raw[len(raw)-1] > ' ' {
			cell.Kind, cell.Text, cell.Raw = table.Untyped, raw, raw
		} else {
			*cell = s.cell(raw)
		}
		start = end + 1
	}
	return s.cells
}
