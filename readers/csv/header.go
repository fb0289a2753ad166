package csv

import (
	"regexp"
	"slices"
)

var clockPattern = regexp.MustCompile(`^\d\d:\d\d:\d\d$`)

// noRow stands for a row that does not exist. It is what slices.IndexFunc returns for none.
const noRow = -1

// maxUnitRows is how many rows of words may stand between the header and the data. More than that are data.
const maxUnitRows = 3

// placement says which of the first rows is the header, and with which the data starts. Those between are units.
type placement struct {
	header int // noRow if there is none
	data   int
}

func headless(data int) placement { return placement{header: noRow, data: data} }

// headerSearch has a method for each rule that placeHeader applies.
type headerSearch struct {
	rows      []row
	body      body
	plainData int  // the first row that can be nothing but data, or noRow
	skipGiven bool // the user has said where the table starts
}

// placeHeader finds the header among the first rows of a file, of which there must be at least one.
func (o *Opener) placeHeader(rows []row, delimiter byte) placement {
	s := headerSearch{rows: rows, body: bodyOf(rows), skipGiven: o.Skip >= 0}
	if delimiter == Blanks {
		s.body.dropLoneMarks(rows)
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
	case s.isDirtyData(header):
		return headless(s.startOfDirtyData(header))
	}
	return placement{header: header, data: s.afterUnitRows(header)}
}

// stampedHeader finds a header that starts with a time of day as the rows do, which is how sar writes it.
// It starts a paragraph, and has a different word above each column of numbers. It returns noRow if there is none.
func (s headerSearch) stampedHeader() int {
	header := s.plainData - 1
	if header < 0 {
		return noRow
	}
	r := s.rows[header]
	startsParagraph := header == 0 || r.afterBlank && !s.skipGiven
	if !startsParagraph || r.comment || r.cells != s.body.width || !clockPattern.Match(r.texts[0]) {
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

// startOfHeadlessTable drops the comments above a table that is known to have no header.
// It drops titles too, if there is plain data to tell them by and the user has not said where the table starts.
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

// belowMetadata returns the header that follows a row of names and a row of their values, or else that first row.
// Padding makes all three as wide as the data, but only the header ends where the data does.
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

// headerOfWords serves a table with no plain data, whose header looks like any other row. It takes the first row
// that fits and is neither a comment nor a title that a spreadsheet has padded with empty cells.
func (s headerSearch) headerOfWords() int {
	first := slices.IndexFunc(s.rows, func(r row) bool {
		isPaddedTitle := r.cells != 1 && r.filled <= 1
		return s.body.fits(r) && !r.comment && !isPaddedTitle
	})
	return max(first, s.afterComments())
}

// headerOfWrongWidth takes the line right above the data, which is more likely a header that does not fit than a title.
// It returns noRow if that line is blank or a comment.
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

// startOfDirtyData goes up from a row of dirty data for as long as there are more.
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
