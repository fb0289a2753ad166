package timestamp

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Format is a checked strftime pattern, or Excel. The empty one matches nothing.
type Format string

const formatCodes = "YymdejHkIMSfpbBhaAzZs%"

// shorthands rewrites the codes that stand for others.
var shorthands = strings.NewReplacer(
	"%%", "%%", // Keeps %%F from being read as %F.
	"%F", "%Y-%m-%d",
	"%T", "%H:%M:%S",
	"%R", "%H:%M",
	"%D", "%m/%d/%y",
	"%-", "%",
	"%:z", "%z",
)

// ParseFormat checks the codes of a strftime pattern.
func ParseFormat(pattern string) (Format, error) {
	if strings.EqualFold(pattern, string(Excel)) {
		return Excel, nil
	}
	format := Format(shorthands.Replace(pattern))
	if !strings.Contains(string(format), "%") {
		return "", fmt.Errorf("has no %% code; give excel, or a pattern such as %s", "'%d/%m/%Y %H:%M:%S'")
	}
	codes := format.codes()
	for i, code := range codes {
		if !strings.ContainsRune(formatCodes, code) {
			return "", fmt.Errorf("has an unknown code; after %% may come one of %s", formatCodes+"FTRD, or .f")
		}
		if strings.ContainsAny(codes[:i], synonymsOf(code)) {
			return "", fmt.Errorf("gives what %%%c stands for twice, and a row has only one time", code)
		}
	}
	return format, nil
}

// synonymsOf returns the codes that set the same field as code.
func synonymsOf(code rune) string {
	for _, codes := range []string{"Yy", "mbBh", "de", "HkI"} {
		if strings.ContainsRune(codes, code) {
			return codes
		}
	}
	return string(code)
}

// codes returns what follows each % sign, except for %%. A % at the very end gives a space, which is no code.
func (format Format) codes() string {
	var codes []byte
	pattern := strings.ReplaceAll(string(format), "%%", " ")
	pieces := strings.Split(strings.ReplaceAll(pattern, "%.f", "%f"), "%")
	for _, piece := range pieces[1:] {
		codes = append(codes, (piece + " ")[0])
	}
	return string(codes)
}

// Cycle returns the period after which the format's readings come round again.
func (format Format) Cycle() Cycle {
	switch codes := format.codes(); {
	case format == "" || format == Excel || strings.ContainsAny(codes, "Yys"):
		return NoCycle
	case strings.ContainsAny(codes, "mbBhj"):
		return Yearly
	case strings.ContainsAny(codes, "de"):
		return Monthly
	case strings.ContainsAny(codes, "HkI"):
		return Daily
	}
	return Hourly
}

// Covers reports whether the format has enough pieces for a time that is joined from that many cells, with spaces between
// them.
func (format Format) Covers(cells int) bool {
	if format == Excel {
		return cells <= 2
	}
	return strings.Count(string(format), " ") >= cells-1
}

// Matches reports whether text has the format's form.
func (format Format) Matches(text []byte) bool {
	if format == "" {
		return false
	}
	_, err := format.parse(text)
	return !errors.Is(err, ErrSyntax)
}

// formatFields are the fields, and the values of the codes that take effect only once the whole text is read.
type formatFields struct {
	fields
	hasYear, isEpoch       bool
	dayOfYear              int
	hasMeridiem, afternoon bool
}

func (format Format) parse(text []byte) (Reading, error) {
	if format == Excel {
		return parseSerial(text)
	}
	f := formatFields{fields: fields{year: placeholderYear, month: 1, day: 1}}
	c := cursor{text: text}
	for i := 0; i < len(format); i++ {
		switch format[i] {
		case '%':
			i++
			code := format[i]
			if size := c.shortPackedClock(format, i, &f.fields); size > 0 {
				i += size
				continue
			}
			switch code {
			case 'k':
				c.take(' ')
				fallthrough
			case 'H', 'I':
				f.layout = format.clockLayoutAt(i, &c)
			case '.':
				i++ // The f of %.f.
			}
			if err := c.code(code, &f); err != nil && !errors.Is(err, ErrZoneName) {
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
	// JavaScript spells the zone out after its offset, in words that change with the season.
	endsInRemark := f.hasOffset && bytes.HasPrefix(text[c.at:], []byte(" (")) && bytes.HasSuffix(text, []byte(")"))
	if !c.done() && !endsInRemark {
		return Reading{}, ErrSyntax
	}
	if f.isEpoch {
		f.offset = 0 // The count is the same in every zone.
	}
	f.layout.fixedHour = f.layout.fixedHour || f.hasMeridiem
	if f.hasMeridiem && !f.to24Hours(f.afternoon) {
		return Reading{}, ErrSyntax
	}
	if f.dayOfYear > 0 {
		f.setDayOfYear(f.dayOfYear)
	}
	r, err := f.reading()
	r.IsPartial = !f.hasYear
	r.hasDayOfYear = f.dayOfYear > 0
	return r, err
}

// shortPackedClock reads digits for %H%M or %H%M%S that have lost their leading zeros, such as 930 for 09:30. format[i] is the
// code that is to be read next. The result is how many more bytes of the format were used, or zero if nothing was read.
func (c *cursor) shortPackedClock(format Format, i int, f *fields) int {
	startsWord := format[i] == 'H' && (i == 1 || format[i-2] == ' ')
	if !startsWord {
		return 0
	}
	codes, _, _ := strings.Cut(string(format[i+1:]), " ")
	if codes != "%M" && codes != "%M%S" {
		return 0
	}
	ahead := *c
	width := len("%H") + len(codes)
	value, count := ahead.digits(width)
	if count == 0 || count == width {
		return 0
	}
	*c = ahead
	if codes == "%M%S" {
		f.second = value % 100
		value /= 100
	}
	f.hour = value / 100
	f.minute = value % 100
	f.hasClock = true
	return len(codes)
}

// clockCodes are what follows the hour's code in a format whose clock can have a template.
type clockCodes struct{ minutes, seconds string }

var (
	clockWithColons = clockCodes{minutes: ":%M", seconds: ":%S"}
	clockWithPoints = clockCodes{minutes: ".%M", seconds: ".%S"}
)

// clockLayoutAt describes the time of day whose hour has its code at format[i], and its digits at the cursor. The layout is
// regular only if colons or points separate the parts, and no code elsewhere in the format sets a part of the clock.
func (format Format) clockLayoutAt(i int, c *cursor) clockLayout {
	spelled := clockWithColons
	if strings.HasPrefix(string(format[i+1:]), ".") {
		spelled = clockWithPoints
	}
	layout := clockLayout{start: c.at, parts: 2}
	rest, hasMinutes := strings.CutPrefix(string(format[i+1:]), spelled.minutes)
	rest, hasSeconds := strings.CutPrefix(rest, spelled.seconds)
	if hasSeconds {
		layout.parts = 3
	}
	text := c.text[c.at:]
	shape := "00:00:00"[:3*layout.parts-1]
	if c.at > 0 && len(text) > 1 && text[1] == spelled.minutes[0] {
		shape = shape[1:]
		layout.start--
		layout.fixedHour = true
	}
	if !hasMinutes || len(text) < len(shape) {
		return clockLayout{}
	}
	for at, b := range text[:len(shape)] {
		if isDigit(b) != isDigit(shape[at]) {
			return clockLayout{}
		}
	}
	if hasSeconds && (strings.HasPrefix(rest, ".%f") || strings.HasPrefix(rest, "%.f")) {
		fraction := cursor{text: text[len(shape):]}
		if fraction.take('.') {
			_, layout.fractionDigits = fraction.digits(9)
		}
		rest = rest[len("%.f"):]
	}
	before := string(format[:i-1])
	layout.regular = isFreeOfClockCodes(before) && isFreeOfClockCodes(rest)
	return layout
}

// isFreeOfClockCodes reports whether a piece of a format has no code for a part of the clock. It errs on the safe side: it
// also refuses the letter of such a code as a literal, and literal digits.
func isFreeOfClockCodes(part string) bool { return !strings.ContainsAny(part, "HkIMSfs0123456789") }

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
		return c.zoneNameAndOffset(&f.fields, true)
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
	case 'H', 'k', 'I':
		f.hour, count = c.digits(2)
		f.hasClock = true
	case 'M':
		f.minute, count = c.digits(2)
	case 'S':
		f.second, count = c.digits(2)
	case 'f':
		count = c.fraction(&f.fields)
	case '.':
		if c.peek() == '.' && c.digitFollowsNextByte() {
			c.at++
			c.fraction(&f.fields)
		}
		return true
	case 'p':
		f.afternoon, f.hasMeridiem = c.looseMeridiem()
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
		f.isEpoch = true
	case '%':
		return c.take('%')
	}
	return count > 0
}
