package ndjson

import (
	"bytes"
	"context"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Keys is the keys seen so far, in all inputs. Add must not run beside any other use of it.
type Keys struct {
	names []string
	known map[string]bool
}

// Add makes a key a column, unless it is one. Cursors and splitters that exist already do not see it.
func (s *Keys) Add(name string) {
	if s.known[name] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	s.known[name] = true
	s.names = append(s.names, name)
}

// Len counts the columns.
func (s *Keys) Len() int { return len(s.names) }

// Columns implements format.FileSchema.
func (s *Keys) Columns() []table.Column { return format.UntypedColumns(s.names) }

// Origin implements format.FileSchema.
func (s *Keys) Origin() table.Origin { return table.Origin{Format: table.NDJSON} }

// NewSplitter implements format.FileSchema.
func (s *Keys) NewSplitter() format.Splitter { return newSplitter(s.names) }

// File is one NDJSON input.
type File struct {
	source     *source.Source
	keys       *Keys
	skip       int64 // the length of the byte order mark, if there is one
	lineLength int   // roughly, going by the first lines
	blockSize  int
}

// Open prepares a source whose content starts with head.
func Open(src *source.Source, head []byte, keys *Keys, blockSize int) *File {
	file := &File{source: src, keys: keys, lineLength: text.LineLength(head), blockSize: blockSize}
	if bytes.HasPrefix(head, []byte(source.BOM)) {
		file.skip = int64(len(source.BOM))
	}
	return file
}

// Schema implements format.File.
func (f *File) Schema() format.FileSchema { return f.keys }

// Open implements format.File.
func (f *File) Open(ctx context.Context, request format.Request) (format.Cursor, error) {
	// Absent keys take no bytes but do take cells, so short lines with many columns need small blocks.
	const mostCells = 256 << 10
	size := min(f.blockSize, f.lineLength*mostCells/(len(request.Columns)+1))
	framing := text.Framing{Skip: f.skip, BlockSize: size, LineLength: f.lineLength, WholeRecords: text.WholeLines}
	cutter, err := text.NewCutter(ctx, f.source, framing, request)
	if err != nil {
		return nil, err
	}
	return cursor{Cutter: cutter, slots: newSlots(f.keys.names, request.Columns)}, nil
}

// cursor implements format.Cursor.
type cursor struct {
	*text.Cutter
	slots *slots
}

func (c cursor) FirstLine() int64 { return 1 }

func (c cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	// What a scanner has learned holds slots, so it serves only the cursor that it was made for.
	if b.slots != c.slots {
		b.slots = c.slots
		b.scanner = newScanner(c.slots)
	}
	return b, c.Claim(&b.Block)
}
