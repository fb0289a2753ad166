package csv

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Opener finds the layout of each input, and lets inputs with the same columns share a schema.
// Inspect may be called concurrently with anything. Calls of Admit must not overlap.
type Opener struct {
	Delimiter byte // zero to find it
	Skip      int  // lines above the table; negative to find them
	NoHeader  bool
	Kind      func(text []byte) CellKind
	BlockSize int
	// StartsWithTime calls the first column of a file that has no header time, and numbers the others from c1.
	StartsWithTime bool

	schemas   map[string]*schema
	latest    atomic.Pointer[preamble] // of the file that was sniffed last
	largeHead sync.Mutex               // lets only one sniffing at a time hold a head of long rows
}

// Start is what Inspect has found at the start of a file.
type Start struct {
	source  *source.Source
	head    []byte
	matched *preamble               // the known one that the file starts with, if any
	sniff   func() (*layout, error) // does its work only once
}

// Inspect does what Admit will probably need to know of a file, whose first bytes are head.
func (o *Opener) Inspect(src *source.Source, head []byte) Start {
	start := Start{source: src, head: head, sniff: sync.OnceValues(func() (*layout, error) { return o.sniff(src) })}
	if latest := o.latest.Load(); o.startsWith(head, latest) {
		start.matched = latest
	} else {
		_, _ = start.sniff() // Admit gets the outcome.
	}
	return start
}

// Admit opens the next file, in input order. It returns nil for a file that holds only blank lines.
func (o *Opener) Admit(start Start) (*File, error) {
	src := start.source
	latest := o.latest.Load()
	// The thousands of files of one export need to be sniffed only once.
	isKnown := latest != nil && latest == start.matched || o.startsWith(start.head, latest)
	if !isKnown {
		found, err := start.sniff()
		if err != nil || found == nil {
			return nil, err
		}
		if len(found.names) > table.MaxColumns {
			return nil, fault.Data(fmt.Sprintf("%s:%d: %s", src.Name, found.headerLine, format.TooManyColumns))
		}
		latest = newPreamble(found, o.schemaOf(found))
		o.latest.Store(latest)
	}
	return &File{preamble: latest, source: src, lineLength: text.LineLength(start.head), blockSize: o.BlockSize}, nil
}

// startsWith reports whether head is a known preamble that has a header, followed by data or by nothing.
func (o *Opener) startsWith(head []byte, known *preamble) bool {
	if known == nil {
		return false
	}
	rest, found := bytes.CutPrefix(head, known.text)
	if !found || known.schema.header == nil || !bytes.HasSuffix(known.text, []byte("\n")) {
		return false
	}
	first, found := o.sampler(known.schema.lexer).firstRow(rest)
	// Each file shows for itself whether its rows end early.
	isAsWide := first.cells >= known.fewestCells && !known.allowsShortRows()
	return !found || first.typed > 0 && isAsWide
}

// schemaOf returns the schema of the first file that had the same delimiter and names.
func (o *Opener) schemaOf(found *layout) *schema {
	names := format.UniqueNames(found.names)
	if o.StartsWithTime && found.header == nil && len(names) > 0 {
		names = append([]string{table.AddedTime}, names[:len(names)-1]...)
	}
	key := fmt.Sprintf("%c%t%q", found.lexer.delimiter, found.header == nil, names)
	if o.schemas == nil {
		o.schemas = map[string]*schema{}
	}
	if o.schemas[key] == nil {
		o.schemas[key] = &schema{lexer: found.lexer, names: names, header: found.header}
	}
	return o.schemas[key]
}

// schema is a header and a dialect. It implements format.FileSchema, and never changes.
type schema struct {
	lexer  *lexer
	names  []string
	header []byte // nil if there is none
}

func (s *schema) Columns() []table.Column { return format.UntypedColumns(s.names) }

func (s *schema) Origin() table.Origin {
	return table.Origin{Format: table.CSV, Header: s.header, Headless: s.header == nil, Delimiter: s.lexer.delimiter}
}

func (s *schema) NewSplitter() format.Splitter {
	return &splitter{unquoter: unquoter{lexer: s.lexer}, cells: make([]table.Cell, len(s.names))}
}

// File is one CSV input.
type File struct {
	*preamble
	source     *source.Source
	lineLength int // roughly, going by the first lines
	blockSize  int
}

// KeepUnitRows takes the file's unit rows for data from now on, and reports whether it had any.
// It must not be called during a pass.
func (f *File) KeepUnitRows() bool {
	if f.withoutUnits == nil {
		return false
	}
	f.preamble = f.withoutUnits
	return true
}

// Dropped counts the title, comment and unit lines.
func (f *File) Dropped() int { return f.dropped }

// LayoutAdvice returns a clause that names the flags which would split a lone column, or "".
func (f *File) LayoutAdvice() string { return f.advice }

// Schema implements format.File.
func (f *File) Schema() format.FileSchema { return f.schema }

// Open implements format.File.
func (f *File) Open(ctx context.Context, request format.Request) (format.Cursor, error) {
	framing := text.Framing{
		Skip:         int64(len(f.text)),
		BlockSize:    f.blockSize,
		LineLength:   f.lineLength,
		WholeRecords: f.schema.lexer.wholeRecords,
		Quote:        '"',
	}
	cutter, err := text.NewCutter(ctx, f.source, framing, request)
	if err != nil {
		return nil, err
	}
	return cursor{Cutter: cutter, file: f, mayMiscount: request.MayMiscount && len(request.Columns) == 0}, nil
}

// cursor implements format.Cursor.
type cursor struct {
	*text.Cutter
	file        *File
	mayMiscount bool
}

func (c cursor) FirstLine() int64 { return c.file.lines + 1 }

func (c cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	b.file = c.file
	b.mayMiscount = c.mayMiscount
	return b, c.Claim(&b.Block)
}
