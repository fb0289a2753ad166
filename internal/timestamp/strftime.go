package timestamp

import (
	"errors"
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
	format := Format(shorthands.Replace(pattern))
	if !strings.Contains(string(format), "%") {
		return "", fmt.Errorf("has no %% code; an example is %s", "'%d/%m/%Y %H:%M:%S'")
	}
	codes := format.codes()
	for i, code := range codes {
		if !strings.ContainsRune(formatCodes, code) {
			return "", fmt.Errorf("has an unknown code; after %% may come one of %s", formatCodes+"FTRD")
		}
		if strings.ContainsAny(codes[:i], synonymsOf(code)) {
			return "", fmt.Errorf("gives what %%%c stands for twice, and a row has only one time", code)
		}
	}
	return format, nil
}

// synonymsOf returns the codes that set the same field as code.
func synonymsOf(code rune) string {
	for _, codes := range []string{"Yy", "mbBh", "de", "HI"} {
		if strings.ContainsRune(codes, code) {
			return codes
		}
	}
	return string(code)
}

// codes returns what follows each % sign, but for %%. A % at the very end gives a space.
func (format Format) codes() string {
	var codes []byte
	pieces := strings.Split(strings.ReplaceAll(string(format), "%%", ""), "%")
	for _, piece := range pieces[1:] {
		codes = append(codes, (piece + " ")[0])
	}
	return string(codes)
}

// Cycle returns the period after which the format's readings come round again.
func (format Format) Cycle() Cycle {
	switch codes := format.codes(); {
	case format == "" || strings.ContainsAny(codes, "Yys"):
		return NoCycle
	case strings.ContainsAny(codes, "mbBhj"):
		return Yearly
	case strings.ContainsAny(codes, "de"):
		return Monthly
	case strings.ContainsAny(codes, "HI"):
		return Daily
	}
	return Hourly
}

// Matches reports whether text has the format's form.
func (format Format) Matches(text []byte) bool {
	if format == "" {
		return false
	}
	_, err := format.parse(text)
	return !errors.Is(err, ErrSyntax)
}

// formatted gathers the codes that take effect only once the whole text is read.
type formatted struct {
	fields
	hasYear            bool
	dayOfYear          int
	halfDay, afternoon bool
}

func (format Format) parse(text []byte) (Reading, error) {
	f := formatted{fields: fields{year: standInYear, month: 1, day: 1}}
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
	r, err := f.reading()
	r.IsPartial = !f.hasYear
	r.countsDays = f.dayOfYear > 0
	return r, err
}

func (c *cursor) code(code byte, f *formatted) (ok bool) {
	count := 0
	f.hasYear = f.hasYear || code == 'Y' || code == 'y' || code == 's'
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
