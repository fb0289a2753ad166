package csv

import "bytes"

// Blanks is the delimiter that stands for any run of spaces and tabs.
const Blanks = ' '

// lexer is the slow and complete reading of a dialect. A quote opens a cell only at the cell's start,
// after any padding. LF, CRLF and CR all end a line. A lexer never changes, so goroutines may share it.
type lexer struct {
	delimiter byte
	stops     [256]bool // the bytes that end an unquoted cell
	padding   [256]bool // the bytes around a cell that are no part of it
}

func newLexer(delimiter byte) *lexer {
	l := &lexer{delimiter: delimiter}
	l.stops['\n'] = true
	l.stops['\r'] = true
	l.stops[delimiter] = true
	if delimiter == Blanks {
		l.stops['\t'] = true
	}
	l.padding[' '] = true
	l.padding['\t'] = delimiter != '\t'
	return l
}

// record is what the lexer finds out about one record.
type record struct {
	end      int  // where its text ends
	next     int  // where the next record starts
	cells    int  // how many it has
	filled   int  // how many it has up to the last that is not blank
	lines    int  // more than one if a quoted cell holds a line end
	unclosed bool // a quote opens a cell and never closes it
	whole    bool // it has its line end
}

func (r record) isBlank() bool { return r.filled == 0 && !r.unclosed }

// read takes the record at data[at:]. It appends to ends where each cell ends, for at most maxEnds cells.
func (l *lexer) read(data []byte, at int, ends []uint32, maxEnds int) (record, []uint32) {
	r := record{lines: 1}
	for {
		start := l.skipPadding(data, at)
		var end int
		var blank bool
		if start < len(data) && data[start] == '"' && !l.stops['"'] {
			closed := afterClosingQuote(data, start+1)
			if closed < 0 {
				r.end, r.next = len(data), len(data)
				r.unclosed = true
				return r, ends
			}
			end = l.nextStop(data, closed)
			innerLines := countLineEnds(data[start:closed])
			hasTrailingText := l.skipPadding(data[:end], closed) < end
			// If text follows a quote on a later line, that quote opens another cell rather than close this one.
			if innerLines > 0 && hasTrailingText {
				r.unclosed = true
			}
			r.lines += innerLines
			blank = closed == start+len(`""`) && !hasTrailingText
		} else {
			end = l.nextStop(data, start)
			blank = end == start
		}
		r.cells++
		if !blank {
			r.filled = r.cells
		}
		if r.cells <= maxEnds {
			ends = append(ends, uint32(end))
		}
		if end == len(data) || data[end] == '\n' || data[end] == '\r' {
			r.end = end
			r.next = afterLineEnd(data, end)
			r.whole = end < len(data)
			return r, ends
		}
		at = end + 1
	}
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

// afterClosingQuote returns the place after the quote that closes the one before data[at], or -1 if none does.
func afterClosingQuote(data []byte, at int) int {
	for {
		i := bytes.IndexByte(data[at:], '"')
		if i < 0 {
			return -1
		}
		at += i + 1
		if at == len(data) || data[at] != '"' {
			return at
		}
		at++ // A doubled quote is text.
	}
}

// afterLineEnd returns the place after the line end at data[at].
func afterLineEnd(data []byte, at int) int {
	if at+1 < len(data) && data[at] == '\r' && data[at+1] == '\n' {
		return at + 2
	}
	return min(at+1, len(data))
}

func countLineEnds(data []byte) int {
	feeds := bytes.Count(data, []byte("\n"))
	if bytes.IndexByte(data, '\r') < 0 {
		return feeds
	}
	return feeds + bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
}

// physicalLine takes the line at data[at:] as a record of one cell, whatever quotes and delimiters it holds.
func physicalLine(data []byte, at int) record {
	end := len(data)
	if i := bytes.IndexAny(data[at:], "\r\n"); i >= 0 {
		end = at + i
	}
	return record{end: end, next: afterLineEnd(data, end), cells: 1, filled: 1, lines: 1, whole: end < len(data)}
}
