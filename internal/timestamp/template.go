package timestamp

import (
	"encoding/binary"
	"time"

	"tsthin/internal/number"
)

// The lengths that a template covers, in bytes. The date is all that stands before the time of day.
const (
	longestDate     = 16
	longestClock    = 24
	longestTemplate = longestDate + longestClock
)

// Slack is how many readable bytes Recall needs from a cell's start.
const Slack = longestTemplate

// highBits has the high bit of each of eight bytes set.
const highBits = 0x8080808080808080

// template matches the cells that differ from a known one only in the digits of the time of day.
// It compares eight bytes at a time. dateMask and clockMask clear the loaded bytes that lie past the date or the cell.
type template struct {
	date, dateMask [longestDate / 8]uint64
	layout         clockLayout
	dayNumber      int64 // of the date

	// clock is the time of day and the zone, with '0' for each digit that may vary. XOR with a cell
	// leaves the digits' values, and zero for the other bytes if they match.
	// Adding limit then sets the high bit of each byte that is too large.
	clock, clockMask, limit [longestClock / 8]uint64

	origin        int64 // the instant at which the date starts, or the hour if that is fixed
	known         bool  // a cell has been learnt; the zero template matches none
	dateMayChange bool  // the date is YYYY-MM-DD, and every day is 24 hours long
}

// word loads eight bytes, the first one lowest.
func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

// learn makes text, which was just parsed, the template for cells of its length. If text can have no such template, it becomes
// the loose template if possible. Nothing is learnt near a change of the zone's offset.
func (c *Clock) learn(text []byte, r Reading, instant int64) {
	fitsTemplate := r.layout.regular && r.layout.start <= longestDate && len(text)-r.layout.start <= longestClock
	if !fitsTemplate && r.layout.loose == (extent{}) {
		return
	}
	midnight := instant - FloorMod(r.Clock, int64(day))
	followsZone := c.Zone != nil && !r.HasOffset
	if followsZone && c.Zone.changesNearDay(midnight) {
		return
	}
	if !fitsTemplate {
		c.loose.learn(text, r.layout, midnight)
		return
	}
	date, clock := text[:r.layout.start], text[r.layout.start:]
	hasISODate := (len(date) == 10 || len(date) == 11) && isISO(text) && text[7] == '-' && isDigit(text[9])
	t := &c.templates[len(text)]
	t.known = true
	t.layout = r.layout
	t.origin = midnight
	if r.layout.fixedHour {
		t.origin = instant - FloorMod(r.Clock, int64(time.Hour))
	}
	t.dayNumber = FloorDiv(r.Clock, int64(day))
	t.dateMayChange = hasISODate && !followsZone && c.Spelling.Format == ""
	t.setDate(date)
	t.setClock(clock)
}

func (t *template) setDate(text []byte) {
	var date, mask [longestDate]byte
	for i, b := range text {
		date[i] = b
		mask[i] = 0xff
	}
	for i := range t.date {
		t.date[i] = word(date[:], 8*i)
		t.dateMask[i] = word(mask[:], 8*i)
	}
}

// firstVaryingPart returns the first part of the clock that may differ from the template's: 0 for the hour, or 1 for the
// minute.
func (l clockLayout) firstVaryingPart() int {
	if l.fixedHour {
		return 1
	}
	return 0
}

// setClock fills clock, clockMask and limit from a cell's time of day and zone. t.layout must be set.
func (t *template) setClock(text []byte) {
	var clock, mask, limit [longestClock]byte
	for i, b := range text {
		clock[i] = b
		mask[i] = 0xff
		limit[i] = 0x7f
	}
	allowDigit := func(at int, highest byte) {
		clock[at] = '0'
		limit[at] = 0x7f - highest
	}
	for part := t.layout.firstVaryingPart(); part < t.layout.parts; part++ {
		allowDigit(3*part, 5)
		allowDigit(3*part+1, 9)
	}
	for i := range t.layout.fractionDigits {
		allowDigit(len("00:00:00.")+i, 9)
	}
	for i := range t.clock {
		t.clock[i] = word(clock[:], 8*i)
		t.clockMask[i] = word(mask[:], 8*i)
		t.limit[i] = word(limit[:], 8*i)
	}
}

// Recall is the fast twin of Instant for data[start:end]. It declines unless a recent cell
// of that length had the same form, zone and date. In ISO 8601, the date may differ.
func (c *Clock) Recall(data []byte, start, end int) (int64, bool) {
	if uint(end-start) > longestTemplate {
		return 0, false
	}
	t := &c.templates[end-start]
	cell := (*[Slack]byte)(data[start : start+Slack])
	clock := (*[longestClock]byte)(cell[t.layout.start:])
	dateDifference := (word(cell[:], 0)^t.date[0])&t.dateMask[0] | (word(cell[:], 8)^t.date[1])&t.dateMask[1]
	if dateDifference != 0 && !t.switchToDate(cell) {
		return 0, false
	}
	// Of 12:34:56.123456789Z, head holds "12:34:56", middle ".1234567" and tail "89Z".
	head := (word(clock[:], 0) ^ t.clock[0]) & t.clockMask[0]
	middle := (word(clock[:], 8) ^ t.clock[1]) & t.clockMask[1]
	tail := (word(clock[:], 16) ^ t.clock[2]) & t.clockMask[2]
	mismatches := ((head + t.limit[0]) | head | (middle + t.limit[1]) | middle | (tail + t.limit[2]) | tail) & highBits
	pairs := head*10 + head>>8 // Each byte is now the number that its digit makes with the next one.
	seconds := pairs&0xff*3600 + pairs>>24&0xff*60 + pairs>>48&0xff
	nanos := number.EightDigits(middle>>8|tail<<56)*10 + tail>>8&0xff
	return t.origin + int64(seconds*1e9+nanos), mismatches == 0 && seconds < secondsPerDay && t.known
}

// switchToDate changes the template's date to the ISO date of cell, and reports whether it could. That keeps data with one row
// a day on the fast path.
func (t *template) switchToDate(cell *[Slack]byte) bool {
	const (
		zeroDate = 0x2d30302d30303030 // "0000-00-"
		dashes   = 0xff0000ff00000000
		limits   = 0x7f76767f76767676 // at most 9 for a digit, and 0 for a dash
	)
	head, tail := word(cell[:], 0), word(cell[:], 8)
	digits := head ^ zeroDate
	dayTens, dayOnes := cell[8]-'0', cell[9]-'0'
	mismatches := (digits + limits | digits) & highBits
	differenceAfterDay := (tail ^ t.date[1]) & t.dateMask[1] >> 16
	if !t.dateMayChange || mismatches|differenceAfterDay != 0 || dayTens > 9 || dayOnes > 9 {
		return false
	}
	pairs := digits&^dashes*10 + digits>>8
	year := int(pairs&0xff*100 + pairs>>16&0xff)
	month := int(pairs >> 40 & 0xff)
	dayOfMonth := int(dayTens*10 + dayOnes)
	if year < FirstYear || year > LastYear || !isRealDate(year, month, dayOfMonth) {
		return false
	}
	dayNumber := DayNumber(year, month, dayOfMonth)
	t.date = [2]uint64{head, tail}
	t.origin += (dayNumber - t.dayNumber) * int64(day)
	t.dayNumber = dayNumber
	return true
}
