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

// countWidths reads the rows below a layout's preamble. Empty cells beyond the last column do not count.
func (l *layout) countWidths(head []byte, ended bool) widths {
	w := widths{byCells: map[int]int{}}
	columns := len(l.names)
	for at := len(l.above); at < len(head) && w.rows < probeRows; {
		r, _ := l.lexer.read(head, at, nil, 0)
		if !r.whole && !ended {
			break
		}
		line := head[at:r.end]
		at = r.next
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

// fewestCells returns how many cells a row needs. That is less than the columns only if most rows end early.
// It is then the least width that is common among them, since a rare one more likely belongs to a row that was cut.
func (w widths) fewestCells(columns int) int {
	const commonShare = 10 // one row in so many
	short := 0
	fewest := 0
	usual := 0
	for _, cells := range slices.Sorted(maps.Keys(w.byCells)) {
		// A line of one cell shows no sign of the delimiter.
		if cells < 2 || cells >= columns {
			continue
		}
		count := w.byCells[cells]
		short += count
		if fewest == 0 && count > 1 && count*commonShare >= w.rows {
			fewest = cells
		}
		if count >= w.byCells[usual] {
			usual = cells
		}
	}
	switch {
	case 2*short <= w.rows:
		return columns
	case fewest == 0:
		return usual
	}
	return fewest
}

// mostlyMisfit reports whether most rows have too few or too many cells.
func (w widths) mostlyMisfit(fewest, columns int) bool {
	fitting := 0
	for cells, count := range w.byCells {
		if fewest <= cells && cells <= columns {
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
		mayBe := !r.comment && r.filled > s.body.width && s.body.hasMisplacedWord(r) && (i == 0 || !s.skipGiven)
		if mayBe && (header == noRow || s.body.nameScore(r) >= s.body.nameScore(s.rows[header])) {
			header = i
		}
		if r.typed > 0 || r.afterBlank || !s.body.hasMisplacedWord(r) {
			break
		}
	}
	if header == noRow || !s.skipGiven && !s.beatsFittingHeader(header, data) {
		return placement{}, false
	}
	return placement{header: header, data: data}, true
}

// startsAsData reports a row with a number or a time in the first column that holds them, however wide it is.
func (b body) startsAsData(r row) bool {
	return !r.comment && r.cells >= b.width && r.kind(b.firstTyped) == b.kind(max(b.firstTyped, 0)) && r.typed > 0
}

// beatsFittingHeader weighs a wide row, which may be a title, against the best row that is as wide as the data.
func (s headerSearch) beatsFittingHeader(wide, data int) bool {
	fitting := s.body.bestHeader(s.rows[:data])
	if fitting == noRow {
		return true
	}
	rival := s.rows[fitting]
	isDetail := fitting < wide && (rival.typed > 0 || s.rows[wide].afterBlank)
	return !s.body.namesTime(rival) && (isDetail || s.body.namesTime(s.rows[wide]))
}
