package timestamp

import "bytes"

// clockAndZone reads all that follows the date, which may be nothing.
func (c *cursor) clockAndZone(f *fields) error {
	if c.done() {
		f.layout = clockLayout{regular: true, start: c.at}
		return nil
	}
	if isSpanEnd(c.text[c.at:], false) {
		return nil
	}
	// An hour without minutes is only taken after a T, or as part of packed digits.
	hourIsEnough := c.take('T') || c.take('t') || c.packed && isDigit(c.peek())
	if !hourIsEnough {
		hasComma := c.take(',')
		hasSpaces := c.spaces()
		if !hasComma && !hasSpaces {
			return ErrSyntax
		}
	}
	continuesPackedDate := c.packed && isDigit(c.text[c.at-1])
	if continuesPackedDate && len(c.text)-c.at == 1 {
		return ErrSyntax // A packed hour has two digits.
	}
	if !c.clock(f) {
		return ErrSyntax
	}
	if f.layout.parts == 1 && !hourIsEnough {
		return ErrSyntax
	}
	return c.zone(f)
}

// clock reads a time of day such as 09, 0930, 9:30 PM, 9:5:7 or 09:30:00.25.
func (c *cursor) clock(f *fields) bool {
	f.hasClock = true
	f.layout = clockLayout{start: c.at, parts: 1}
	var hourDigits int
	f.hour, hourDigits = c.digits(2)
	if hourDigits == 0 {
		return false
	}
	hasColons := c.peek() == ':'
	for _, part := range [...]*int{&f.minute, &f.second} {
		if !c.startsPart(hasColons) {
			break
		}
		value, count := c.digits(2)
		if count == 0 || count == 1 && !hasColons {
			return false
		}
		f.layout.unpadded = f.layout.unpadded || count == 1
		*part = value
		f.layout.parts++
	}
	if f.layout.parts == 3 && (c.take('.') || c.take(',')) {
		f.layout.fractionDigits = c.fraction(f)
		if f.layout.fractionDigits == 0 {
			return false
		}
		for isDigit(c.peek()) {
			c.at++ // Digits finer than a nanosecond are dropped.
		}
	}
	end := c.at
	c.spaces()
	afternoon, hasMeridiem := c.meridiem()
	f.layout.regular = hasColons && !f.layout.unpadded
	if hasColons && !hasMeridiem {
		f.layout.loose = extent{start: f.layout.start, end: end}
	}
	f.layout.fixedHour = hasMeridiem || hourDigits == 1
	f.layout.start -= 2 - hourDigits // A template counts as if the hour had two digits.
	if hasMeridiem {
		return f.to24Hours(afternoon)
	}
	c.at = end
	return true
}

// startsPart reports whether the minutes or the seconds follow, and takes the colon before them.
func (c *cursor) startsPart(hasColons bool) bool {
	if hasColons {
		return c.take(':')
	}
	return isDigit(c.peek())
}

// fraction reads up to nine decimals of a second, and counts them.
func (c *cursor) fraction(f *fields) int {
	nanos, count := c.digits(9)
	for range 9 - count {
		nanos *= 10
	}
	f.nanos = nanos
	return count
}

// meridiem reads AM or PM, in any case.
func (c *cursor) meridiem() (afternoon, found bool) {
	word := c.word()
	if len(word) != 2 || lower(word[1]) != 'm' {
		return false, false
	}
	first := lower(word[0])
	return first == 'p', first == 'p' || first == 'a'
}

// meridiemEndings are what may follow the A or P.
var meridiemEndings = []string{". m.", ".m.", "m"}

// looseMeridiem reads AM or PM for the code %p. It also takes "p.m." and a bare "p", which without a format could be a zone.
func (c *cursor) looseMeridiem() (afternoon, found bool) {
	first := lower(c.peek())
	if first != 'a' && first != 'p' {
		return false, false
	}
	c.at++
	for _, ending := range meridiemEndings {
		end := c.at + len(ending)
		if end <= len(c.text) && bytes.EqualFold(c.text[c.at:end], []byte(ending)) {
			c.at = end
			break
		}
	}
	return first == 'p', true
}

// to24Hours converts the hour from the 12-hour clock. It fails for an hour above 12.
func (f *fields) to24Hours(afternoon bool) bool {
	if f.hour > 12 {
		return false
	}
	f.hour %= 12
	if afternoon {
		f.hour += 12
	}
	return true
}

// zone reads the rest of the text, which may have a zone and then the end of a span.
func (c *cursor) zone(f *fields) error {
	// The end of a span is cut off, since a span stands for its start.
	if start := spanStart(c.text[c.at:]); len(start) < len(c.text)-c.at && isSpanEnd(c.text[c.at+len(start):], true) {
		c.text = c.text[:c.at+len(start)]
		f.layout.spanAt = len(c.text)
		f.layout.regular = false
	}
	c.spaces()
	if err := c.zoneNameAndOffset(f, false); err != nil {
		return err
	}
	if f.hasOffset && c.spaces() {
		c.word() // Beside an offset, as in "+0100 CET", an abbreviation adds nothing.
	}
	notes := c.text[c.at:]
	hasNotes := c.bracketedNotes()
	switch {
	case !c.done():
		return ErrSyntax
	case hasNotes && namesUTC(notes[1:len(notes)-1]) && len(notes) > len("[Z]"):
		f.hasOffset = true
	case hasNotes && !f.hasOffset:
		f.zoneName = extent{start: c.at - len(notes) + 1, end: c.at - 1}
		return ErrZoneName
	}
	return nil
}

// bracketedNotes moves past the suffixes of RFC 9557, such as [Europe/Paris], or a remark such as (CET).
// It reports whether there were some.
func (c *cursor) bracketedNotes() bool {
	start := c.at
	if c.take('(') && (len(c.word()) < len("UTC") || !c.take(')')) {
		c.at = start
	}
	for c.peek() == '[' {
		size := bytes.IndexByte(c.text[c.at:], ']') + 1
		if size <= len("[]") {
			break
		}
		c.at += size
	}
	return c.at > start
}

// zoneNameAndOffset reads Z, UTC, +01:00, GMT-5 or nothing. For another name, such as CET, it sets f.zoneName and returns
// ErrZoneName. Such a name must end the text, unless a format is being read.
func (c *cursor) zoneNameAndOffset(f *fields, isInFormat bool) error {
	switch name := c.word(); {
	case len(name) == 0:
	case namesUTC(name):
		f.hasOffset = true
	case len(name) <= 5 && (c.done() || isInFormat && c.peek() == ' '):
		f.zoneName = extent{start: c.at - len(name), end: c.at}
		return ErrZoneName
	default:
		return ErrSyntax
	}
	sign := c.peek()
	if sign != '-' && sign != '+' {
		return nil
	}
	c.at++
	hours, hourDigits := c.digits(2)
	hasColon := c.take(':')
	minutes, minuteDigits := c.digits(2)
	isComplete := hourDigits > 0 && (minuteDigits == 2 || minuteDigits == 0 && !hasColon)
	if !isComplete || hours > 23 || minutes > 59 {
		return ErrSyntax
	}
	f.hasOffset = true
	f.offset = hours*3600 + minutes*60
	if sign == '-' {
		f.offset = -f.offset
	}
	return nil
}

func namesUTC(name []byte) bool {
	if len(name) == 1 {
		return lower(name[0]) == 'z'
	}
	return bytes.EqualFold(name, []byte("UTC")) || bytes.EqualFold(name, []byte("GMT"))
}
