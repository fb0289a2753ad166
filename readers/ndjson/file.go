package ndjson

import (
	"bytes"
	"context"
	"slices"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
	"tsthin/readers/internal/text"
)

// Keys is the keys seen so far, in all inputs. It is their shared schema. A call of Add must not overlap with any other use.
type Keys struct {
	names []string
	known map[string]bool
}

// Add makes a key a column, unless it is one already. Existing cursors and splitters do not see the new column.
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

// File is one input of NDJSON, or one JSON array.
type File struct {
	// Document is for the caller to set, if the file may be one large object rather than rows.
	Document *Document

	source         *source.Source
	keys           *Keys
	framing        text.Framing
	countsElements bool
	advice         string
}

// Open prepares a source of NDJSON whose content starts with head.
func Open(src *source.Source, head []byte, keys *Keys, blockSize int) *File {
	return newFile(src, head, keys, text.Framing{BlockSize: blockSize, WholeRecords: text.WholeLines})
}

// OpenArray is Open for a JSON array.
func OpenArray(src *source.Source, head []byte, keys *Keys, blockSize int) *File {
	// The blocks are half as large, since each also holds a squeezed copy of its bytes and should still fit the cache.
	file := newFile(src, head, keys, text.Framing{BlockSize: (blockSize + 1) / 2, IsArray: true})
	file.countsElements = sharesLines(head)
	file.advice = seriesAdvice(head)
	return file
}

func newFile(src *source.Source, head []byte, keys *Keys, framing text.Framing) *File {
	framing.LineLength = framing.RecordLength(head)
	if bytes.HasPrefix(head, []byte(source.BOM)) {
		framing.Skip = int64(len(source.BOM))
	}
	return &File{source: src, keys: keys, framing: framing}
}

// CountsElements reports whether the file's places are the numbers of its array's elements, rather than of lines.
func (f *File) CountsElements() bool { return f.countsElements }

// LayoutAdvice returns a clause for a message, or "". It names a jq command that extracts the rows nested in an array's objects.
func (f *File) LayoutAdvice() string { return f.advice }

// Schema implements format.File.
func (f *File) Schema() format.FileSchema { return f.keys }

// Open implements format.File.
func (f *File) Open(ctx context.Context, request format.Request) (format.Cursor, error) {
	// Absent keys take no bytes but do take cells, so short lines with many columns need small blocks.
	const maxCells = 256 << 10
	columns := request.Columns
	if request.WillConvertColumns {
		columns = slices.Concat(columns, request.Recorded)
	}
	framing := f.framing
	framing.BlockSize = min(framing.BlockSize, framing.LineLength*maxCells/(len(columns)+1))
	cutter, err := text.NewCutter(ctx, f.source, framing, request)
	if err != nil {
		return nil, err
	}
	return cursor{Cutter: cutter, file: f, slots: newSlots(f.keys.names, columns)}, nil
}

// cursor implements format.Cursor.
type cursor struct {
	*text.Cutter
	file  *File
	slots *slots
}

func (c cursor) FirstLine() int64 { return 1 }

func (c cursor) Next(spare format.Block) (format.Block, error) {
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	// A scanner's graph refers to the slots of one cursor. So a block that comes from another cursor needs a new scanner.
	if b.slots != c.slots {
		b.slots = c.slots
		b.scanner = newScanner(c.slots)
	}
	b.file = c.file
	return b, c.Claim(&b.Block)
}
