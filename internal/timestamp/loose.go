package timestamp

import (
	"bytes"
	"time"

	"tsthin/internal/number"
)

// looseTemplate matches the cells that differ from a known one in a time of day of any width, and in the end of a span.
// The zero value matches none.
type looseTemplate struct {
	date     []byte // all that stands before the time of day
	zone     []byte // all that follows it, up to the dash of a span
	isSpan   bool
	midnight int64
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

func (t *looseTemplate) recall(text []byte) (int64, bool) {
	if len(t.date) == 0 || !bytes.HasPrefix(text, t.date) {
		return 0, false
	}
	sinceMidnight, rest, isClock := CutTimeOfDay(text[len(t.date):])
	if !isClock || !bytes.HasPrefix(rest, t.zone) {
		return 0, false
	}
	rest = rest[len(t.zone):]
	return t.midnight + sinceMidnight, len(rest) == 0 || t.isSpan && isSpanEnd(rest, true)
}

// CutTimeOfDay takes H:M or H:M:S.F off the front of text, in nanoseconds. It declines 24:00 and leap seconds.
func CutTimeOfDay(text []byte) (nanos int64, rest []byte, ok bool) {
	hour, at := clockField(text, 0)
	if hour > 23 || at == len(text) || text[at] != ':' {
		return 0, nil, false
	}
	minute, at := clockField(text, at+1)
	var second, fraction int64
	if at < len(text) && text[at] == ':' {
		second, at = clockField(text, at+1)
		if at+1 < len(text) && text[at] == '.' && isDigit(text[at+1]) {
			fraction, at = billionths(text, at+1)
		}
	}
	nanos = (hour*3600+minute*60+second)*int64(time.Second) + fraction
	return nanos, text[at:], minute <= 59 && second <= 59
}

// clockField reads one or two digits, and returns where they end. With none, its value is too large for any field.
func clockField(text []byte, at int) (value int64, end int) {
	switch {
	case at >= len(text) || !isDigit(text[at]):
		return 99, at
	case at+1 == len(text) || !isDigit(text[at+1]):
		return int64(text[at] - '0'), at + 1
	}
	return int64(text[at]-'0')*10 + int64(text[at+1]-'0'), at + 2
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
