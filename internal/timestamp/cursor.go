package timestamp

import (
	"bytes"
	"strings"
	"time"
)

// cursor takes the parts of a date-time off the front of a text.
type cursor struct {
	text   []byte
	at     int
	packed bool // the date was digits alone, so the clock's digits may follow at once
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

func (c *cursor) done() bool { return c.at == len(c.text) }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.at]
}

func (c *cursor) take(b byte) bool {
	if c.done() || c.text[c.at] != b {
		return false
	}
	c.at++
	return true
}

// Recent versions of ICU put a narrow no-break space before AM and PM.
var wideSpaces = []string{"\u202f", "\u00a0"}

func (c *cursor) spaces() bool {
	start := c.at
	for c.peek() == ' ' {
		c.at++
	}
	if c.peek() >= 0x80 {
		for _, space := range wideSpaces {
			if bytes.HasPrefix(c.text[c.at:], []byte(space)) {
				c.at += len(space)
			}
		}
	}
	return c.at > start
}

// digits reads at most `most` digits and counts them.
func (c *cursor) digits(most int) (value, count int) {
	for count < most && isDigit(c.peek()) {
		value = value*10 + int(c.text[c.at]-'0')
		c.at++
		count++
	}
	return value, count
}

func (c *cursor) word() []byte {
	start := c.at
	for isLetter(c.peek()) {
		c.at++
	}
	return c.text[start:c.at]
}

func (c *cursor) monthName() (month int, ok bool) {
	word := c.word()
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(string(word), name[:len(word)]) {
			return int(m), true
		}
	}
	return 0, false
}

func fullYear(twoDigits int) int { return 1969 + (twoDigits+31)%100 }

func (c *cursor) year(f *fields) (digits int, ok bool) {
	if f.year, digits = c.digits(4); digits == 2 {
		f.year = fullYear(f.year)
	}
	return digits, digits == 2 || digits == 4
}

// date reads any known spelling. A loose one was read day first and may be meant month first.
func (c *cursor) date(f *fields, s Spelling) (ok, loose bool) {
	first, count := c.digits(8)
	switch {
	case count == 0:
		return c.monthNameFirst(f), false
	case count == 2 && s.Order == YearFirst && c.at+1 < len(c.text) && isDigit(c.text[c.at+1]):
		f.year = fullYear(first)
		return c.yearFirst(f), false
	case count <= 2:
		f.day = first
		ok, loose = c.dayFirst(f, count)
		return ok && !(loose && s.Order == YearFirst), loose
	case count == 4:
		f.year = first
		return c.yearFirst(f), false
	case count == 8:
		f.year = first / 10000
		f.month = first / 100 % 100
		f.day = first % 100
		c.packed = s.Packed
		return s.Packed || c.peek() == 'T', false
	}
	return false, false
}

func (c *cursor) yearFirst(f *fields) bool {
	separator := c.peek()
	if !c.take('-') && !c.take('/') && !c.take('.') {
		return false
	}
	var count int
	if f.month, count = c.digits(2); count == 0 {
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

func (c *cursor) dayFirst(f *fields, dayDigits int) (ok, loose bool) {
	separator := c.peek()
	if !c.take('-') && !c.take('/') && !c.take('.') && !c.take(' ') {
		return false, false
	}
	var monthDigits int
	if isLetter(c.peek()) {
		f.month, ok = c.monthName()
	} else {
		f.month, monthDigits = c.digits(2)
		ok = monthDigits > 0 && separator != ' '
	}
	if !ok || !c.take(separator) {
		return false, false
	}
	yearDigits, ok := c.year(f)
	if separator == '.' {
		isVersionNumber := yearDigits == 2 && dayDigits+monthDigits < 4 && c.done()
		return ok && !isVersionNumber, false
	}
	return ok, monthDigits > 0
}

func (c *cursor) monthNameFirst(f *fields) (ok bool) {
	if f.month, ok = c.monthName(); !ok || !c.spaces() && !c.take('-') {
		return false
	}
	var count int
	f.day, count = c.digits(2)
	comma := c.take(',')
	if count == 0 || !c.spaces() && !c.take('-') && !comma {
		return false
	}
	count, _ = c.year(f)
	return count == 4
}

func (c *cursor) clockAndZone(f *fields) error {
	if c.done() {
		f.shape = shape{regular: true, clockAt: c.at}
		return nil
	}
	marked := c.take('T') || c.take('t') || c.packed && isDigit(c.peek())
	if !marked {
		if comma := c.take(','); !c.spaces() && !comma {
			return ErrSyntax
		}
	}
	digitsOnly := c.packed && isDigit(c.text[c.at-1])
	if digitsOnly && len(c.text)-c.at == 1 {
		return ErrSyntax // A packed hour has two digits.
	}
	if !c.clock(f) || !marked && f.shape.fields == 1 {
		return ErrSyntax
	}
	return c.zone(f)
}

func (c *cursor) clock(f *fields) bool {
	f.hasClock, f.shape = true, shape{clockAt: c.at, fields: 1}
	var hourDigits int
	if f.hour, hourDigits = c.digits(2); hourDigits == 0 {
		return false
	}
	colons := c.peek() == ':'
	for _, field := range [...]*int{&f.minute, &f.second} {
		if colons && !c.take(':') || !colons && !isDigit(c.peek()) {
			break
		}
		var count int
		if *field, count = c.digits(2); count != 2 {
			return false
		}
		f.shape.fields++
	}
	if f.shape.fields == 3 && (c.take('.') || c.take(',')) {
		if f.shape.fraction = c.fraction(f); f.shape.fraction == 0 {
			return false
		}
		for isDigit(c.peek()) {
			c.at++
		}
	}
	f.shape.regular = colons && hourDigits == 2
	before := c.at
	c.spaces()
	if afternoon, found := c.halfDay(); found {
		f.shape.regular = false
		return f.toHalfDay(afternoon)
	}
	c.at = before
	return true
}

func (c *cursor) fraction(f *fields) (count int) {
	f.nanos, count = c.digits(9)
	for range 9 - count {
		f.nanos *= 10
	}
	return count
}

func (c *cursor) halfDay() (afternoon, found bool) {
	word := c.word()
	if len(word) != 2 || word[1]|0x20 != 'm' {
		return false, false
	}
	return word[0]|0x20 == 'p', word[0]|0x20 == 'p' || word[0]|0x20 == 'a'
}

func (f *fields) toHalfDay(afternoon bool) bool {
	if f.hour > 12 {
		return false
	}
	if f.hour %= 12; afternoon {
		f.hour += 12
	}
	return true
}

// zone reads the rest of the text.
func (c *cursor) zone(f *fields) error {
	c.spaces()
	if err := c.zoneNameAndOffset(f); err != nil {
		return err
	}
	if f.hasOffset && c.spaces() {
		c.word() // Beside an offset, as in "+0100 CET", an abbreviation adds nothing.
	}
	if !c.done() {
		return ErrSyntax
	}
	return nil
}

func (c *cursor) zoneNameAndOffset(f *fields) error {
	switch name := c.word(); {
	case len(name) == 0:
	case len(name) == 1 && name[0]|0x20 == 'z', bytes.EqualFold(name, []byte("UTC")), bytes.EqualFold(name, []byte("GMT")):
		f.hasOffset = true
	case len(name) <= 5 && c.done():
		return ErrZoneName
	default:
		return ErrSyntax
	}
	west := c.take('-')
	if !west && !c.take('+') {
		return nil
	}
	hours, hourDigits := c.digits(2)
	colon := c.take(':')
	minutes, minuteDigits := c.digits(2)
	if hourDigits == 0 || hours > 23 || minutes > 59 || minuteDigits == 1 || colon && minuteDigits == 0 {
		return ErrSyntax
	}
	f.hasOffset, f.offset = true, hours*3600+minutes*60
	if west {
		f.offset = -f.offset
	}
	return nil
}
