package timestamp

import (
	"errors"
	"time"
)

// Cycle is the period after which readings without a year repeat. It is Yearly for "Jan 31 09:00", and Daily for "09:00".
type Cycle uint8

// The cycles.
const (
	NoCycle Cycle = iota
	Yearly
	Monthly
	Daily
	Hourly
)

// placeholderYear is the year of a partial reading. It is a leap year, so that February 29 can be read.
const placeholderYear = 1972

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
	Start time.Time // a date within the first cycle
}

// Length returns the greatest length that the cycle can have, in nanoseconds.
func (c Calendar) Length() int64 {
	lengths := [...]time.Duration{Yearly: 366 * day, Monthly: 31 * day, Daily: day, Hourly: time.Hour}
	return int64(lengths[c.Cycle])
}

// Complete gives a partial reading its full date. cycles is how many cycles have passed since the first.
func (c Calendar) Complete(r Reading, cycles int) (Reading, error) {
	written := time.Unix(0, r.Clock).UTC()
	year, month, date := c.Start.Date()
	var start time.Time // of the reading's day, or of its hour if the cycle is Hourly
	exists := true
	switch {
	case c.Cycle == Yearly && r.hasDayOfYear:
		start = time.Date(year+cycles, 1, written.YearDay(), 0, 0, 0, 0, time.UTC)
		exists = start.YearDay() == written.YearDay()
	case c.Cycle == Yearly:
		start = time.Date(year+cycles, written.Month(), written.Day(), 0, 0, 0, 0, time.UTC)
		exists = start.Day() == written.Day()
	case c.Cycle == Monthly:
		start = time.Date(year, month+time.Month(cycles), written.Day(), 0, 0, 0, 0, time.UTC)
		exists = start.Day() == written.Day()
	case c.Cycle == Daily:
		start = time.Date(year, month, date+cycles+written.Day()-1, 0, 0, 0, 0, time.UTC) // 24:00 was read as day 2.
	default:
		start = time.Date(year, month, date, cycles, 0, 0, 0, time.UTC)
	}
	if !exists {
		return r, ErrNoSuchDay
	}
	if start.Year() > LastYear {
		return r, ErrYear
	}
	r.Clock = start.UnixNano() + FloorMod(r.Clock, int64(day))
	r.IsPartial = false
	return r, nil
}
