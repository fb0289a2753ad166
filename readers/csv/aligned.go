package csv

import (
	"fmt"
	"slices"

	"tsthin/internal/number"
)

// alignedLayout returns the layout of columns that are aligned by blanks, if that makes a table where usual does not.
// If only the header is in the way, it leaves advice in usual.
func (o *Opener) alignedLayout(usual *layout, usualRows []row, head []byte, start int, ended bool) (*layout, []row) {
	isOneColumn := len(usual.names) == 1
	if !isOneColumn && !usual.isMisfit {
		return nil, nil
	}
	s := o.sampler(newLexer(Blanks))
	rows := s.rows(head, start, enoughRows, ended)
	if len(rows) == 0 {
		return nil, nil
	}
	found := o.layoutOfRows(s, head, rows, ended)
	columns := len(found.names)
	if isOneColumn && found.header != nil && found.isMisfit && len(found.widths.byCells) == 1 {
		const advice = "-d ' ' --skip %d --no-header splits the rows at blanks, without the header that does not fit them"
		usual.advice = fmt.Sprintf(advice, countLineEnds(found.above))
	}
	isRegular := columns > 1 && found.widths.rows > 0 && found.widths.byCells[columns] == found.widths.rows
	// Without a header, nothing speaks against a delimiter that does split the rows.
	if !isRegular || found.header == nil && (!isOneColumn || usual.isMisfit) {
		return nil, nil
	}
	data := rowsFrom(rows, len(found.above))
	numeric := 0
	for column := range columns {
		if columnKind(data, columns, column) == Number {
			numeric++
		}
	}
	// A lone column may hold dates such as 31 Jan 2026.
	whole := rowsFrom(usualRows, len(usual.above))
	holdsDates := isOneColumn && columnKind(whole, 1, 0) == Time
	isSplitDate := holdsDates && columnKind(data, columns, 0) != Time
	if numeric == 0 || isSplitDate || isOneColumn && found.header == nil && shareAUnit(whole) {
		return nil, nil
	}
	return found, rows
}

// shareAUnit reports rows of one cell that are all like 41.5 W.
func shareAUnit(rows []row) bool {
	units := map[string]bool{}
	for _, r := range rows {
		_, unit, _ := number.CutUnit(r.texts[0])
		units[string(unit)] = true
	}
	return len(units) == 1 && !units[""]
}

// rowsFrom returns the rows that start at an offset or later.
func rowsFrom(rows []row, offset int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.start < offset })
}
