package windowing

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// Spec is the window flags, as far as they can be checked before the time column is known.
type Spec struct {
	flag, sizeText, slideText, origin string
	size, slide                       extent
}

type extent struct {
	rows int64 // zero for a duration
	timestamp.Duration
}

// mostOverlap is how many windows may hold one row.
const mostOverlap = 10_000

// FlagError is the usage error for a flag's value. err completes a sentence about it.
func FlagError(flag, value string, err error) error {
	return fmt.Errorf("%w %w", fault.Usage(flag+" "+fault.Quote(value)), err)
}

func parseExtent(flag, text string) (e extent, err error) {
	if _, isNumber := number.Parse([]byte(text)); !isNumber {
		e.Duration, err = timestamp.ParseDuration(text)
	} else if e.rows, err = strconv.ParseInt(text, 10, 64); err != nil || e.rows <= 0 {
		err = errors.New("must be a positive whole number of rows, or a duration such as 90s")
	}
	if err != nil {
		return e, FlagError(flag, text, err)
	}
	return e, nil
}

// ParseSpec checks --size, --slide and --origin. The last two may be empty.
func ParseSpec(size, slide, origin string) (s Spec, err error) {
	s = Spec{flag: "--size", sizeText: size, slideText: cmp.Or(slide, size), origin: origin}
	if s.size, err = parseExtent("--size", size); err != nil {
		return s, err
	}
	if s.slide, err = parseExtent("--slide", s.slideText); err != nil {
		return s, err
	}
	length, step := s.size.rows+int64(s.size.Roughly()), s.slide.rows+int64(s.slide.Roughly())
	switch {
	case (s.size.rows == 0) != (s.slide.rows == 0):
		return s, fault.Usage("--size and --slide must both be durations or both be numbers of rows")
	case s.size.rows > 0 && origin != "":
		return s, fault.Usage("--origin goes with a duration, but --size is a number of rows")
	case (length-1)/step >= mostOverlap:
		return s, fault.Usage("--size may be at most 10,000 times --slide")
	case s.size.Months != 0 && !followsDates(s.slide.Duration):
		return s, fault.Usage("with --size in months, --slide must be in days, weeks or months")
	}
	return s, nil
}

// ParsePeriod checks a flag that takes a duration and cuts time into windows of that size.
func ParsePeriod(flag, text string) (Spec, error) {
	d, err := timestamp.ParseDuration(text)
	if err != nil {
		return Spec{}, FlagError(flag, text, err)
	}
	return Spec{flag: flag, sizeText: text, slideText: text, size: extent{Duration: d}, slide: extent{Duration: d}}, nil
}

// CountsRows tells count windows from time windows.
func (s Spec) CountsRows() bool { return s.size.rows > 0 }

// Slides reports whether the windows overlap or leave gaps.
func (s Spec) Slides() bool { return s.size != s.slide }

// Size returns the duration of time windows.
func (s Spec) Size() timestamp.Duration { return s.size.Duration }

// Weeks count from the Monday before the epoch, as they do in DuckDB and Polars.
const firstMonday = -3 * 24 * time.Hour

// Grid lays the shape over a time axis.
func (s Spec) Grid(axis timestamp.Axis) (Grid, error) {
	if s.CountsRows() {
		return fixedGrid{size: s.size.rows, slide: s.slide.rows, countsRows: true}, nil
	}
	var g fixedGrid
	var err error
	if g.size, err = exactTicks(axis, s.flag, s.sizeText, s.size.Span); err != nil {
		return nil, err
	}
	if g.slide, err = exactTicks(axis, "--slide", s.slideText, s.slide.Span); err != nil {
		return nil, err
	}
	origin := time.Unix(0, 0).UTC()
	if s.size.Weeks || s.slide.Weeks {
		origin = origin.Add(firstMonday)
		g.origin, _ = axis.Ticks(firstMonday) // It fits, as a week does.
	}
	if s.origin != "" {
		if g.origin, err = axis.Point(s.origin); err != nil {
			return nil, FlagError("--origin", s.origin, err)
		}
		_, offset := axis.Time(g.origin).Zone()
		origin = axis.Time(g.origin).UTC().Add(time.Duration(offset) * time.Second)
	}
	if axis.Zone == nil && s.size.Months == 0 && s.slide.Months == 0 {
		return g, nil
	}
	if axis.TicksPerSecond() > 1e9 {
		return nil, fault.Usage("--tz and months need times no finer than nanoseconds")
	}
	return calendarGrid{axis, cmp.Or(axis.Zone, timestamp.UTC), s.size.Duration, s.slide.Duration, origin}, nil
}

func exactTicks(axis timestamp.Axis, flag, text string, span time.Duration) (int64, error) {
	ticks, err := axis.Ticks(span)
	if err == nil && axis.Numeric && axis.PlacesFor(text) > axis.Scale {
		err = errors.New("is finer than this time column can be held in 64 bits")
	}
	if err != nil {
		return 0, FlagError(flag, text, err)
	}
	return ticks, nil
}
