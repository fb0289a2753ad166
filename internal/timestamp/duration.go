package timestamp

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a number of months, or else a fixed span.
type Duration struct {
	Months int64
	Span   time.Duration
	Days   bool // Span was written in whole days or weeks, so a zone may stretch it
	Weeks  bool
}

const day = 24 * time.Hour

var (
	durationPart = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([^\d.]*)`)
	fixedUnits   = map[string]time.Duration{
		"ns": 1, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day,
	}
	monthUnits = map[string]int64{"mo": 1, "y": 12}
)

// ParseDuration reads a positive duration such as 90s, 1.5h or 1h30m. Its errors complete a sentence about the text.
func ParseDuration(text string) (Duration, error) {
	var span, months big.Rat
	d := Duration{Days: true, Weeks: true}
	for rest := text; rest != "" || text == ""; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return d, errors.New("is no duration; write one as 90s, 1.5h or 1h30m")
		}
		amount, _ := new(big.Rat).SetString(part[1])
		switch unit := strings.TrimSpace(part[2]); {
		case fixedUnits[unit] != 0:
			span.Add(&span, amount.Mul(amount, big.NewRat(int64(fixedUnits[unit]), 1)))
			d.Days, d.Weeks = d.Days && fixedUnits[unit] >= day, d.Weeks && unit == "w"
		case monthUnits[unit] != 0:
			months.Add(&months, amount.Mul(amount, big.NewRat(monthUnits[unit], 1)))
		case unit == "M":
			return d, errors.New("could mean two things: write " + part[1] + "m for minutes or " + part[1] + "mo for months")
		default:
			return d, errors.New("needs one of the units ns, us, ms, s, m, h, d, w, mo and y")
		}
		rest = rest[len(part[0]):]
	}
	switch {
	case span.Sign() == 0 && months.Sign() == 0:
		return d, errors.New("must be more than zero")
	case span.Sign() != 0 && months.Sign() != 0:
		return d, errors.New("mixes months with shorter units")
	case !span.IsInt() || !months.IsInt():
		return d, errors.New("is not a whole number of nanoseconds or months")
	case !span.Num().IsInt64() || months.Cmp(big.NewRat(12*292, 1)) > 0:
		return d, errors.New("is longer than 292 years")
	case months.Sign() != 0:
		return Duration{Months: months.Num().Int64()}, nil
	}
	d.Span = time.Duration(span.Num().Int64())
	d.Days, d.Weeks = d.Days && d.Span%day == 0, d.Weeks && d.Span%(7*day) == 0
	return d, nil
}

// SpellDuration writes a positive span as ParseDuration reads it.
func SpellDuration(span time.Duration) string {
	var text []byte
	for _, unit := range []string{"d", "h", "m"} {
		if size := fixedUnits[unit]; span >= size {
			text, span = append(strconv.AppendInt(text, int64(span/size), 10), unit...), span%size
		}
	}
	if span > 0 {
		text = append(text, strings.Replace(span.String(), "µ", "u", 1)...)
	}
	return string(text)
}

// Roughly returns the length of d, taking a month as 30 days.
func (d Duration) Roughly() time.Duration { return d.Span + time.Duration(d.Months)*30*day }
