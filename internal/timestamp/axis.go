package timestamp

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"

	"tsthin/internal/number"
)

// Axis gives meaning to the int64 ticks in which a table's times are held.
type Axis struct {
	Numeric bool          // the column holds numbers; otherwise ticks are nanoseconds since 1970
	Scale   int           // a tick is 10^-Scale of the column's unit
	Unit    time.Duration // what 1 in the column stands for; zero if unknown
	Zone    *Zone         // of windows, bounds and computed times; nil means UTC
	Offsets bool          // the input's date-times are instants, not bare clock readings
}

// MaxScale is the most decimal places that numeric time keeps.
const MaxScale = 18

// ErrNoUnit is returned when a duration or date meets numbers of unknown unit.
var ErrNoUnit = errors.New("needs the unit of the time column's numbers: give --time-unit s, ms, us or ns")

// Units names the units of numeric time.
var Units = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}

// EpochUnit returns the unit in which count, as a time since 1970, lies between 1990 and 2100. It returns zero if there is
// none.
func EpochUnit(count float64) time.Duration {
	const from, to = 631152000, 4102444800 // the starts of those years, in seconds
	for unit := time.Second; unit > 0; unit /= 1000 {
		if perSecond := float64(time.Second / unit); count >= from*perSecond && count < to*perSecond {
			return unit
		}
	}
	return 0
}

// PlacesOfNanosecond returns how many decimal places of unit make a nanosecond: 9 for a second, 6 for a millisecond.
func PlacesOfNanosecond(unit time.Duration) int {
	places := 0
	for ; unit > 1; unit /= 10 {
		places++
	}
	return places
}

// TicksPerSecond returns how many ticks make a second. The unit must be known.
func (a Axis) TicksPerSecond() int64 { return int64(time.Second/a.Unit) * number.Pow10(a.Scale) }

// Ticks converts a span to ticks, rounding down.
func (a Axis) Ticks(span time.Duration) (int64, error) {
	if a.Unit == 0 {
		return 0, ErrNoUnit
	}
	ticks := big.NewInt(int64(span))
	ticks.Mul(ticks, big.NewInt(number.Pow10(a.Scale)))
	ticks.Div(ticks, big.NewInt(int64(a.Unit)))
	if !ticks.IsInt64() {
		return 0, fmt.Errorf("is too large for this time column, whose fine steps allow at most %s", a.longestSpan())
	}
	return ticks.Int64(), nil
}

// ParseLength converts a length of time from the command line to ticks.
// It takes a duration or, for numeric time, a positive number.
func (a Axis) ParseLength(text string) (int64, error) {
	if ticks, _, err := number.Fixed([]byte(text), a.Scale); a.Numeric && !errors.Is(err, number.ErrSyntax) {
		if n, _ := number.Parse([]byte(text)); n.Float <= 0 {
			return 0, errors.New("must be more than zero")
		}
		return ticks, err
	}
	d, err := ParseDuration(text)
	if err != nil {
		return 0, err
	}
	if d.Months != 0 {
		return 0, errors.New("has no fixed length; write it in days")
	}
	return a.Ticks(d.Span)
}

// ParseTime converts a time from the command line to ticks. It takes ISO 8601 or, for numeric time, a number.
func (a Axis) ParseTime(text string) (int64, error) {
	if ticks, _, err := number.Fixed([]byte(text), a.Scale); a.Numeric && !errors.Is(err, number.ErrSyntax) {
		return ticks, err
	}
	r, err := Spelling{Packed: true}.Parse([]byte(text))
	if errors.Is(err, ErrSyntax) || errors.Is(err, ErrOrder) {
		err = errors.New("is not an ISO 8601 time such as 2026-01-31 or 2026-01-31T09:00:00Z")
	}
	if err != nil {
		return 0, err
	}
	instant := r.Clock - r.Offset
	if !r.HasOffset && a.Zone != nil {
		first, _, _ := a.Zone.Instants(FloorDiv(r.Clock, int64(time.Second)))
		instant = first*int64(time.Second) + FloorMod(r.Clock, int64(time.Second))
	}
	return a.Ticks(time.Duration(instant))
}

// PlacesFor returns the scale at which ticks hold a flag's number, duration or date-time exactly.
func (a Axis) PlacesFor(text string) int {
	if _, isNumber := number.Parse([]byte(text)); isNumber {
		return min(number.Places([]byte(text)), MaxScale)
	}
	var nanos int64
	if d, err := ParseDuration(text); err == nil {
		nanos = int64(d.Span)
	} else if r, err := (Spelling{}).Parse([]byte(text)); err == nil {
		nanos = r.Clock
	}
	places := 0
	for unit := int64(a.Unit); unit > 1 && nanos%unit != 0; unit /= 10 {
		places++
	}
	return places
}

// Time returns the moment of a tick, in the axis' zone. It needs a known unit.
func (a Axis) Time(ticks int64) time.Time {
	perSecond := a.TicksPerSecond()
	nanos := FloorMod(ticks, perSecond)
	if perSecond <= 1e9 {
		nanos *= 1e9 / perSecond
	} else {
		nanos /= perSecond / 1e9
	}
	t := time.Unix(FloorDiv(ticks, perSecond), nanos)
	if a.Zone == nil {
		return t.UTC()
	}
	return t.In(a.Zone.location)
}

// Append writes a time as a number in the column's unit, or as RFC 3339.
func (a Axis) Append(dst []byte, ticks int64) []byte {
	if a.Numeric {
		return number.AppendFixed(dst, ticks, a.Scale)
	}
	t := time.Unix(0, ticks)
	if a.Zone != nil {
		// RFC 3339 cannot spell the offsets with seconds that zones had before standard time.
		local := t.In(a.Zone.location)
		if _, offset := local.Zone(); offset%60 == 0 {
			return local.AppendFormat(dst, time.RFC3339Nano)
		}
	}
	dst = AppendClock(dst, t)
	if a.Zone == nil && !a.Offsets {
		return dst
	}
	return append(dst, 'Z')
}

// Format is Append for messages.
func (a Axis) Format(ticks int64) string { return string(a.Append(nil, ticks)) }

// longestSpan is the longest duration that Ticks takes, in whole units of the time column.
func (a Axis) longestSpan() time.Duration {
	return time.Duration(math.MaxInt64/number.Pow10(a.Scale)) * a.Unit
}
