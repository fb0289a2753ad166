package csv

import (
	"bytes"
	"slices"
)

// layout is what sniffing finds out about a file. It owns its bytes.
type layout struct {
	lexer   *lexer
	above   []byte // the file's bytes before the first row of data
	hasData bool

	header     []byte // nil if there is none
	headerLine int64  // of the first row of data if there is no header
	headerEnd  int    // where the line after the header starts, in above
	names      []string

	titles     int      // how many titles and comments stand above the header or the data
	repeatable [][]byte // the titles, the comments and the header
	units      [][]byte // the lines between the header and the data
	unitNames  []string // each column's unit, as those lines give it

	widths         widths
	minCells       int  // a row with fewer cells is bad
	mostRowsMisfit bool // most of the first rows have too few or too many cells

	advice string // see File.LayoutAdvice
}

// newLayout sorts the rows above the data into titles, header and units. Its headerLine counts from the sample's start.
func newLayout(s sampler, head []byte, rows []row, place placement) *layout {
	dataStart := rows[0].start
	if place.data > 0 {
		dataStart = rows[place.data-1].next
	}
	l := &layout{lexer: s.lexer, above: bytes.Clone(head[:dataStart]), hasData: place.data < len(rows)}
	if place.header == noRow {
		first := rows[place.data]
		l.titles = place.data
		l.repeatable = l.linesOf(rows[:place.data])
		l.headerLine = first.line
		l.names = make([]string, first.cells)
	} else {
		l.titles = place.header
		l.repeatable = l.linesOf(rows[:place.header+1])
		l.units = l.linesOf(rows[place.header+1 : place.data])
		l.setHeader(s, rows[place.header])
		l.unitNames = unitNamesOf(rows[place.header+1:place.data], len(l.names))
		// Units in a comment can never prove to be data.
		if rows[place.header].isCommentedOut() {
			l.titles += len(l.units)
			l.repeatable = append(l.repeatable, l.units...)
			l.units = nil
		}
	}
	l.dropTrailingColumns(rows[place.data:])
	return l
}

func (l *layout) linesOf(rows []row) [][]byte {
	var lines [][]byte
	for _, r := range rows {
		lines = append(lines, l.above[r.start:r.end])
	}
	return lines
}

// setHeader takes the names from a row, without the # of a header that is written as a comment.
func (l *layout) setHeader(s sampler, r row) {
	l.header = l.above[r.start:r.end]
	l.headerLine = r.line
	l.headerEnd = r.next
	texts := r.texts
	if r.isCommentedOut() {
		// The # stays if what follows it is no row.
		uncommented := bytes.TrimLeft(l.header, "# ")
		if bare, found := s.firstRow(uncommented); found && !bare.unclosed {
			l.header = uncommented
			texts = bare.texts
		}
	}
	for _, text := range texts {
		l.names = append(l.names, string(text))
	}
}

// dropTrailingColumns drops the last columns if they have no name and no value. Trailing delimiters make such columns.
func (l *layout) dropTrailingColumns(data []row) {
	for len(l.names) > 1 && l.names[len(l.names)-1] == "" {
		hasValue := slices.ContainsFunc(data, func(r row) bool { return r.filled >= len(l.names) })
		if hasValue {
			return
		}
		l.names = l.names[:len(l.names)-1]
	}
}

// withoutUnits returns the layout in which the data starts right below the header.
func (l *layout) withoutUnits() *layout {
	plain := *l
	plain.above = l.above[:l.headerEnd]
	plain.units = nil
	plain.unitNames = nil
	return &plain
}
