package csv

import (
	"bytes"

	"tsthin/internal/table"
	"tsthin/readers/internal/text"
)

// unquoter turns raw cells into text. The text normally points into the raw cell. If the cell has doubled quotes,
// the text lies in the unquoter's buffer, and is valid until reset.
type unquoter struct {
	lexer     *lexer
	unescaped []byte
}

func (u *unquoter) reset() { u.unescaped = u.unescaped[:0] }

// cell drops the padding, and the quotes if they enclose all the rest. A cell with no text is null.
func (u *unquoter) cell(raw []byte) table.Cell {
	raw = raw[u.lexer.skipPadding(raw, 0):]
	for len(raw) > 0 && u.lexer.padding[raw[len(raw)-1]] {
		raw = raw[:len(raw)-1]
	}
	content := raw
	if len(raw) >= 2 && raw[0] == '"' && afterClosingQuote(raw, 1) == len(raw) {
		content = raw[1 : len(raw)-1]
		if bytes.IndexByte(content, '"') >= 0 {
			content = u.unescape(content)
		}
	}
	if len(content) == 0 {
		return table.Cell{}
	}
	return table.Cell{Kind: table.Untyped, Text: content, Raw: raw}
}

// unescape makes each doubled quote a single one.
func (u *unquoter) unescape(content []byte) []byte {
	start := len(u.unescaped)
	for i := 0; i < len(content); i++ {
		u.unescaped = append(u.unescaped, content[i])
		if content[i] == '"' {
			i++
		}
	}
	return u.unescaped[start:]
}

// splitter implements format.Splitter.
type splitter struct {
	unquoter unquoter
	ends     []uint32
	cells    []table.Cell
}

func (s *splitter) Split(record []byte) []table.Cell {
	_, s.ends = s.unquoter.lexer.read(record, 0, s.ends[:0], len(s.cells))
	s.unquoter.reset()
	clear(s.cells[len(s.ends):])
	start := uint32(0)
	for i, end := range s.ends {
		raw := record[start:end]
		cell := &s.cells[i]
		if len(raw) > 0 && text.IsBare(raw[0], raw[len(raw)-1]) {
			// The fields are set one by one, since copying a whole cell would cost more than all the rest.
			cell.Kind = table.Untyped
			cell.Text = raw
			cell.Raw = raw
		} else {
			*cell = s.unquoter.cell(raw)
		}
		start = end + 1
	}
	return s.cells
}
