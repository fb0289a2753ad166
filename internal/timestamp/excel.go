package timestamp

import (
	"bytes"
	"math"
	"time"

	"tsthin/internal/number"
)

// Excel is the format of a spreadsheet's serial days, in which 1 is the first day of 1900.
const Excel Format = "excel"

const (
	serialOf1970  = 25569
	serialOf2262  = 132220
	falseLeapDay  = 60 // Spreadsheets count a February 29 in 1900.
	millisPerDay  = secondsPerDay * 1000
	serialPlaces  = 13         // the decimals of a day that are read
	serialDivisor = 1e13 / 1e5 // 10^serialPlaces without the factor 1e5, which cutSerial also cancels from millisPerDay
)

// cutSerial takes a number of days off the front of text. It rounds the fraction to a millisecond, as spreadsheets do:
// they cannot store 08:00 exactly.
func cutSerial(text []byte) (days, millis int64, rest []byte, ok bool) {
	at := 0
	for ; at < len(text) && at < 9 && isDigit(text[at]); at++ {
		days = days*10 + int64(text[at]-'0')
	}
	if at == 0 || at == len(text) || text[at] != '.' && text[at] != ',' {
		return days, 0, text[at:], at > 0
	}
	var fraction int64
	places := 0
	for at++; at < len(text) && isDigit(text[at]); at++ {
		if places < serialPlaces {
			fraction = fraction*10 + int64(text[at]-'0')
			places++
		}
	}
	fraction *= number.Pow10(serialPlaces - places)
	millis = (fraction*(millisPerDay/1e5) + serialDivisor/2) / serialDivisor
	return days, millis, text[at:], true
}

// SerialClock is the fast twin of parseSerial for days that are already a float. It returns a Reading's Clock. It declines
// where the float is too coarse to tell which way to round, and dates before March 1900 or after LastYear.
func SerialClock(days float64) (int64, bool) {
	millis := (days - serialOf1970) * millisPerDay
	rounded := math.RoundToEven(millis)
	isUsual := days >= falseLeapDay+1 && days < serialOf2262 && math.Abs(millis-rounded) < 0.49
	return int64(rounded) * int64(time.Millisecond), isUsual
}

// parseSerial reads serial days. A whole number of them may be followed by a space and a time of day.
func parseSerial(text []byte) (Reading, error) {
	days, millis, rest, ok := cutSerial(text)
	sinceMidnight := time.Duration(millis) * time.Millisecond
	if clock, isJoined := bytes.CutPrefix(rest, []byte(" ")); ok && isJoined && millis == 0 {
		sinceMidnight, ok = serialTimeOfDay(clock)
		rest = nil
	}
	switch {
	case !ok || len(rest) > 0:
		return Reading{}, ErrSyntax
	case days == 0 || days == falseLeapDay:
		return Reading{}, ErrNoSuchDay
	case days >= serialOf2262:
		return Reading{}, ErrYear
	case days < falseLeapDay:
		days++ // serialOf1970 includes the false leap day, which these dates precede.
	}
	return Reading{Clock: (days-serialOf1970)*int64(day) + int64(sinceMidnight), HasClock: sinceMidnight > 0}, nil
}

// serialTimeOfDay reads a fraction of a day, or a clock with no offset.
func serialTimeOfDay(text []byte) (time.Duration, bool) {
	if days, millis, rest, ok := cutSerial(text); ok && len(rest) == 0 {
		millis += days * millisPerDay
		return time.Duration(millis) * time.Millisecond, millis <= millisPerDay
	}
	if ClockHasOffset(text) {
		return 0, false
	}
	return TimeOfDay(text)
}
