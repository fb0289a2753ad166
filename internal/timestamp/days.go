package timestamp

import "time"

const (
	day           = 24 * time.Hour
	week          = 7 * day
	secondsPerDay = 86400

	// FirstYear is the earliest whole year whose nanoseconds fit int64.
	FirstYear = 1678
	// LastYear is the latest such year.
	LastYear = 2261
)

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2 // Odd months are long up to July, and even ones from August on.
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// DayNumber counts the days from 1970-01-01 to a date.
func DayNumber(year, month, day int) int64 {
	if month <= 2 {
		// Counting from March puts the leap day at the end of the year.
		year--
		month += 12
	}
	const daysBefore1970 = 719469 // from the last day of February in the year 0
	y := int64(year)
	leapDays := FloorDiv(y, 4) - FloorDiv(y, 100) + FloorDiv(y, 400)
	dayOfYear := (153*(month-3)+2)/5 + day // From March on, every five months have 153 days.
	return 365*y + leapDays + int64(dayOfYear) - daysBefore1970
}

// isRealDate reports whether the month has such a day.
func isRealDate(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && day <= DaysIn(year, month)
}

// FloorDiv divides by a positive b, rounding down.
func FloorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// FloorMod is the remainder of FloorDiv.
func FloorMod(a, b int64) int64 {
	if a%b < 0 {
		return a%b + b
	}
	return a % b
}
