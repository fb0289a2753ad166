package timestamp

import (
	"bytes"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/simd"
)

// looseTemplate matches the cells that differ from a known one only in the time of day, and in the end of a span. Unlike a
// template, it allows the time of day any width, as in 9:5:7 and 10:15:07.25. The zero value matches no cell.
type looseTemplate struct {
	date     []byte // all that stands before the time of day
	zone     []byte // all that follows it, up to the dash of a span
	isSpan   bool
	endDate  []byte // the dash and date of a recent span's end, and the byte after them
	midnight int64  // the instant at which the date starts
}

func (t *looseTemplate) learn(text []byte, layout clockLayout, midnight int64) {
	t.isSpan = layout.spanAt > 0
	if t.isSpan {
		text = text[:layout.spanAt]
	}
	t.date = append(t.date[:0], text[:layout.loose.start]...)
	t.zone = append(t.zone[:0], text[layout.loose.end:]...)
	t.midnight = midnight
}

// recallRun is recall for a run of cells that have a date of 8 to 16 bytes, a clock and nothing else. Such cells are so quick
// to read that a call of recall for each would be much of the cost. It returns the index of the first cell that it declines.
func (t *looseTemplate) recallRun(out []int64, from int, cells *simd.Cells) int {
	dateSize := len(t.date)
	if dateSize < 8 || dateSize > 16 || len(t.zone) > 0 || t.isSpan {
		return from
	}
	head, tail := word(t.date, 0), word(t.date, dateSize-8)
	for i := from; i < len(out); i++ {
		start, end := cells.Span(i)
		cell := cells.Data[start:end]
		if len(cell) < dateSize || word(cell, 0) != head || word(cell, dateSize-8) != tail {
			return i
		}
		sinceMidnight, rest, isClock := CutTimeOfDay(cell[dateSize:])
		if !isClock || len(rest) > 0 {
			return i
		}
		out[i] = t.midnight + sinceMidnight
	}
	return len(out)
}

func (t *looseTemplate) recall(text []byte) (int64, bool) {
	if len(t.date) == 0 || !hasPrefix(text, t.date) {
		return 0, false
	}
	sinceMidnight, rest, isClock := CutTimeOfDay(text[len(t.date):])
	if len(rest) == 0 {
		return t.midnight + sinceMidnight, isClock && len(t.zone) == 0
	}
	if !isClock || !hasPrefix(rest, t.zone) {
		return 0, false
	}
	rest = rest[len(t.zone):]
	return t.midnight + sinceMidnight, len(rest) == 0 || t.isSpan && t.endsSpan(rest)
}

// endsSpan is the fast twin of isSpanEnd, for a span whose start has a clock. It parses the end's date only when that date
// changes.
func (t *looseTemplate) endsSpan(text []byte) bool {
	if len(t.endDate) > 0 && hasPrefix(text, t.endDate) {
		return true
	}
	end := afterDash(text)
	if _, rest, isClock := CutTimeOfDay(end); isClock && len(rest) == 0 {
		return true
	}
	// The byte after the date is remembered too. It shows that the date stops there, so all text with this prefix has a date.
	if rest, isDate := cutEndDate(end); isDate && len(rest) > 0 {
		t.endDate = append(t.endDate[:0], text[:len(text)-len(rest)+1]...)
		return true
	}
	return isSpanEnd(text, true)
}

// hasPrefix is bytes.HasPrefix. It compares a prefix of 8 to 16 bytes as two overlapping words, which is cheaper than a call.
func hasPrefix(text, prefix []byte) bool {
	if len(text) < len(prefix) {
		return false
	}
	if last := len(prefix) - 8; uint(last) <= 8 {
		return word(text, 0) == word(prefix, 0) && word(text, last) == word(prefix, last)
	}
	return len(prefix) == 0 || bytes.HasPrefix(text, prefix)
}

// CutTimeOfDay takes H:M or H:M:S.F off the front of text, in nanoseconds. It declines 24:00 and leap seconds.
func CutTimeOfDay(text []byte) (nanos int64, rest []byte, ok bool) {
	hour, at := clockField(text, 0)
	if hour > 23 || byteAt(text, at) != ':' {
		return 0, nil, false
	}
	minute, at := clockField(text, at+1)
	var second, fraction int64
	if byteAt(text, at) == ':' {
		second, at = clockField(text, at+1)
		if byteAt(text, at) == '.' && isDigit(byteAt(text, at+1)) {
			fraction, at = billionths(text, at+1)
		}
	}
	nanos = (hour*3600+minute*60+second)*int64(time.Second) + fraction
	return nanos, text[at:], minute <= 59 && second <= 59
}

// ApplyMeridiem converts a result of CutTimeOfDay from the 12-hour clock. It fails unless rest is " AM" or " PM".
func ApplyMeridiem(nanos int64, rest []byte) (int64, bool) {
	const half = int64(12 * time.Hour)
	isValid := nanos < half+int64(time.Hour)
	if nanos >= half {
		nanos -= half
	}
	if string(rest) == " PM" {
		return nanos + half, isValid
	}
	return nanos, isValid && string(rest) == " AM"
}

// byteAt returns text[at], or zero past the end. The unsigned comparison lets the compiler drop its bounds check.
func byteAt(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// clockField reads one or two digits, and returns where they end. If there is no digit, it returns 99, which is too large for
// any field.
func clockField(text []byte, at int) (value int64, end int) {
	first, second := byteAt(text, at)-'0', byteAt(text, at+1)-'0'
	if first > 9 {
		return 99, at
	}
	if second > 9 {
		return int64(first), at + 1
	}
	return int64(first*10 + second), at + 2
}

// billionths reads the digits after a decimal mark, and returns where they end. Those past the ninth are dropped.
func billionths(text []byte, at int) (value int64, end int) {
	places := 0
	for ; at < len(text) && isDigit(text[at]); at++ {
		if places < 9 {
			value = value*10 + int64(text[at]-'0')
			places++
		}
	}
	return value * number.Pow10(9-places), at
}
