package windowing

import (
	"math"
	"slices"
	"time"

	"tsthin/internal/timestamp"
)

// calendarGrid has windows that follow a time zone's clock, or that last whole months. So their lengths vary.
//
// It deals in instants and in readings. A reading is what the zone's clock shows, held as the UTC time that reads the same.
// A slide of days or months counts dates from the origin. A shorter slide starts a window whenever the clock shows
// a multiple of the slide, even for the second time, and whenever the clock jumps over such a multiple.
type calendarGrid struct {
	axis        timestamp.Axis
	zone        *timestamp.Zone
	size, slide timestamp.Duration
	origin      time.Time // a reading
}

type windowStart struct {
	instant time.Time
	reading time.Time // the multiple of the slide that the clock shows there, or jumps over
	index   int64     // how many slides it lies after the origin; set only for slides of days and months
}

// maxUnixSeconds is about the greatest distance from 1970, in either direction, that still fits int64 as nanoseconds.
const maxUnixSeconds = 9_215_000_000

func (g calendarGrid) Traits() Traits { return Traits{Timed: true, Overlaps: g.size != g.slide} }

// ticks converts an instant, and reports whether it fits the axis.
func (g calendarGrid) ticks(t time.Time) (int64, bool) {
	perSecond := g.axis.TicksPerSecond()
	limit := math.MaxInt64/perSecond - 1
	fits := t.Unix() >= -limit && t.Unix() <= limit
	return t.Unix()*perSecond + int64(t.Nanosecond())/(1e9/perSecond), fits
}

// Open starts with the latest window that holds x, and walks back until a window has ended before x or starts before from.
func (g calendarGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	if seconds := x / g.axis.TicksPerSecond(); max(seconds, -seconds) > maxUnixSeconds {
		return dst, 0, errOverflow
	}
	t := g.axis.Time(x).UTC()
	nextStart := g.startAfter(t)
	firstNew := len(dst)
	start := g.startAtOrBefore(t)
	following := nextStart
	for {
		end := g.end(start, following)
		startTick, startFits := g.ticks(start.instant)
		endTick, endFits := g.ticks(end)
		if !end.After(t) || startFits && startTick < from {
			break
		}
		if !startFits || !endFits {
			return dst, 0, errOverflow
		}
		dst = append(dst, Bounds{First: startTick, Last: endTick - 1, Label: startTick})
		if g.size == g.slide {
			break
		}
		following = start.instant
		start = g.startAtOrBefore(start.instant.Add(-time.Nanosecond))
	}
	slices.Reverse(dst[firstNew:])
	if nextTick, fits := g.ticks(nextStart); fits {
		return dst, nextTick - 1, nil
	}
	return dst, math.MaxInt64, nil
}

// countsDates reports whether d counts dates on the calendar, and not elapsed time.
func countsDates(d timestamp.Duration) bool { return d.Days || d.Months != 0 }

// end returns the first instant after a window, given the start of the next one.
func (g calendarGrid) end(start windowStart, nextStart time.Time) time.Time {
	switch {
	case g.size == g.slide:
		return nextStart
	case g.size.Months != 0 && g.slide.Months != 0:
		// This counts from the origin, since a short month may have moved the start to an earlier day.
		months := timestamp.Duration{Months: start.index*g.slide.Months + g.size.Months}
		return g.instant(advance(g.origin, months, 1))
	case countsDates(g.size):
		return g.instant(advance(g.highestReading(start), g.size, 1))
	case g.size.Span == g.slide.Span: // such as 24h and 1d
		return nextStart
	}
	end := start.instant.Add(g.size.Span)
	// Starts lie farther apart when the clock is set back. That must not open a gap between windows that otherwise overlap.
	if overlaps := g.slide.Months == 0 && g.size.Span > g.slide.Span; overlaps && end.Before(nextStart) {
		return nextStart
	}
	return end
}

// highestReading returns the highest reading of any start up to this one. That is its own, unless the clock is repeating
// an hour. Counting days from there keeps a later window from ending before an earlier one.
func (g calendarGrid) highestReading(start windowStart) time.Time {
	if isRepeat := !countsDates(g.slide) && g.instant(start.reading).Before(start.instant); !isRepeat {
		return start.reading
	}
	period := g.zone.PeriodAt(start.instant.Unix())
	return g.startAtOrBefore(time.Unix(period.Start, -1)).reading
}

// advance moves a reading by stepCount steps of whole days or months. The 31st becomes the last day of a shorter month.
func advance(reading time.Time, step timestamp.Duration, stepCount int64) time.Time {
	if step.Months == 0 {
		return reading.AddDate(0, 0, int(stepCount*int64(step.Span/(24*time.Hour))))
	}
	firstOfMonth := reading.AddDate(0, int(stepCount*step.Months), 1-reading.Day())
	lastDay := timestamp.DaysIn(firstOfMonth.Year(), int(firstOfMonth.Month()))
	return firstOfMonth.AddDate(0, 0, min(reading.Day(), lastDay)-1)
}

// instant returns the first instant at which the clock shows a reading.
// If the clock jumps over the reading, it returns the instant of the jump.
func (g calendarGrid) instant(reading time.Time) time.Time {
	first, _, occurs := g.zone.Instants(reading.Unix())
	if !occurs {
		return time.Unix(first, 0)
	}
	return time.Unix(first, int64(reading.Nanosecond()))
}

// dateIndex returns the number of the last window that starts at or before t, for slides of days and months.
func (g calendarGrid) dateIndex(t time.Time) int64 {
	// The estimate ignores the zone's offset and the day of the month. The loops correct it.
	var index int64
	if g.slide.Months != 0 {
		months := (t.Year()-g.origin.Year())*12 + int(t.Month()-g.origin.Month())
		index = timestamp.FloorDiv(int64(months), g.slide.Months)
	} else {
		index = timestamp.FloorDiv(t.Unix()-g.origin.Unix(), int64(g.slide.Span/time.Second))
	}
	for g.dateStart(index).instant.After(t) {
		index--
	}
	for !g.dateStart(index + 1).instant.After(t) {
		index++
	}
	return index
}

// dateStart returns the start of the window that lies index slides after the origin.
func (g calendarGrid) dateStart(index int64) windowStart {
	reading := advance(g.origin, g.slide, index)
	return windowStart{instant: g.instant(reading).UTC(), reading: reading, index: index}
}

// sinceStart returns how long before t the clock last showed a multiple of the slide, if its offset from UTC never changed.
func (g calendarGrid) sinceStart(t time.Time, offset int64) time.Duration {
	reading := t.Add(time.Duration(offset) * time.Second)
	return time.Duration(sinceMultiple(reading.UnixNano(), g.origin.UnixNano(), int64(g.slide.Span)))
}

// skipsStart reports whether the clock jumps over a window's start as it enters a period.
// A period is a span of time in which the zone's offset is constant, such as one summer.
func (g calendarGrid) skipsStart(period timestamp.Period) bool {
	previous := g.zone.PeriodAt(period.Start - 1)
	jump := time.Duration(period.Offset-previous.Offset) * time.Second
	return g.sinceStart(time.Unix(period.Start, 0), period.Offset) <= jump
}

// startAtOrBefore returns the latest start up to t. It goes back through the zone's periods until one holds a start.
func (g calendarGrid) startAtOrBefore(t time.Time) windowStart {
	if countsDates(g.slide) {
		return g.dateStart(g.dateIndex(t.UTC()))
	}
	for {
		period := g.zone.PeriodAt(t.Unix())
		instant := t.Add(-g.sinceStart(t, period.Offset))
		reading := instant.UTC().Add(time.Duration(period.Offset) * time.Second)
		if instant.Unix() >= period.Start {
			return windowStart{instant: instant, reading: reading}
		}
		if g.skipsStart(period) {
			return windowStart{instant: time.Unix(period.Start, 0), reading: reading}
		}
		t = time.Unix(period.Start, -1)
	}
}

// startAfter returns the earliest start after t. It goes on through the zone's periods until one holds a start.
func (g calendarGrid) startAfter(t time.Time) time.Time {
	if countsDates(g.slide) {
		return g.dateStart(g.dateIndex(t) + 1).instant
	}
	period := g.zone.PeriodAt(t.Unix())
	for {
		if instant := t.Add(g.slide.Span - g.sinceStart(t, period.Offset)); instant.Unix() < period.End {
			return instant
		}
		t = time.Unix(period.End, 0)
		period = g.zone.PeriodAt(period.End)
		if g.sinceStart(t, period.Offset) == 0 || g.skipsStart(period) {
			return t
		}
	}
}
