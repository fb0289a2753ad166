package timestamp

import (
	"encoding/binary"
	"time"
)

// Stopwatch reads H:MM:SS and an optional fraction as nanoseconds. The hours may exceed 24.
func Stopwatch(text []byte) (nanos int64, ok bool) {
	const maxHourDigits = 6
	c := cursor{text: text}
	hours, count := c.digits(maxHourDigits)
	const size = len(":00:00")
	if count == 0 || len(text) < c.at+size {
		return 0, false
	}
	rest := text[c.at : c.at+size]
	// FullClock checks and converts the minutes and seconds, with 00 in place of the hours.
	clock := uint64('0'<<8|'0') | uint64(binary.LittleEndian.Uint16(rest))<<16 | uint64(binary.LittleEndian.Uint32(rest[2:]))<<32
	nanos, ok = FullClock(clock, ':')
	c.at += size
	if (c.peek() == '.' || c.peek() == ',') && c.digitFollowsNextByte() {
		var fraction int64
		fraction, c.at = billionths(text, c.at+1)
		nanos += fraction
	}
	return int64(hours)*int64(time.Hour) + nanos, ok && c.done()
}

// RunsPastDay reports whether text is a stopwatch reading above 24 hours, which cannot be a time of day.
func RunsPastDay(text []byte) bool {
	nanos, ok := Stopwatch(text)
	return ok && nanos > int64(day)
}
