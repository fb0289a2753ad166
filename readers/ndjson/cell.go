package ndjson

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/table"
	"tsthin/readers/internal/text"
)

// kindOf classifies a valid value. One of no bytes is null.
func kindOf(value []byte) table.CellKind {
	if len(value) == 0 || string(value) == "null" {
		return table.Null
	}
	return kindByFirstByte(value[0])
}

// kindByFirstByte classifies a valid value that is not null.
func kindByFirstByte(first byte) table.CellKind {
	switch first {
	case '"':
		return table.String
	case 't', 'f':
		return table.Bool
	case '[', '{':
		return table.JSON
	}
	return table.Number
}

// cellOf turns a valid value into a cell. Its text points into value or, if it had escapes, is appended to scratch.
func cellOf(value []byte, scratch *[]byte) table.Cell {
	cell := table.Cell{Kind: kindOf(value), Text: value, Raw: value}
	switch cell.Kind {
	case table.Null:
		return table.Cell{}
	case table.String:
		cell.Text = value[1 : len(value)-1]
		// A string that is not UTF-8 is left as it is, for the writer to judge.
		if bytes.IndexByte(value, '\\') >= 0 && utf8.Valid(value) {
			start := len(*scratch)
			// The only possible error is half a surrogate pair, which becomes U+FFFD.
			*scratch, _ = jsontext.AppendUnquote(*scratch, value)
			cell.Text = (*scratch)[start:]
		}
	}
	return cell
}

// splitter implements format.Splitter.
type splitter struct {
	scanner *scanner
	padded  []byte // the record as the scanner needs it: one byte before it, and a line end and a margin after it
	row     []uint32
	scratch []byte
	cells   []table.Cell
}

func newSplitter(names []string) *splitter {
	all := make([]int, len(names))
	for i := range all {
		all[i] = i
	}
	slots := newSlots(names, all)
	return &splitter{scanner: newScanner(slots), row: make([]uint32, slots.stride), cells: make([]table.Cell, len(names))}
}

func (s *splitter) Split(record []byte) []table.Cell {
	const start = 1
	var margin [text.Margin]byte
	s.padded = append(s.padded[:0], 0)
	s.padded = append(s.padded, record...)
	s.padded = append(s.padded, '\n')
	s.padded = append(s.padded, margin[:]...)
	clearSlots(s.row)
	if end := s.scanner.scan(s.padded, start, s.row); end == 0 {
		// The record cannot fail, since a block has read it before.
		_ = s.scanner.parseAndLearn(s.padded, start, start+len(record), s.row, 0)
	}
	s.scratch = s.scratch[:0]
	for column, slot := range s.scanner.slots.byColumn {
		s.cells[column] = cellOf(s.padded[s.row[slot]+1:s.row[slot+1]], &s.scratch)
	}
	return s.cells
}
