package timestamp

import (
	"errors"
	"slices"
	"time"
)

// Why a date-time was not read. Each text completes a sentence about the value.
var (
	ErrSyntax    = errors.New("is not a date or time in a known spelling (--time-format gives one)")
	ErrNoSuchDay = errors.New("is not a date and time that exists")
	ErrYear      = errors.New("lies outside the years 1678 to 2261")
	ErrZoneName  = errors.New("names a zone but gives no offset, and an abbreviation can mean several zones")
	ErrOrder     = errors.New("could be day first or month first")
	ErrSkipped   = errors.New("never occurs in the zone of --input-tz: the clocks jump over it")
)

// Order is the order of the numbers in dates such as 01/02/2024 and 24-01-02.
type Order uint8

// The orders.
const (
	UnknownOrder Order = iota
	DayFirst
	MonthFirst
	YearFirst
)

// Spelling is what has to be known of a column to read its date-times.
type Spelling struct {
	Order  Order
	Packed bool   // digits alone are a date, as in 20240131 and 2024013109
	Format Format // tried first; beside it, only ISO 8601 is read
}

// Reading is a date-time as written.
type Reading struct {
	Clock        int64 // nanoseconds since 1970 on the writer's clock
	Offset       int64 // nanoseconds east of UTC
	HasOffset    bool
	HasClock     bool // a time of day was written
	IsPartial    bool // its format has no year, so a Calendar has to complete it
	hasDayOfYear bool // the date was written as a day of the year
	layout       clockLayout
	zoneName     extent // where the cell names a zone in place of an offset; else empty
}

func (r Reading) namesZone() bool { return r.zoneName != extent{} }

// clockLayout tells where the time of day stands in a cell, so that a template can be made of it.
type clockLayout struct {
	regular        bool // it can have a template: its parts have separators, and two digits each after the hour
	fixedHour      bool // the hour has one digit or is of the 12-hour clock, so a template serves only that hour
	start          int  // its offset in the cell, as if the hour had two digits
	parts          int  // how many of hour, minute and second are written
	fractionDigits int

	unpadded bool   // the minute or the second has one digit
	loose    extent // where it stands, for a looseTemplate; empty unless it has colons and no AM or PM
	spanAt   int    // where the dash of a span is, or zero
}

// extent is a range of bytes in a cell.
type extent struct{ start, end int }

// fields are the numbers of a date-time as written, before they are checked.
type fields struct {
	year, month, day, hour, minute, second, nanos int
	offset                                        int // seconds east of UTC
	hasOffset, hasClock                           bool
	layout                                        clockLayout
	zoneName                                      extent
}

// Parse reads ISO 8601, or any other spelling that can have only one meaning under s.
func (s Spelling) Parse(text []byte) (Reading, error) {
	r, err := s.parse(text)
	if r.namesZone() {
		return Reading{}, ErrZoneName
	}
	return r, err
}

// parse is Parse, but accepts a date-time that names a zone such as CET. The reading's zoneName then says where the name
// stands.
func (s Spelling) parse(text []byte) (Reading, error) {
	if s.Format != "" {
		if r, err := s.Format.parse(text); !errors.Is(err, ErrSyntax) {
			return r, err
		}
		if r, err := s.Format.parseSpan(text); !errors.Is(err, ErrSyntax) {
			return r, err
		}
	}
	var f fields
	c := cursor{text: text}
	ok, ambiguous := c.date(&f, s)
	if !ok {
		return Reading{}, ErrSyntax
	}
	if err := c.clockAndZone(&f); err != nil && !errors.Is(err, ErrZoneName) {
		return Reading{}, err
	}
	if s.Format != "" {
		// Beside a format, only ISO 8601 is read. It gets no template, which might match cells meant for the format.
		if !isISO(text) {
			return Reading{}, ErrSyntax
		}
		f.layout = clockLayout{}
	}
	if ambiguous && s.Order == MonthFirst {
		f.day, f.month = f.month, f.day
	}
	if ambiguous && s.Order == UnknownOrder && min(f.day, f.month) <= 12 {
		return Reading{}, ErrOrder
	}
	return f.reading()
}

// isISO reports whether text starts with a year and a dash.
func isISO(text []byte) bool { return len(text) >= 7 && text[4] == '-' && isDigit(text[3]) }

// OrderShownBy returns the only order in which text is a date, if there is just one.
func OrderShownBy(text []byte) Order {
	var f fields
	c := cursor{text: text}
	ok, ambiguous := c.date(&f, Spelling{})
	switch {
	case !ok || !ambiguous:
		return UnknownOrder
	case f.day > 12 && f.day <= 31 && f.month <= 12:
		return DayFirst
	case f.month > 12 && f.month <= 31 && f.day <= 12:
		return MonthFirst
	}
	return UnknownOrder
}

// LooksLikeDate reports whether text has the form of a date, be it a valid one or not.
func (s Spelling) LooksLikeDate(text []byte) bool {
	_, err := s.Parse(text)
	return !errors.Is(err, ErrSyntax)
}

// IsTimeOfDay reports whether text has the form of a time of day with no date. It is false for 2:1, which is more likely a
// score.
func IsTimeOfDay(text []byte) bool {
	var f fields
	return f.readTimeOfDay(text) && (f.layout.parts == 3 || !f.layout.unpadded)
}

// TimeOfDay returns the time since midnight that text shows. It is false if text is no valid time of day.
func TimeOfDay(text []byte) (time.Duration, bool) {
	f := fields{year: 1970, month: 1, day: 1}
	if !f.readTimeOfDay(text) {
		return 0, false
	}
	r, err := f.reading()
	return time.Duration(r.Clock), err == nil
}

// ClockHasOffset reports whether text is a time of day with an offset.
func ClockHasOffset(text []byte) bool {
	var f fields
	return f.readTimeOfDay(text) && f.hasOffset
}

func (f *fields) readTimeOfDay(text []byte) bool {
	c := cursor{text: text}
	return c.clock(f) && f.layout.parts > 1 && c.zone(f) == nil
}

// reading checks that the fields name a real date and time. A leap second becomes the last nanosecond of its minute.
func (f *fields) reading() (Reading, error) {
	if f.second == 60 {
		f.second = 59
		f.nanos = 999_999_999
		f.layout = clockLayout{}
	}
	endOfDay := f.hour == 24 && f.minute+f.second+f.nanos == 0
	isRealTime := (f.hour <= 23 || endOfDay) && f.minute <= 59 && f.second <= 59
	if !isRealDate(f.year, f.month, f.day) || !isRealTime {
		return Reading{}, ErrNoSuchDay
	}
	if f.year < FirstYear || f.year > LastYear {
		return Reading{}, ErrYear
	}
	seconds := DayNumber(f.year, f.month, f.day)*secondsPerDay + int64(f.hour*3600+f.minute*60+f.second)
	if endOfDay {
		f.layout = clockLayout{}
	}
	return Reading{
		Clock:     seconds*int64(time.Second) + int64(f.nanos),
		Offset:    int64(f.offset) * int64(time.Second),
		HasOffset: f.hasOffset,
		HasClock:  f.hasClock,
		layout:    f.layout,
		zoneName:  f.zoneName,
	}, nil
}

// IsPacked reports whether text is a real date of 1900 to 2100 as YYYYMMDD, with or without HH, HHMM or HHMMSS.
func IsPacked(text []byte) bool {
	if len(text) < len("YYYYMMDD") || len(text) > len("YYYYMMDDHHMMSS") {
		return false
	}
	if year := string(text[:4]); year < "1900" || year > "2100" {
		return false
	}
	if slices.ContainsFunc(text, func(b byte) bool { return !isDigit(b) }) {
		return false
	}
	_, err := Spelling{Packed: true}.Parse(text)
	return err == nil
}

// CutClock returns the date that text starts with, and whether the clock after it, if any, reads midnight.
// Text that is no date-time in a known spelling is returned whole.
func (s Spelling) CutClock(text []byte) (date []byte, isMidnight bool) {
	var f fields
	c := cursor{text: text}
	ok, _ := c.date(&f, s)
	date = text[:c.at]
	if !ok || c.clockAndZone(&f) != nil {
		return text, true
	}
	return date, f.hour+f.minute+f.second+f.nanos == 0
}
