package timestamp

import (
	"bytes"
	"errors"
	"time"
)

// The parts of a time that has a column for each, in their order.
const (
	Year = iota
	Month
	Day
	Hour
	Minute
	Second

	MinParts = Day + 1
	MaxParts = Second + 1
)

// ErrParts is for cells that are not the numbers of a date. Its text completes a sentence about them.
var ErrParts = errors.New("is not a year, a month, a day and so on in whole numbers (--time takes them in that order)")

// ParseParts reads a time from three to six cells. A year below 100 lies in 1969 to 2068, and a month may be a name.
// The last cell may have a fraction unless it is the day. If it is the hour, it may be a whole time of day.
func ParseParts(cells [][]byte) (Reading, error) {
	f := fields{hasClock: len(cells) > Hour}
	values := [MaxParts]*int{&f.year, &f.month, &f.day, &f.hour, &f.minute, &f.second}
	var fractionTime time.Duration // what the fraction of an hour or a minute amounts to
	for part, text := range cells {
		isLast := part == len(cells)-1
		if isLast && part == Hour && bytes.IndexByte(text, ':') >= 0 {
			if !f.readTimeOfDay(text) {
				return Reading{}, ErrParts
			}
			break
		}
		whole, fraction, ok := readPart(part, text)
		if !ok || fraction != 0 && (!isLast || part < Hour) {
			return Reading{}, ErrParts
		}
		*values[part] = whole
		switch part {
		case Hour:
			fractionTime = time.Duration(fraction) * 3600
		case Minute:
			fractionTime = time.Duration(fraction) * 60
		case Second:
			f.nanos = int(fraction)
		}
	}
	if f.year < 100 {
		f.year = fullYear(f.year)
	}
	if f.hour == 24 && fractionTime > 0 {
		return Reading{}, ErrNoSuchDay
	}
	r, err := f.reading()
	r.Clock += int64(fractionTime)
	return r, err
}

// readPart reads one cell, with its fraction in billionths.
func readPart(part int, text []byte) (whole int, fraction int64, ok bool) {
	c := cursor{text: text}
	if part == Month && isLetter(c.peek()) {
		month, isName := c.monthName()
		return month, 0, isName && c.done()
	}
	whole, count := c.digits(9)
	if c.take('.') || c.take(',') {
		fraction, c.at = billionths(text, c.at)
	}
	return whole, fraction, count > 0 && c.done()
}

// WholePart reads a cell of a part that has no fraction.
func WholePart(part int, text []byte) (int, bool) {
	whole, fraction, ok := readPart(part, text)
	return whole, ok && fraction == 0
}

// FitsPart reports whether a cell could be that part of some time.
func FitsPart(part int, text []byte) bool {
	whole, fraction, ok := readPart(part, text)
	if !ok || fraction != 0 && part != Second {
		return false
	}
	switch part {
	case Year:
		return whole < 100 || whole >= 1000 && whole <= 9999
	case Month:
		return whole >= 1 && whole <= 12
	case Day:
		return whole >= 1 && whole <= 31
	case Hour:
		return whole <= 24
	}
	return whole <= 60
}

// PlaceDay returns the instant at which a date starts, so that the caller can add times of day to it. It declines if that sum
// could be wrong because the zone's offset changes around that day, and if Place refuses the date.
func (c *Clock) PlaceDay(year, month, dayOfMonth int) (int64, bool) {
	f := fields{year: year, month: month, day: dayOfMonth, hasClock: true}
	if year < 100 {
		f.year = fullYear(year)
	}
	r, err := f.reading()
	if err != nil {
		return 0, false
	}
	midnight, _, err := c.Place(r)
	return midnight, err == nil && (c.Zone == nil || !c.Zone.changesNearDay(midnight))
}
