package csv

import (
	"bytes"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// bodyRows is how many rows the columns are judged by.
const bodyRows = 15

// body is what the rows of data look like.
type body struct {
	width      int
	filled     int        // the width without the empty cells that end every row
	kinds      []CellKind // of each column: Time, Number, or Word for any other
	last       row        // the last of the rows that the body was judged by
	firstTyped int        // the first column of numbers or times, or -1
}

// bodyOf describes the data among the sampled rows. It judges by the rows from the first that is surely data.
// If no row is, it judges by the last rows of the usual width.
func bodyOf(rows []row) body {
	var width int
	var sample []row
	if first := firstSureData(rows); first >= 0 {
		sample = rows[first:min(first+bodyRows, len(rows))]
		width, _ = usualWidth(sample)
	} else {
		width, _ = usualWidth(rows)
		sample = lastRowsOfWidth(rows, width)
	}
	b := body{width: width, kinds: make([]CellKind, min(width, table.MaxColumns+1))}
	for column := range b.kinds {
		b.kinds[column] = columnKind(sample, width, column)
	}
	for _, r := range sample {
		b.filled = max(b.filled, r.filled)
		b.last = r
	}
	b.firstTyped = slices.IndexFunc(b.kinds, CellKind.isTyped)
	return b
}

// firstSureData finds the first row that looks like data and is as wide as the next, or returns -1.
// A detail such as "Exported,2024-01-01" starts with a word and has two cells, so it does not look like data.
func firstSureData(rows []row) int {
	for i, r := range rows {
		looksLikeData := r.kind(0).isTyped() || r.filled > 2 && slices.Contains(r.kinds, Time)
		isLast := i == len(rows)-1
		if looksLikeData && (isLast || rows[i+1].cells == r.cells) {
			return i
		}
	}
	return -1
}

// lastRowsOfWidth returns the last bodyRows rows of a width. The very first row of that width is probably the header,
// so it is left out unless it is the only one.
func lastRowsOfWidth(rows []row, width int) []row {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.cells != width })
	if len(rows) > 1 {
		rows = rows[1:]
	}
	return rows[max(len(rows)-bodyRows, 0):]
}

// columnKind returns Time, Number or Word for a column, judging by the rows of the given width.
// A column of times may have up to four words for each time, and a column of numbers up to one word for each number.
func columnKind(sample []row, width, column int) CellKind {
	var counts [Time + 1]int
	for _, r := range sample {
		if r.cells == width {
			counts[r.kind(column)]++
		}
	}
	switch {
	case counts[Time] > 0 && 4*counts[Time] >= counts[Word]:
		return Time
	case counts[Number] > 0 && counts[Number] >= counts[Word]:
		return Number
	}
	return Word
}

// kind is Word for a column that the body lacks.
func (b body) kind(column int) CellKind {
	if column >= len(b.kinds) {
		return Word
	}
	return b.kinds[column]
}

// fits reports whether a row is as wide as the body. It allows for a trailing delimiter that only some rows have,
// except that a single cell never fits two columns.
func (b body) fits(r row) bool {
	lacksTrailingDelimiter := r.cells == b.width-1 && b.width > 2
	return r.filled <= b.width && (r.cells >= b.width || lacksTrailingDelimiter)
}

// hasMisplacedWord reports whether a row has a word where numbers or times belong.
func (b body) hasMisplacedWord(r row) bool {
	for column, kind := range r.kinds {
		if kind == Word && b.kind(column).isTyped() {
			return true
		}
	}
	return false
}

// isPlainData reports whether a row can be nothing but data. It may start with #, as #1 does, but not with "# ".
func (b body) isPlainData(r row) bool {
	isRemark := r.comment && bytes.HasPrefix(r.firstText(), []byte("# "))
	return b.fits(r) && r.typed > 0 && !b.hasMisplacedWord(r) && !isRemark
}

// holdsTime reports whether a row fits and has a date-time in a column of date-times. No header has that.
func (b body) holdsTime(r row) bool {
	for column, kind := range r.kinds {
		if kind == Time && b.kind(column) == Time {
			return b.fits(r)
		}
	}
	return false
}

// isUnits reports whether a row has words where numbers or times belong, and no value at all, not even NaN or Inf.
func (b body) isUnits(r row) bool {
	hasValue := r.typed > 0 || slices.ContainsFunc(r.texts, number.IsNaNOrInfinity)
	return !hasValue && r.filled <= b.width && b.hasMisplacedWord(r) && !b.holdsAmount(r)
}

// holdsAmount reports whether a row has a number with a unit, such as 12 ms, in a column where the body has one too.
func (b body) holdsAmount(r row) bool {
	for column := range min(len(r.texts), len(b.last.texts)) {
		_, _, isAmount := number.CutUnit(r.texts[column])
		_, _, bodyHasAmount := number.CutUnit(b.last.texts[column])
		if isAmount && bodyHasAmount {
			return true
		}
	}
	return false
}
