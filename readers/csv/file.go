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
	Delimiter byte // zero to detect it
	Skip      int  // how many lines stand above the table; negative to detect them
	NoHeader  bool
	Kind      func(text []byte) CellKind
	BlockSize int
	// StartsWithTime applies to files without a header. It names the first column "time", and the others c1, c2 and so on.
	StartsWithTime bool

	schemas   map[string]*schema
	latest    atomic.Pointer[preamble] // of the file that was sniffed last
	largeHead sync.Mutex               // held while a head grows beyond sampleBytes, so that only one large head is in memory
}

// Start is what Inspect has found at the start of a file.
type Start struct {
	source  *source.Source
	head    []byte
	matched *preamble               // the latest preamble at the time of Inspect, if the file starts with it; else nil
	sniff   func() (*layout, error) // does its work only once
}

// Inspect does the slow work for Admit in advance, so that it can be done for many files in parallel.
// head is the file's first bytes. Inspect sniffs the file, unless it starts like the file that was sniffed last.
func (o *Opener) Inspect(src *source.Source, head []byte) Start {
	start := Start{source: src, head: head, sniff: sync.OnceValues(func() (*layout, error) { return o.sniff(src) })}
	if latest := o.latest.Load(); o.startsWith(head, latest) {
		start.matched = latest
	} else {
		_, _ = start.sniff() // The result is cached for Admit.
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
	first, hasRow := o.sampler(known.schema.lexer).firstRow(rest)
	// A preamble that allows short rows is not reused, since each file has to show for itself that its rows end early.
	isAsWide := first.cells >= known.minCells && !known.allowsShortRows()
	return !hasRow || first.typed > 0 && isAsWide
}

// schemaOf returns the schema for a layout. Files with the same delimiter and names share one schema.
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

func (s *schema) NewSplitter() format.Splitter { return s.newSplitter() }

func (s *schema) newSplitter() *splitter {
	return &splitter{unquoter: unquoter{lexer: s.lexer}, cells: make([]table.Cell, len(s.names))}
}

// File is one CSV input.
type File struct {
	*preamble
	source     *source.Source
	lineLength int // roughly, going by the first lines
	blockSize  int
}

// KeepUnitRows makes later passes read the file's unit rows as data, and reports whether the file had any.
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

// LayoutAdvice returns a clause for a message, or "". It names the flags that would split a table of one column into several.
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
