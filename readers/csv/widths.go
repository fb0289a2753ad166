package csv

import (
	"bytes"
	"maps"
	"slices"
)

// probeRows is how many rows of data show how wide the rows are.
const probeRows = 1000

// widths counts the first rows of data by their number of cells.
type widths struct {
	rows    int
	byCells map[int]int
}

// countWidths counts the cells of the rows below a layout's preamble. Empty cells beyond the last column do not count.
func (l *layout) countWidths(head []byte, ended bool) widths {
	w := widths{byCells: map[int]int{}}
	columns := len(l.names)
	for pos := len(l.above); pos < len(head) && w.rows < probeRows; {
		r, _ := l.lexer.read(head, pos, nil, 0)
		if !r.hasLineEnd && !ended {
			break
		}
		line := head[pos:r.end]
		pos = r.next
		isLine := func(other []byte) bool { return bytes.Equal(line, other) }
		if r.isBlank() || slices.ContainsFunc(l.repeatable, isLine) || slices.ContainsFunc(l.units, isLine) {
			continue
		}
		if l.lexer.delimiter == Blanks && bytes.HasSuffix(line, []byte(" ")) {
			r.cells--
		}
		w.rows++
		w.byCells[max(min(r.cells, columns), r.filled)]++
	}
	return w
}

// allHave reports whether every row has the given number of cells.
func (w widths) allHave(cells int) bool { return w.byCells[cells] == w.rows }

// minCells returns how many cells a row needs. Normally it needs one for each column. If most rows end early, it needs
// only the least width that is common among them. A rare width more likely belongs to a row that was truncated.
func (w widths) minCells(columns int) int {
	const commonShare = 10 // a width is common if at least one row in ten has it
	shortRows := 0
	narrowestCommonWidth := 0
	commonestWidth := 0
	for _, cells := range slices.Sorted(maps.Keys(w.byCells)) {
		// A line of one cell shows no sign of the delimiter.
		if cells < 2 || cells >= columns {
			continue
		}
		count := w.byCells[cells]
		shortRows += count
		if narrowestCommonWidth == 0 && count > 1 && count*commonShare >= w.rows {
			narrowestCommonWidth = cells
		}
		if count >= w.byCells[commonestWidth] {
			commonestWidth = cells
		}
	}
	switch {
	case 2*shortRows <= w.rows:
		return columns
	case narrowestCommonWidth == 0:
		return commonestWidth
	}
	return narrowestCommonWidth
}

// mostlyMisfit reports whether most rows have too few or too many cells.
func (w widths) mostlyMisfit(minCells, columns int) bool {
	fitting := 0
	for cells, count := range w.byCells {
		if minCells <= cells && cells <= columns {
			fitting += count
		}
	}
	return 2*fitting < w.rows
}

// wideHeader finds a header that has more cells than most rows of data.
func (s headerSearch) wideHeader() (placement, bool) {
	if s.plainData == noRow {
		return placement{}, false
	}
	data := s.plainData
	for data > 0 && s.body.startsAsData(s.rows[data-1]) {
		data--
	}
	header := noRow
	// Only rows of units may stand between the header and the data.
	for i := data - 1; i >= max(data-1-maxUnitRows, 0); i-- {
		r := s.rows[i]
		isCandidate := !r.comment && r.filled > s.body.width && s.body.hasMisplacedWord(r) && (i == 0 || !s.skipGiven)
		if isCandidate && (header == noRow || s.body.nameScore(r) >= s.body.nameScore(s.rows[header])) {
			header = i
		}
		mayBeUnits := r.typed == 0 && !r.afterBlank && s.body.hasMisplacedWord(r)
		if !mayBeUnits {
			break
		}
	}
	if header == noRow || !s.skipGiven && !s.beatsFittingHeader(header, data) {
		return placement{}, false
	}
	return placement{header: header, data: data}, true
}

// startsAsData reports whether a row has the body's kind of cell in the first typed column. The row may be wider than the body.
func (b body) startsAsData(r row) bool {
	return !r.comment && r.cells >= b.width && r.kind(b.firstTyped) == b.kind(max(b.firstTyped, 0)) && r.typed > 0
}

// beatsFittingHeader reports whether a wide row is a better header than the best row that is as wide as the data.
// If it is not, the wide row is a title.
func (s headerSearch) beatsFittingHeader(wide, data int) bool {
	fitting := s.body.bestHeader(s.rows[:data])
	if fitting == noRow {
		return true
	}
	rival := s.rows[fitting]
	rivalIsDetail := fitting < wide && (rival.typed > 0 || s.rows[wide].afterBlank)
	return !s.body.namesTime(rival) && (rivalIsDetail || s.body.namesTime(s.rows[wide]))
}
