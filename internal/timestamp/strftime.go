package timestamp

import (
	"fmt"
	"strings"
	"time"
)

// Format is a checked strftime pattern. The empty one matches nothing.
type Format string

const formatCodes = "YymdejHIMSfpbBhaAzZs%"

var shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%D", "%m/%d/%y", "%-", "%", "%:z", "%z", "%.f", ".%f")

// ParseFormat checks the codes of a strftime pattern.
func ParseFormat(pattern string) (Format, error) {
	pattern = shorthands.Replace(pattern)
	if !strings.Contains(pattern, "%") {
		return "", fmt.Errorf("has no %% code; an example is %s", "'%d/%m/%Y %H:%M:%S'")
	}
	for i := 0; i < len(pattern); i++ {
		if pattern[i] != '%' {
			continue
		}
		if i++; i == len(pattern) || !strings.Contains(formatCodes, pattern[i:i+1]) {
			return "", fmt.Errorf("has an unknown code; after %% may come one of %s", formatCodes+"FTRD")
		}
	}
	return Format(pattern), nil
}

// formatted gathers the codes that take effect only once the whole text is read.
type formatted struct {
	fields
	dayOfYear          int
	halfDay, afternoon bool
}

func (format Format) parse(text []byte) (Reading, error) {
	f := formatted{fields: fields{year: 1970, month: 1, day: 1}}
	c := cursor{text: text}
	for i := 0; i < len(format); i++ {
		ok := true
		switch format[i] {
		case '%':
			i++
			if code := format[i]; code != 'z' && code != 'Z' {
				ok = c.code(code, &f)
			} else if err := c.zoneNameAndOffset(&f.fields); err != nil {
				return Reading{}, err
			}
		case ' ':
			c.spaces()
		default:
			ok = c.take(format[i])
		}
		if !ok {
			return Reading{}, ErrSyntax
		}
	}
	if !c.done() || f.halfDay && !f.toHalfDay(f.afternoon) {
		return Reading{}, ErrSyntax
	}
	if f.dayOfYear > 0 {
		for f.month, f.day = 1, f.dayOfYear; f.month < 12 && f.day > DaysIn(f.year, f.month); f.month++ {
			f.day -= DaysIn(f.year, f.month)
		}
	}
	return f.reading()
}

func (c *cursor) code(code byte, f *formatted) (ok bool) {
	count := 0
	switch code {
	case 'Y':
		f.year, count = c.digits(4)
		return count == 4
	case 'y':
		f.year, count = c.digits(2)
		f.year = fullYear(f.year)
		return count == 2
	case 'm':
		f.month, count = c.digits(2)
	case 'd', 'e':
		c.take(' ')
		f.day, count = c.digits(2)
	case 'j':
		f.dayOfYear, _ = c.digits(3)
		return f.dayOfYear > 0
	case 'H', 'I':
		f.hour, count = c.digits(2)
		f.hasClock = true
	case 'M':
		f.minute, count = c.digits(2)
	case 'S':
		f.second, count = c.digits(2)
	case 'f':
		count = c.fraction(&f.fields)
	case 'p':
		f.afternoon, f.halfDay = c.halfDay()
		return f.halfDay
	case 'b', 'B', 'h':
		f.month, ok = c.monthName()
		return ok
	case 'a', 'A':
		return len(c.word()) >= 3
	case 's':
		var seconds int
		seconds, count = c.digits(10)
		t := time.Unix(int64(seconds), 0).UTC()
		f.year, f.month, f.day = t.Year(), int(t.Month()), t.Day()
		f.hour, f.minute, f.second = t.Clock()
		f.hasOffset, f.hasClock = true, true
	case '%':
		return c.take('%')
	}
	return count > 0
}
