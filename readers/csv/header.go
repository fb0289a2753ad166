package csv

import (
	"regexp"
	"slices"
)

var clockPattern = regexp.MustCompile(`^\d\d:\d\d:\d\d$`)

// noRow is the index of a row that does not exist. It equals what slices.IndexFunc returns if it finds nothing.
const noRow = -1

// maxUnitRows is how many rows of units may stand between the header and the data. If there are more, all count as data.
const maxUnitRows = 3

// placement holds the indexes of the header and of the first row of data, among the sampled rows. The rows between are units.
type placement struct {
	header int // noRow if there is none
	data   int
}

func headless(data int) placement { return placement{header: noRow, data: data} }

// headerSearch has a method for each rule that placeHeader applies.
type headerSearch struct {
	rows      []row
	body      body
	plainData int  // the index of the first row of plain data, or noRow
	skipGiven bool // the user has said with --skip where the table starts
}

// placeHeader finds the header among the first rows of a file, of which there must be at least one.
func (o *Opener) placeHeader(rows []row, delimiter byte) placement {
	s := headerSearch{rows: rows, body: bodyOf(rows), skipGiven: o.Skip >= 0}
	if delimiter == Blanks {
		s.body.dropLoneHashes(rows)
		s.body.markRemarks(rows)
	}
	s.plainData = slices.IndexFunc(rows, s.body.isPlainData)
	switch {
	case o.NoHeader:
		return headless(s.startOfHeadlessTable())
	case s.startsWithPandasHeader():
		return placement{header: 0, data: 1}
	case s.plainData == 0:
		return headless(0)
	}
	if place, found := s.commentedHeader(); found {
		return place
	}
	if header := s.stampedHeader(); header != noRow && delimiter == Blanks {
		return placement{header: header, data: header + 1}
	}
	if place, found := s.wideHeader(); found {
		return place
	}
	header := s.likeliestHeader()
	switch {
	case header == noRow:
		return headless(s.plainData)
	case s.plainData == noRow && hasColumnOfAmounts(rows[header:]):
		return headless(header)
	case s.isDirtyData(header):
		return headless(s.startOfDirtyData(header))
	}
	return placement{header: header, data: s.afterUnitRows(header)}
}

// stampedHeader finds a header that starts with a time of day, as the rows do. sar writes such headers: "12:00:01 CPU %user".
// The header must be the first row or follow a blank line, and have a different word above each column of numbers.
// stampedHeader returns noRow if there is no such header.
func (s headerSearch) stampedHeader() int {
	header := s.plainData - 1
	if header < 0 {
		return noRow
	}
	r := s.rows[header]
	startsParagraph := header == 0 || r.afterBlank && !s.skipGiven
	if !startsParagraph || r.comment || r.cells != s.body.width || !clockPattern.Match(r.firstText()) {
		return noRow
	}
	names := map[string]bool{}
	for column, text := range r.texts {
		if s.body.kind(column) != Number {
			continue
		}
		if r.kind(column) != Word || names[string(text)] {
			return noRow
		}
		names[string(text)] = true
	}
	if len(names) < 2 {
		return noRow
	}
	return header
}

// startOfHeadlessTable returns the first row of data under --no-header. It skips the comments above the table.
// It skips titles too, if there is plain data to compare them with and the user has not said where the table starts.
func (s headerSearch) startOfHeadlessTable() int {
	if s.skipGiven || s.plainData == noRow {
		return s.afterComments()
	}
	return slices.IndexFunc(s.rows, func(r row) bool { return s.body.fits(r) && !r.comment || s.body.isPlainData(r) })
}

// afterComments returns the first row that is no comment, or the very first if all are.
func (s headerSearch) afterComments() int {
	first := slices.IndexFunc(s.rows, func(r row) bool { return !r.comment || s.body.isPlainData(r) })
	return max(first, 0)
}

// startsWithPandasHeader recognises a header such as ",0,1", which looks like data.
// pandas leaves the index without a name, and numbers the columns that have none.
func (s headerSearch) startsWithPandasHeader() bool {
	return s.plainData == 0 && s.body.firstTyped == 0 && s.rows[0].kind(0) == Empty
}

// likeliestHeader picks a row above the plain data, or returns noRow.
func (s headerSearch) likeliestHeader() int {
	switch {
	case s.skipGiven && !s.rows[0].comment:
		return 0
	case s.plainData == noRow:
		return s.headerOfWords()
	}
	if best := s.body.bestHeader(s.rows[:s.plainData]); best != noRow {
		return s.belowMetadata(best)
	}
	return s.headerOfWrongWidth()
}

// belowMetadata corrects the choice of a header, for exports that start with a small table of metadata:
//
//	Model,Serial,Firmware
//	X1,4711,2.0
//	time,volts,
//	0.1,3.3,
//
// Empty cells make all these rows equally wide, but only the true header has as many filled cells as the data.
// belowMetadata returns the true header if the row at index names starts such metadata. Otherwise it returns names.
func (s headerSearch) belowMetadata(names int) int {
	values := names + 1
	hasValues := values < s.plainData && s.rows[values].typed > 0
	if !hasValues || s.rows[names].filled <= s.body.filled || s.body.namesTime(s.rows[names]) {
		return names
	}
	for i := values + 1; i < s.plainData; i++ {
		r := s.rows[i]
		isWords := r.typed == 0 && !r.comment && !slices.Contains(r.kinds[:min(r.filled, len(r.kinds))], Empty)
		if isWords && r.filled == s.body.filled {
			return i
		}
	}
	return names
}

// headerOfWords picks the header of a table with no plain data, where the header looks like any other row. It takes the first
// row that fits and is neither a comment nor a title that a spreadsheet has padded with empty cells.
func (s headerSearch) headerOfWords() int {
	first := slices.IndexFunc(s.rows, func(r row) bool {
		isPaddedTitle := r.cells != 1 && r.filled <= 1
		return s.body.fits(r) && !r.comment && !isPaddedTitle
	})
	return max(first, s.afterComments())
}

// headerOfWrongWidth is the last resort, when no row above the data fits. It takes the line right above the data, which is
// more likely a header of the wrong width than a title. It returns noRow if that line is blank or a comment.
func (s headerSearch) headerOfWrongWidth() int {
	above := s.plainData - 1
	if s.rows[s.plainData].afterBlank || s.rows[above].comment {
		return noRow
	}
	return above
}

// isDirtyData reports whether a supposed header is a row of data with a word among its numbers.
func (s headerSearch) isDirtyData(header int) bool {
	return len(s.rows) > 1 && s.body.holdsTime(s.rows[header]) && !s.rows[header].comment
}

// startOfDirtyData returns the first of the adjacent rows of dirty data that lead up to the given one.
func (s headerSearch) startOfDirtyData(first int) int {
	for first > 0 && !s.rows[first].afterBlank && s.body.holdsTime(s.rows[first-1]) {
		first--
	}
	return first
}

// afterUnitRows returns the first row below the header that is read as data.
func (s headerSearch) afterUnitRows(header int) int {
	first := header + 1
	end := first
	for end < s.plainData && s.body.isUnits(s.rows[end]) {
		end++
	}
	if end-first > maxUnitRows {
		return first
	}
	return end
}
