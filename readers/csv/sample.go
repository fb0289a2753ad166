package csv

import (
	"bytes"

	"tsthin/internal/table"
)

// CellKind is what a cell looks like, before anything is known of its column.
type CellKind uint8

// The kinds. A word is whatever is none of the others.
const (
	Empty CellKind = iota
	NullWord
	Word
	Number
	Time
)

// isTyped is true for numbers and times. Such cells distinguish a row of data from a row of names.
func (k CellKind) isTyped() bool { return k == Number || k == Time }

const (
	// sampleRows is how many rows are sampled. It is far more than any export has above its table, comments aside.
	sampleRows = 200
	// sampleBytes ends a sample of long rows early, provided that the sample has minSampleRows.
	sampleBytes   = 1 << 20
	minSampleRows = 8
)

// row is a sampled record that is not blank.
type row struct {
	record
	start      int   // its offset in the head of the file
	line       int64 // from the start of the sample, from 0
	afterBlank bool  // a blank line stands right above it
	comment    bool  // it starts with #, though it may yet prove to be the header or data
	remark     bool  // it starts with a lone # that is known not to name a column; see markRemarks
	texts      [][]byte
	kinds      []CellKind
	typed      int // how many cells are numbers or times
}

// kind is Empty for a column that the row lacks.
func (r row) kind(column int) CellKind {
	if column < 0 || column >= len(r.kinds) {
		return Empty
	}
	return r.kinds[column]
}

// firstText is empty for a row without cells, such as one whose first quote never closes.
func (r row) firstText() []byte {
	if len(r.texts) == 0 {
		return nil
	}
	return r.texts[0]
}

// isProse is true for a comment that has no number or time, and so cannot be data.
func (r row) isProse() bool { return r.comment && r.typed == 0 }

// isDetail is true for a row such as "Date,2026-01-31", which tells when the export was made and names no column.
func (r row) isDetail() bool { return r.filled == 2 && r.kind(0) == Word && r.kind(1) == Time }

// isCommentedOut reports whether a row's leading # marks a comment. In "#,time,v" it does not: there it names a column.
func (r row) isCommentedOut() bool { return r.remark || r.comment && !r.startsWithLoneHash() }

// startsWithLoneHash reports whether a row starts with a # that is a whole cell.
func (r row) startsWithLoneHash() bool { return r.comment && string(r.firstText()) == "#" }

// sampler reads the first rows of a file under one delimiter.
type sampler struct {
	lexer  *lexer
	kindOf func(text []byte) CellKind
}

func (o *Opener) sampler(lexer *lexer) sampler { return sampler{lexer: lexer, kindOf: o.Kind} }

// rows reads up to limit rows from data[start:]. Prose does not count towards the limit.
// A last row without a line end is left out, unless the input has ended.
func (s sampler) rows(data []byte, start, limit int, ended bool) []row {
	var rows []row
	var line int64
	afterBlank := false
	for pos := start; pos < len(data) && limit > 0; {
		if len(rows) >= minSampleRows && pos-start >= sampleBytes {
			break
		}
		r, ends := s.rowAt(data, pos)
		if !r.hasLineEnd && !ended {
			break
		}
		r.line = line
		r.afterBlank = afterBlank
		pos = r.next
		line += int64(r.lines)
		afterBlank = r.isBlank()
		if r.isBlank() {
			continue
		}
		s.classify(&r, data, ends)
		rows = append(rows, r)
		if !r.isProse() {
			limit--
		}
	}
	return rows
}

// firstRow returns the first row in data, if there is one.
func (s sampler) firstRow(data []byte) (row, bool) {
	rows := s.rows(data, 0, 1, true)
	if len(rows) == 0 {
		return row{}, false
	}
	return rows[0], true
}

// rowAt returns the record at data[pos:], and where its cells end.
func (s sampler) rowAt(data []byte, pos int) (row, []uint32) {
	r := row{start: pos, comment: data[pos] == '#'}
	var ends []uint32
	r.record, ends = s.lexer.read(data, pos, nil, table.MaxColumns+1)
	// A quote in a comment must not swallow the lines below.
	if r.comment && (r.unclosed || r.lines > 1) {
		r.record = physicalLine(data, pos)
		ends = []uint32{uint32(r.end)}
	}
	return r, ends
}

// classify gives a row the text and the kind of each cell.
func (s sampler) classify(r *row, data []byte, ends []uint32) {
	// Blanks at the end of a line start no cell.
	if last := len(ends) - 1; s.lexer.delimiter == Blanks && last > 0 && s.lexer.padding[data[r.end-1]] {
		ends = ends[:last]
		r.cells--
	}
	cells := unquoter{lexer: s.lexer}
	start := uint32(r.start)
	for _, end := range ends {
		text := bytes.TrimSpace(cells.cell(data[start:end]).Text)
		kind := s.kindOf(text)
		r.texts = append(r.texts, text)
		r.kinds = append(r.kinds, kind)
		if kind.isTyped() {
			r.typed++
		}
		start = end + 1
	}
}

// usualWidth returns the width whose rows together hold the most cells, and the number of those rows. It ignores prose.
func usualWidth(rows []row) (width, rowCount int) {
	counts := map[int]int{}
	for _, r := range rows {
		if r.isProse() {
			continue
		}
		counts[r.cells]++
		if counts[r.cells]*r.cells > counts[width]*width {
			width = r.cells
		}
	}
	return width, counts[width]
}
