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
	Days   bool // Span was written in whole days or weeks, so it follows a zone's days of 23 or 25 hours
	Weeks  bool // Span was written in whole weeks, so windows start on Mondays
}

var (
	durationPart = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([^\d.]*)`)
	fixedUnits   = map[string]time.Duration{
		"ns": 1, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": week,
		"sec": time.Second, "min": time.Minute, "hr": time.Hour,
	}
	monthUnits = map[string]int64{"mo": 1, "y": 12}
)

var errNoDuration = errors.New("is no duration; write one as 90s, 1.5h or 1h30m")

// ParseDuration reads a positive duration such as 90s, 1.5h or 1h30m. Its errors complete a sentence about the text.
func ParseDuration(text string) (Duration, error) {
	if text == "" {
		return Duration{}, errNoDuration
	}
	var sum durationSum
	for text != "" {
		part := durationPart.FindStringSubmatch(text)
		if part == nil {
			return Duration{}, errNoDuration
		}
		if err := sum.add(part[1], strings.TrimSpace(part[2])); err != nil {
			return Duration{}, err
		}
		text = text[len(part[0]):]
	}
	return sum.duration()
}

// durationSum adds up the parts of a duration. It uses fractions, so that 0.1h is exact.
type durationSum struct {
	nanos, months         big.Rat
	belowDays, belowWeeks bool // some part has a unit shorter than a day, or than a week
}

func (s *durationSum) add(digits, unit string) error {
	amount, _ := new(big.Rat).SetString(digits)
	switch size := fixedUnits[unit]; {
	case size != 0:
		s.nanos.Add(&s.nanos, amount.Mul(amount, big.NewRat(int64(size), 1)))
		s.belowDays = s.belowDays || size < day
		s.belowWeeks = s.belowWeeks || size < week
	case monthUnits[unit] != 0:
		s.months.Add(&s.months, amount.Mul(amount, big.NewRat(monthUnits[unit], 1)))
	case unit == "M":
		return errors.New("could mean two things: write " + digits + "m for minutes or " + digits + "mo for months")
	default:
		return errors.New("needs one of the units ns, us, ms, s, m, h, d, w, mo and y")
	}
	return nil
}

func (s *durationSum) duration() (Duration, error) {
	switch {
	case s.nanos.Sign() == 0 && s.months.Sign() == 0:
		return Duration{}, errors.New("must be more than zero")
	case s.nanos.Sign() != 0 && s.months.Sign() != 0:
		return Duration{}, errors.New("mixes months with shorter units")
	case !s.nanos.IsInt() || !s.months.IsInt():
		return Duration{}, errors.New("is not a whole number of nanoseconds or months")
	case !s.nanos.Num().IsInt64() || s.months.Cmp(big.NewRat(12*292, 1)) > 0:
		return Duration{}, errors.New("is longer than 292 years")
	case s.months.Sign() != 0:
		return Duration{Months: s.months.Num().Int64()}, nil
	}
	span := time.Duration(s.nanos.Num().Int64())
	return Duration{
		Span:  span,
		Days:  !s.belowDays && span%day == 0,
		Weeks: !s.belowWeeks && span%week == 0,
	}, nil
}

// SpellDuration writes a positive span as ParseDuration reads it.
func SpellDuration(span time.Duration) string {
	var text []byte
	for _, unit := range []string{"d", "h", "m"} {
		if size := fixedUnits[unit]; span >= size {
			text = strconv.AppendInt(text, int64(span/size), 10)
			text = append(text, unit...)
			span %= size
		}
	}
	if span > 0 {
		text = append(text, strings.Replace(span.String(), "µ", "u", 1)...)
	}
	return string(text)
}

// Roughly returns the length of d, taking a month as 30 days.
func (d Duration) Roughly() time.Duration { return d.Span + time.Duration(d.Months)*30*day }
