// Package csv reads delimited text as people really save it.
package csv

import (
	"bytes"

	"tsthin/internal/table"
)

// lexer is the slow and complete reading of a dialect. A quote opens a cell only at its
// start, after any padding. LF, CRLF and CR all end a line.
type lexer struct {
	delimiter byte
	stops     [256]bool // the bytes that end an unquoted cell
	padding   [256]bool
}

// Blanks is the delimiter that stands for any run of spaces and tabs.
const Blanks = ' '

func newLexer(delimiter byte) *lexer {
	l := &lexer{delimiter: delimiter}
	l.stops['\n'], l.stops['\r'], l.stops[delimiter] = true, true, true
	l.stops['\t'] = delimiter == '\t' || delimiter == Blanks
	l.padding[' '], l.padding['\t'] = true, delimiter != '\t'
	return l
}

func (l *lexer) skipPadding(data []byte, at int) int {
	for at < len(data) && l.padding[data[at]] {
		at++
	}
	return at
}

func (l *lexer) nextStop(data []byte, at int) int {
	for at < len(data) && !l.stops[data[at]] {
		at++
	}
	return at
}

// afterClosingQuote returns -1 if the quote that opens before data[at] never closes.
func afterClosingQuote(data []byte, at int) int {
	for {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i + 1; at == len(data) || data[at] != '"' {
			return at
		}
		at++
	}
}

func countLineEnds(data []byte) int {
	feeds := bytes.Count(data, []byte("\n"))
	if bytes.IndexByte(data, '\r') < 0 {
		return feeds
	}
	return feeds + bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
}

// record is where a record lies.
type record struct {
	end, next int // of its text, and of its line end
	cells     int // those that are not stored too
	filled    int // cells up to the last that is not blank
	lines     int
	unclosed  bool
	whole     bool // it has its line end
}

// read takes the record at data[at:], and appends the ends of its first cells, at most so many.
func (l *lexer) read(data []byte, at int, ends []uint32, most int) (record, []uint32) {
	r := record{lines: 1}
	for {
		start := l.skipPadding(data, at)
		at = start
		blank := at == len(data) || l.stops[data[at]]
		if !blank && data[at] == '"' {
			closed := afterClosingQuote(data, at+1)
			if closed < 0 {
				r.end, r.next, r.unclosed = len(data), len(data), true
				return r, ends
			}
			inner := countLineEnds(data[start:closed])
			at = l.nextStop(data, closed)
			trailed := l.skipPadding(data[:at], closed) < at
			// Text after a quote that closes on a later line means that it belongs to another cell.
			r.lines, r.unclosed = r.lines+inner, r.unclosed || inner > 0 && trailed
			blank = closed == start+2 && !trailed
		}
		at = l.nextStop(data, at)
		if r.cells++; !blank {
			r.filled = r.cells
		}
		if r.cells <= most {
			ends = append(ends, uint32(at))
		}
		if at == len(data) || data[at] == '\n' || data[at] == '\r' {
			r.end, r.next, r.whole = at, afterLineEnd(data, at), at < len(data)
			return r, ends
		}
		at++
	}
}

func afterLineEnd(data []byte, at int) int {
	if at+1 < len(data) && data[at] == '\r' && data[at+1] == '\n' {
		return at + 2
	}
	return min(at+1, len(data))
}

// lastEnd returns the length of the whole records that data starts with.
func (l *lexer) lastEnd(data []byte) int {
	data = bytes.TrimSuffix(data, []byte("\r")) // Its LF may be yet to come.
	last := len(data)
	for last > 0 && data[last-1] != '\n' && data[last-1] != '\r' {
		last--
	}
	if data = data[:last]; bytes.IndexByte(data, '"') < 0 {
		return last
	}
	if from := l.outsideQuotes(data); from > 0 {
		if end := l.lastEndFrom(data, l.nextStop(data, from)); end > 0 {
			return end
		}
	}
	return l.lastEndFrom(data, 0)
}

// outsideQuotes finds a late place that is outside quotes whatever came before it, or
// returns zero. An odd run of quotes after plain text is such: it closes a cell, or is text itself.
func (l *lexer) outsideQuotes(data []byte) int {
	for start := len(data); ; {
		end := bytes.LastIndexByte(data[:start], '"') + 1
		for start = end; start > 0 && data[start-1] == '"'; {
			start--
		}
		if start == 0 {
			return 0
		}
		if before := data[start-1]; (end-start)%2 == 1 && !l.stops[before] && !l.padding[before] {
			return end
		}
	}
}

func (l *lexer) lastEndFrom(data []byte, at int) (end int) {
	for at < len(data) {
		if bytes.IndexByte(data[at:], '"') < 0 {
			return len(data)
		}
		r, _ := l.read(data, at, nil, 0)
		if !r.whole {
			break
		}
		at, end = r.next, r.next
	}
	return end
}

// unquoter turns raw cells into text.
type unquoter struct {
	*lexer
	unescaped []byte
}

func (u *unquoter) cell(raw []byte) table.Cell {
	raw = raw[u.skipPadding(raw, 0):]
	for len(raw) > 0 && u.padding[raw[len(raw)-1]] {
		raw = raw[:len(raw)-1]
	}
	text := raw
	if len(raw) >= 2 && raw[0] == '"' && afterClosingQuote(raw, 1) == len(raw) {
		if text = raw[1 : len(raw)-1]; bytes.IndexByte(text, '"') >= 0 {
			start := len(u.unescaped)
			for i := 0; i < len(text); i++ {
				if u.unescaped = append(u.unescaped, text[i]); text[i] == '"' {
					i++
				}
			}
			text = u.unescaped[start:]
		}
	}
	if len(text) == 0 {
		return table.Cell{}
	}
	return table.Cell{Kind: table.Untyped, Text: text, Raw: raw}
}
