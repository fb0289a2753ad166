package timestamp

import (
	"bytes"
	"math"
)

// ShortYears follows a column of dates such as 24-01-15, whose year may be the first number or the last.
// The zero value has seen none.
type ShortYears struct {
	latest                          []byte // the last date seen, which most cells repeat
	yearFirst, dayFirst, monthFirst dayRange
}

// dayRange is the days that the cells span under one order.
type dayRange struct {
	first, last int64
	count       int
	ruledOut    bool // some cell is no date under this order
}

// See takes the column's next cell. It ignores all but dates such as 24-01-15 and 01/02/2024, whose order is open.
func (y *ShortYears) See(text []byte) {
	if len(y.latest) > 0 && bytes.HasPrefix(text, y.latest) {
		return
	}
	var f fields
	c := cursor{text: text}
	ok, ambiguous := c.date(&f, Spelling{})
	if !ok || !ambiguous {
		return
	}
	date := text[:c.at]
	y.latest = append(y.latest[:0], date...)
	y.yearFirst.see(date, YearFirst)
	y.dayFirst.see(date, DayFirst)
	y.monthFirst.see(date, MonthFirst)
}

func (r *dayRange) see(date []byte, order Order) {
	reading, err := Spelling{Order: order}.Parse(date)
	if err != nil {
		r.ruledOut = true
		return
	}
	dayNumber := reading.Clock / int64(day)
	if r.count == 0 {
		r.first = dayNumber
		r.last = dayNumber
	}
	r.count++
	r.first = min(r.first, dayNumber)
	r.last = max(r.last, dayNumber)
}

// days returns the length of the range. An order that is ruled out counts as the longest.
func (r *dayRange) days() int64 {
	if r.ruledOut {
		return math.MaxInt64
	}
	return r.last - r.first
}

// FitsYearFirst reports whether there were such dates, and all are real ones with the year first.
func (y *ShortYears) FitsYearFirst() bool { return y.yearFirst.count > 0 && !y.yearFirst.ruledOut }

// RulesOutYearFirst reports whether some date cannot start with the year.
func (y *ShortYears) RulesOutYearFirst() bool { return y.yearFirst.ruledOut }

// IsAmbiguous reports whether the year may well be first: that fits, and no other order spans less time.
func (y *ShortYears) IsAmbiguous() bool {
	return y.FitsYearFirst() && y.yearFirst.days() <= min(y.dayFirst.days(), y.monthFirst.days())
}
