package timestamp

import (
	"errors"
	"time"
)

// Cycle is the period after which readings that lack a year come round again.
type Cycle uint8

// The cycles.
const (
	NoCycle Cycle = iota
	Yearly
	Monthly
	Daily
	Hourly
)

// standInYear is the year of a partial reading. It is a leap year, so that February 29 can be read.
const standInYear = 1972

// ParseDate reads a day in ISO 8601.
func ParseDate(text string) (time.Time, error) {
	r, err := Spelling{Packed: true}.Parse([]byte(text))
	if err != nil || r.HasClock {
		return time.Time{}, errors.New("must be a date such as 2026-01-31")
	}
	return time.Unix(0, r.Clock).UTC(), nil
}

// Calendar completes the readings of a format that has no year.
type Calendar struct {
	Cycle Cycle
	Start time.Time // the date that the first cycle holds
}

// Length returns the length of the longest such cycle in nanoseconds.
func (c Calendar) Length() int64 {
	lengths := [...]time.Duration{Yearly: 366 * day, Monthly: 31 * day, Daily: day, Hourly: time.Hour}
	return int64(lengths[c.Cycle])
}

// Complete gives a partial reading its full date, in the cycle that is so many after the first.
func (c Calendar) Complete(r Reading, cycles int) (Reading, error) {
	written := time.Unix(0, r.Clock).UTC()
	year, month, date := c.Start.Date()
	var midnight time.Time
	exists := true
	switch {
	case c.Cycle == Yearly && r.countsDays:
		midnight = time.Date(year+cycles, 1, written.YearDay(), 0, 0, 0, 0, time.UTC)
		exists = midnight.YearDay() == written.YearDay()
	case c.Cycle == Yearly:
		midnight = time.Date(year+cycles, written.Month(), written.Day(), 0, 0, 0, 0, time.UTC)
		exists = midnight.Day() == written.Day()
	case c.Cycle == Monthly:
		midnight = time.Date(year, month+time.Month(cycles), written.Day(), 0, 0, 0, 0, time.UTC)
		exists = midnight.Day() == written.Day()
	case c.Cycle == Daily:
		midnight = time.Date(year, month, date+cycles+written.Day()-1, 0, 0, 0, 0, time.UTC) // 24:00 is on day 2.
	default:
		midnight = time.Date(year, month, date, cycles, 0, 0, 0, time.UTC)
	}
	if !exists {
		return r, ErrNoSuchDay
	}
	if midnight.Year() > LastYear {
		return r, ErrYear
	}
	r.Clock = midnight.UnixNano() + FloorMod(r.Clock, int64(day))
	r.IsPartial = false
	return r, nil
}
