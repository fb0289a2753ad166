package timestamp

import (
	"strings"
	"time"
)

// date reads a date in any known spelling. A date such as 01/02/2024 is ambiguous:
// it is read day first, and the caller swaps day and month if the column has the other order.
func (c *cursor) date(f *fields, s Spelling) (ok, ambiguous bool) {
	leading, count := c.digits(8)
	switch {
	case count == 0:
		return c.monthNameFirst(f), false
	case count == 2 && s.Order == YearFirst && c.digitFollowsNextByte():
		f.year = fullYear(leading)
		return c.afterYear(f), false
	case count <= 2:
		f.day = leading
		ok, ambiguous = c.afterDay(f, count)
		if ambiguous && s.Order == YearFirst {
			return false, true
		}
		return ok, ambiguous
	case count == 4:
		f.year = leading
		return c.afterYear(f), false
	case count == 8:
		f.year = leading / 10000
		f.month = leading / 100 % 100
		f.day = leading % 100
		c.packed = s.Packed
		return s.Packed || c.peek() == 'T', false
	}
	return false, false
}

func (c *cursor) digitFollowsNextByte() bool { return c.at+1 < len(c.text) && isDigit(c.text[c.at+1]) }

// afterYear reads the rest of 2024-01-31, 2024/1/31 or 2024-01.
func (c *cursor) afterYear(f *fields) bool {
	separator := c.peek()
	if separator != '-' && separator != '/' && separator != '.' {
		return false
	}
	c.at++
	var count int
	f.month, count = c.digits(2)
	if count == 0 {
		return false
	}
	if c.done() {
		f.day = 1
		return separator == '-' && count == 2 && c.at == len("2024-01")
	}
	if !c.take(separator) {
		return false
	}
	f.day, count = c.digits(2)
	return count > 0
}

// afterDay reads the rest of 31/01/2024, 31.01.24 or 31 Jan 2024. With points, the day always comes first.
func (c *cursor) afterDay(f *fields, dayDigits int) (ok, ambiguous bool) {
	separator := c.peek()
	if separator != '-' && separator != '/' && separator != '.' && separator != ' ' {
		return false, false
	}
	c.at++
	var monthDigits int
	var hasMonth bool
	if isLetter(c.peek()) {
		f.month, hasMonth = c.monthName()
	} else {
		f.month, monthDigits = c.digits(2)
		hasMonth = monthDigits > 0 && separator != ' '
	}
	if !hasMonth || !c.take(separator) {
		return false, false
	}
	yearDigits := c.year(f)
	hasYear := yearDigits == 2 || yearDigits == 4
	if separator == '.' {
		isVersionNumber := yearDigits == 2 && dayDigits+monthDigits < 4 && c.done()
		return hasYear && !isVersionNumber, false
	}
	return hasYear, monthDigits > 0
}

// monthNameFirst reads Jan 31, 2024 or January-31-2024.
func (c *cursor) monthNameFirst(f *fields) bool {
	month, ok := c.monthName()
	if !ok || !c.spacesOrDash() {
		return false
	}
	f.month = month
	var dayDigits int
	f.day, dayDigits = c.digits(2)
	if dayDigits == 0 {
		return false
	}
	hasComma := c.take(',')
	hasGap := c.spacesOrDash()
	if !hasComma && !hasGap {
		return false
	}
	return c.year(f) == 4
}

func (c *cursor) spacesOrDash() bool { return c.spaces() || c.take('-') }

// monthName reads the English name of a month, or at least its first three letters.
func (c *cursor) monthName() (month int, ok bool) {
	word := c.word()
	if len(word) < 3 {
		return 0, false
	}
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); len(word) <= len(name) && strings.EqualFold(string(word), name[:len(word)]) {
			return int(m), true
		}
	}
	return 0, false
}

// year reads up to four digits as the year, and counts them.
func (c *cursor) year(f *fields) int {
	year, count := c.digits(4)
	if count == 2 {
		year = fullYear(year)
	}
	f.year = year
	return count
}

// fullYear places a year of two digits between 1969 and 2068, as POSIX does.
func fullYear(twoDigits int) int { return 1969 + (twoDigits+31)%100 }
