package csv

import "bytes"

// Blanks is the delimiter that stands for any run of spaces and tabs.
const Blanks = ' '

// lexer splits records into cells. It is slow, but reads any input. A quote opens a cell only at the cell's start,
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
	end        int  // where its text ends
	next       int  // where the next record starts
	cells      int  // the number of cells
	filled     int  // the number of cells, without the blank ones at the end
	lines      int  // more than one if a quoted cell holds a line end
	unclosed   bool // a quote opens a cell and never closes it
	hasLineEnd bool // false if the data ends first
}

func (r record) isBlank() bool { return r.filled == 0 && !r.unclosed }

// read reads the record at data[pos:]. It appends the end offset of each cell to ends, for at most maxEnds cells.
func (l *lexer) read(data []byte, pos int, ends []uint32, maxEnds int) (record, []uint32) {
	r := record{lines: 1}
	for {
		start := l.skipPadding(data, pos)
		var end int
		var blank bool
		if start < len(data) && data[start] == '"' && !l.stops['"'] {
			afterQuote := afterClosingQuote(data, start+1)
			if afterQuote < 0 {
				r.end, r.next = len(data), len(data)
				r.unclosed = true
				return r, ends
			}
			end = l.nextStop(data, afterQuote)
			innerLines := countLineEnds(data[start:afterQuote])
			hasTrailingText := l.skipPadding(data[:end], afterQuote) < end
			// A quote on a later line that is followed by text most likely opens another cell. So this cell was never closed.
			if innerLines > 0 && hasTrailingText {
				r.unclosed = true
			}
			r.lines += innerLines
			blank = afterQuote == start+len(`""`) && !hasTrailingText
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
			r.hasLineEnd = end < len(data)
			return r, ends
		}
		pos = end + 1
	}
}

func (l *lexer) skipPadding(data []byte, pos int) int {
	for pos < len(data) && l.padding[data[pos]] {
		pos++
	}
	return pos
}

func (l *lexer) nextStop(data []byte, pos int) int {
	for pos < len(data) && !l.stops[data[pos]] {
		pos++
	}
	return pos
}

// afterClosingQuote returns the offset after the closing quote of a cell whose content starts at pos, or -1 if there is none.
func afterClosingQuote(data []byte, pos int) int {
	for {
		i := bytes.IndexByte(data[pos:], '"')
		if i < 0 {
			return -1
		}
		pos += i + 1
		if pos == len(data) || data[pos] != '"' {
			return pos
		}
		pos++ // A doubled quote is text.
	}
}

// afterLineEnd returns the offset after the line end at data[pos].
func afterLineEnd(data []byte, pos int) int {
	if pos+1 < len(data) && data[pos] == '\r' && data[pos+1] == '\n' {
		return pos + 2
	}
	return min(pos+1, len(data))
}

func countLineEnds(data []byte) int {
	feeds := bytes.Count(data, []byte("\n"))
	if bytes.IndexByte(data, '\r') < 0 {
		return feeds
	}
	return feeds + bytes.Count(data, []byte("\r")) - bytes.Count(data, []byte("\r\n"))
}

// physicalLine takes the line at data[pos:] as a record of one cell, whatever quotes and delimiters it holds.
func physicalLine(data []byte, pos int) record {
	end := len(data)
	if i := bytes.IndexAny(data[pos:], "\r\n"); i >= 0 {
		end = pos + i
	}
	return record{end: end, next: afterLineEnd(data, end), cells: 1, filled: 1, lines: 1, hasLineEnd: end < len(data)}
}
