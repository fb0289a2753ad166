package csv

import (
	"bytes"
	"fmt"
	"slices"

	"tsthin/internal/number"
)

// alignedLayout tries runs of blanks as the delimiter, if the layout under the usual delimiters has one column or misfits
// most rows. It returns the new layout and its rows, or nil if they make no regular table with a column of numbers.
// If the rows are regular but the header does not fit them, it sets usual.advice.
func (o *Opener) alignedLayout(usual *layout, usualRows []row, head []byte, start int, ended bool) (*layout, []row) {
	isOneColumn := len(usual.names) == 1
	if !isOneColumn && !usual.mostRowsMisfit {
		return nil, nil
	}
	s := o.sampler(newLexer(Blanks))
	rows := s.rows(head, start, sampleRows, ended)
	if len(rows) == 0 {
		return nil, nil
	}
	found := o.layoutOfRows(s, head, rows, ended)
	columns := len(found.names)
	if isOneColumn && found.header != nil && found.mostRowsMisfit && len(found.widths.byCells) == 1 {
		const advice = "-d ' ' --skip %d --no-header splits the rows at blanks, without the header that does not fit them"
		usual.advice = fmt.Sprintf(advice, countLineEnds(found.above))
	}
	isRegular := columns > 1 && found.widths.rows > 0 && found.widths.allHave(columns)
	// Without a header, nothing speaks against a delimiter that does split the rows.
	if !isRegular || found.header == nil && (!isOneColumn || usual.mostRowsMisfit) {
		return nil, nil
	}
	data := rowsFrom(rows, len(found.above))
	// The blanks may lie within the cells of a lone column, as in 31 Jan 2026 or 41.5 W.
	usualData := rowsFrom(usualRows, len(usual.above))
	splitsDates := isOneColumn && columnKind(usualData, 1, 0) == Time && columnKind(data, columns, 0) != Time
	splitsAmounts := isOneColumn && found.header == nil && shareAUnit(usualData, 0)
	if !hasColumnOfNumbers(data, columns) || splitsDates || splitsAmounts {
		return nil, nil
	}
	return found, rows
}

func hasColumnOfNumbers(rows []row, columns int) bool {
	for column := range columns {
		if columnKind(rows, columns, column) == Number {
			return true
		}
	}
	return false
}

// shareAUnit reports whether each row has a number with the same unit in a column, such as 41.5 W.
func shareAUnit(rows []row, column int) bool {
	units := map[string]bool{}
	for _, r := range rows {
		if column >= len(r.texts) {
			return false
		}
		_, unit, _ := number.CutUnit(r.texts[column])
		units[string(unit)] = true
	}
	return len(units) == 1 && !units[""]
}

// hasColumnOfAmounts reports whether there are several rows, and they all share a unit in some column.
// The first row's amount must have a blank or a fraction, since one like 10m or 5V may well be a name.
func hasColumnOfAmounts(rows []row) bool {
	for column, text := range rows[0].texts {
		if len(rows) > 1 && bytes.ContainsAny(text, " .,") && shareAUnit(rows, column) {
			return true
		}
	}
	return false
}

// rowsFrom returns the rows that start at an offset or later.
func rowsFrom(rows []row, offset int) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.start < offset })
}
