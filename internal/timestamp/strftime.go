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

// shorthands rewrites the codes that stand for others.
var shorthands = strings.NewReplacer(
	"%%", "%%", // Keeps %%F from being read as %F.
	"%F", "%Y-%m-%d",
	"%T", "%H:%M:%S",
	"%R", "%H:%M",
	"%D", "%m/%d/%y",
	"%-", "%",
	"%:z", "%z",
	"%.f", ".%f",
)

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

// codes returns what follows each % sign, except for %%. A % at the very end gives a space, which is no code.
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

// formatFields adds the codes that take effect only once the whole text is read.
type formatFields struct {
	fields
	hasYear                bool
	dayOfYear              int
	hasMeridiem, afternoon bool
}

func (format Format) parse(text []byte) (Reading, error) {
	f := formatFields{fields: fields{year: standInYear, month: 1, day: 1}}
	c := cursor{text: text}
	for i := 0; i < len(format); i++ {
		switch format[i] {
		case '%':
			i++
			if code := format[i]; code == 'H' || code == 'I' {
				f.layout = format.clockLayoutAt(i, &c)
			}
			if err := c.code(format[i], &f); err != nil {
				return Reading{}, err
			}
		case ' ':
			c.spaces()
		default:
			if !c.take(format[i]) {
				return Reading{}, ErrSyntax
			}
		}
	}
	if !c.done() {
		return Reading{}, ErrSyntax
	}
	f.layout.fixedHour = f.hasMeridiem
	if f.hasMeridiem && !f.to24Hours(f.afternoon) {
		return Reading{}, ErrSyntax
	}
	if f.dayOfYear > 0 {
		f.setDayOfYear(f.dayOfYear)
	}
	r, err := f.reading()
	r.IsPartial = !f.hasYear
	r.countsDays = f.dayOfYear > 0
	return r, err
}

// clockLayoutAt describes the time of day whose hour has its code at format[i], and its digits at the cursor.
// It is regular only if it is spelled as in ISO 8601, and no other code has a say in it.
func (format Format) clockLayoutAt(i int, c *cursor) clockLayout {
	const digitsAndColons = "00:00:00"
	layout := clockLayout{start: c.at, parts: 2}
	rest, hasMinutes := strings.CutPrefix(string(format[i+1:]), ":%M")
	rest, hasSeconds := strings.CutPrefix(rest, ":%S")
	if hasSeconds {
		layout.parts = 3
	}
	text := c.text[c.at:]
	size := 3*layout.parts - 1
	if !hasMinutes || len(text) < size {
		return clockLayout{}
	}
	for at, b := range text[:size] {
		if isDigit(b) != isDigit(digitsAndColons[at]) {
			return clockLayout{}
		}
	}
	if afterFraction, hasFraction := strings.CutPrefix(rest, ".%f"); hasFraction && hasSeconds && len(text) > size {
		fraction := cursor{text: text[size+1:]}
		_, layout.fractionDigits = fraction.digits(9)
		rest = afterFraction
	}
	before := string(format[:i-1])
	layout.regular = isFreeOfClockCodes(before) && isFreeOfClockCodes(rest)
	return layout
}

// isFreeOfClockCodes errs on the safe side: it also refuses the letter of such a code as a literal, and literal digits.
func isFreeOfClockCodes(part string) bool { return !strings.ContainsAny(part, "HIMSfs0123456789") }

// setDayOfYear sets the month and the day. A day past the year's end stays in December, where it is no real date.
func (f *fields) setDayOfYear(dayOfYear int) {
	f.month = 1
	f.day = dayOfYear
	for f.month < 12 && f.day > DaysIn(f.year, f.month) {
		f.day -= DaysIn(f.year, f.month)
		f.month++
	}
}

// code reads what one % code stands for.
func (c *cursor) code(code byte, f *formatFields) error {
	if code == 'z' || code == 'Z' {
		return c.zoneNameAndOffset(&f.fields)
	}
	if !c.field(code, f) {
		return ErrSyntax
	}
	return nil
}

// field reads any code but those of the zone.
func (c *cursor) field(code byte, f *formatFields) bool {
	var count int // of digits
	switch code {
	case 'Y':
		f.year, count = c.digits(4)
		f.hasYear = true
		return count == 4
	case 'y':
		f.year, count = c.digits(2)
		f.year = fullYear(f.year)
		f.hasYear = true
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
		f.afternoon, f.hasMeridiem = c.meridiem()
		return f.hasMeridiem
	case 'b', 'B', 'h':
		month, ok := c.monthName()
		f.month = month
		return ok
	case 'a', 'A':
		return len(c.word()) >= 3
	case 's':
		var seconds int
		seconds, count = c.digits(10)
		t := time.Unix(int64(seconds), 0).UTC()
		f.year = t.Year()
		f.month = int(t.Month())
		f.day = t.Day()
		f.hour, f.minute, f.second = t.Clock()
		f.hasYear = true
		f.hasClock = true
		f.hasOffset = true
	case '%':
		return c.take('%')
	}
	return count > 0
}
