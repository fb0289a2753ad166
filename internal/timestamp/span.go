package timestamp

import "bytes"

// A span such as "31.01.2026 09:00 - 31.01.2026 10:00" stands for its start.

// spanDashes stand between the two ends. The spaces tell them from the sign of an offset.
var spanDashes = [][]byte{[]byte(" - "), []byte(" – ")}

// spanStart returns what stands before the first of the spanDashes, or else all of text.
func spanStart(text []byte) []byte {
	for at, b := range text {
		if b == ' ' && afterDash(text[at:]) != nil {
			return text[:at]
		}
	}
	return text
}

// afterDash returns what follows the dash of a span that text starts with. It returns nil if text starts otherwise.
func afterDash(text []byte) []byte {
	for _, dash := range spanDashes {
		if bytes.HasPrefix(text, dash) {
			return text[len(dash):]
		}
	}
	return nil
}

// isSpanEnd reports whether text starts with a dash and a date. If the span's start has a clock, a dash and a time of day
// count too. They do not count after a bare date, or "2026-01-31 - 09:00" would be read as a span that starts at midnight.
func isSpanEnd(text []byte, startHasClock bool) bool {
	end := afterDash(text)
	if end == nil {
		return false
	}
	if _, isDate := cutEndDate(end); isDate {
		return true
	}
	var f fields
	c := cursor{text: end}
	return startHasClock && c.clock(&f) && f.layout.parts > 1
}

// cutEndDate takes a date in any known spelling off the front of a span's end.
func cutEndDate(end []byte) (rest []byte, isDate bool) {
	var f fields
	c := cursor{text: end}
	isDate, _ = c.date(&f, Spelling{Packed: true})
	return end[c.at:], isDate
}

// parseSpan reads a span whose start has the format. The end must have the format too, or a known spelling.
func (format Format) parseSpan(text []byte) (Reading, error) {
	start := spanStart(text)
	rest := text[len(start):]
	if len(rest) == 0 {
		return Reading{}, ErrSyntax
	}
	r, err := format.parse(start)
	if !format.Matches(afterDash(rest)) && !isSpanEnd(rest, r.HasClock || err != nil) {
		return Reading{}, ErrSyntax
	}
	r.layout = clockLayout{}
	return r, err
}
