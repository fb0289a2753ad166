package windowing

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// Spec holds the window flags, checked as far as is possible before the time column is known.
type Spec struct {
	sizeFlag                        string // the flag that gave the size, for messages
	sizeText, slideText, originText string
	size, slide                     extent
	holdsEnd                        bool
}

// extent is a size or a slide: a number of rows, or a duration.
type extent struct {
	rows int64 // zero for a duration
	timestamp.Duration
}

// maxOverlap is how many windows may hold one row.
const maxOverlap = 10_000

func parseExtent(flag, text string) (extent, error) {
	if _, isNumber := number.Parse([]byte(text)); !isNumber {
		return parseDurationExtent(flag, text)
	}
	rows, err := strconv.ParseInt(text, 10, 64)
	if err != nil || rows <= 0 {
		return extent{}, fault.InFlag(flag, text, errors.New("must be a positive whole number of rows, or a duration such as 90s"))
	}
	return extent{rows: rows}, nil
}

func parseDurationExtent(flag, text string) (extent, error) {
	duration, err := timestamp.ParseDuration(text)
	if err != nil {
		return extent{}, fault.InFlag(flag, text, err)
	}
	return extent{Duration: duration}, nil
}

// length returns the number of rows, or the rough number of nanoseconds.
func (e extent) length() int64 { return e.rows + int64(e.Roughly()) }

// ParseSpec checks --size, --slide and --origin. The last two may be empty.
func ParseSpec(size, slide, origin string) (Spec, error) {
	s := Spec{sizeFlag: "--size", sizeText: size, slideText: cmp.Or(slide, size), originText: origin}
	var err error
	s.size, err = parseExtent("--size", s.sizeText)
	if err != nil {
		return s, err
	}
	s.slide, err = parseExtent("--slide", s.slideText)
	if err != nil {
		return s, err
	}
	switch {
	case (s.size.rows == 0) != (s.slide.rows == 0):
		return s, fault.Usage("--size and --slide must both be durations or both be numbers of rows")
	case s.size.rows > 0 && origin != "":
		return s, fault.Usage("--origin goes with a duration, but --size is a number of rows")
	case (s.size.length()-1)/s.slide.length() >= maxOverlap:
		return s, fault.Usage("--size may be at most 10,000 times --slide")
	case s.size.Months != 0 && !countsDates(s.slide.Duration):
		return s, fault.Usage("with --size in months, --slide must be in days, weeks or months")
	}
	return s, nil
}

// ParsePeriod checks a flag that takes a duration and cuts time into windows of that size.
func ParsePeriod(flag, text string) (Spec, error) {
	size, err := parseDurationExtent(flag, text)
	if err != nil {
		return Spec{}, err
	}
	return Spec{sizeFlag: flag, sizeText: text, slideText: text, size: size, slide: size}, nil
}

// Closed returns the same time windows, except that each includes the given edge and excludes the other.
func (s Spec) Closed(edge Edge) Spec {
	s.holdsEnd = edge == Right
	return s
}

// CountsRows reports whether the size is a number of rows, and not a duration.
func (s Spec) CountsRows() bool { return s.size.rows > 0 }

// Slides reports whether the windows overlap or leave gaps.
func (s Spec) Slides() bool { return s.size != s.slide }

// Size returns the duration of time windows.
func (s Spec) Size() timestamp.Duration { return s.size.Duration }

// firstMonday is the Monday before the epoch. Weeks count from there, as they do in DuckDB and Polars.
const firstMonday = -3 * 24 * time.Hour

// Grid lays the windows over a time axis.
func (s Spec) Grid(axis timestamp.Axis) (Grid, error) {
	grid, err := s.leftClosedGrid(axis)
	if err != nil || !s.holdsEnd {
		return grid, err
	}
	return rightClosedGrid{leftClosed: grid}, nil
}

func (s Spec) leftClosedGrid(axis timestamp.Axis) (Grid, error) {
	if s.CountsRows() {
		return fixedGrid{size: s.size.rows, slide: s.slide.rows, countsRows: true}, nil
	}
	size, err := exactTicks(axis, s.sizeFlag, s.sizeText, s.size.Span)
	if err != nil {
		return nil, err
	}
	slide, err := exactTicks(axis, "--slide", s.slideText, s.slide.Span)
	if err != nil {
		return nil, err
	}
	originTicks, originReading, err := s.origin(axis)
	if err != nil {
		return nil, err
	}
	if axis.Zone == nil && s.size.Months == 0 && s.slide.Months == 0 {
		return fixedGrid{size: size, slide: slide, origin: originTicks}, nil
	}
	if axis.TicksPerSecond() > 1e9 {
		return nil, fault.Usage("--tz and months need times no finer than nanoseconds")
	}
	return calendarGrid{
		axis:   axis,
		zone:   cmp.Or(axis.Zone, timestamp.UTC),
		size:   s.size.Duration,
		slide:  s.slide.Duration,
		origin: originReading,
	}, nil
}

// origin returns where the windows count from: as ticks for a fixed grid, and as a clock reading for a calendar.
func (s Spec) origin(axis timestamp.Axis) (int64, time.Time, error) {
	epoch := time.Unix(0, 0).UTC()
	switch {
	case s.originText != "":
		ticks, err := axis.ParseTime(s.originText)
		if err != nil {
			return 0, time.Time{}, fault.InFlag("--origin", s.originText, err)
		}
		return ticks, s.originReading(axis, ticks), nil
	case s.slide.Weeks, s.size.Weeks && s.slide.Months == 0:
		ticks, _ := axis.Ticks(firstMonday) // This cannot fail, since a whole week has already been converted.
		return ticks, epoch.Add(firstMonday), nil
	}
	return 0, epoch, nil
}

// originReading returns --origin as a clock reading, given its ticks.
// A local time is taken as it was typed, since one that the clock jumps over has the ticks of the jump.
func (s Spec) originReading(axis timestamp.Axis, ticks int64) time.Time {
	_, isNumber := number.Parse([]byte(s.originText))
	countsUnits := axis.Numeric && isNumber
	typed, err := timestamp.Spelling{Packed: true}.Parse([]byte(s.originText))
	if err == nil && !typed.HasOffset && !countsUnits {
		return time.Unix(0, typed.Clock).UTC()
	}
	local := axis.Time(ticks)
	_, offset := local.Zone()
	return local.UTC().Add(time.Duration(offset) * time.Second)
}

// exactTicks converts a flag's duration, and refuses one that the axis would have to round.
func exactTicks(axis timestamp.Axis, flag, text string, span time.Duration) (int64, error) {
	ticks, err := axis.Ticks(span)
	if err == nil && axis.Numeric && axis.PlacesFor(text) > axis.Scale {
		err = errors.New("is finer than this time column can be held in 64 bits")
	}
	if err != nil {
		return 0, fault.InFlag(flag, text, err)
	}
	return ticks, nil
}
