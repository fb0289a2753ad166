package windowing

import (
	"math"
	"slices"
	"time"

	"tsthin/internal/timestamp"
)

// calendarGrid lays windows by a zone's clock, or by months, so their lengths vary.
//
// It deals in instants and in readings. A reading is what the zone's clock shows, held as the UTC time that reads the same.
// Slides of days and months count dates from the origin. Shorter slides start a window whenever the clock
// shows a multiple of the slide, even for the second time, or jumps over one.
type calendarGrid struct {
	axis        timestamp.Axis
	zone        *timestamp.Zone
	size, slide timestamp.Duration
	origin      time.Time // a reading
}

type windowStart struct {
	at      time.Time
	reading time.Time // set only for slides of days and months
}

// farthestSecond is about the last second from 1970, in either direction, whose nanoseconds fit int64.
const farthestSecond = 9_215_000_000

func (g calendarGrid) Traits() Traits { return Traits{Timed: true, Overlaps: g.size != g.slide} }

// ticks converts an instant, and reports whether it fits the axis.
func (g calendarGrid) ticks(t time.Time) (int64, bool) {
	perSecond := g.axis.TicksPerSecond()
	limit := math.MaxInt64/perSecond - 1
	fits := t.Unix() >= -limit && t.Unix() <= limit
	return t.Unix()*perSecond + int64(t.Nanosecond())/(1e9/perSecond), fits
}

// Open walks back from the latest start until a window has ended before x.
func (g calendarGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	if seconds := x / g.axis.TicksPerSecond(); max(seconds, -seconds) > farthestSecond {
		return dst, 0, errOverflow
	}
	t := g.axis.Time(x).UTC()
	next := g.startAfter(t)
	firstNew := len(dst)
	start := g.startAtOrBefore(t)
	for {
		end := g.end(start, next)
		first, startFits := g.ticks(start.at)
		last, endFits := g.ticks(end)
		if !end.After(t) || startFits && first < from {
			break
		}
		if !startFits || !endFits {
			return dst, 0, errOverflow
		}
		dst = append(dst, Bounds{First: first, Last: last - 1, Label: first})
		if g.size == g.slide {
			break
		}
		start = g.startAtOrBefore(start.at.Add(-time.Nanosecond))
	}
	slices.Reverse(dst[firstNew:])
	if first, fits := g.ticks(next); fits {
		return dst, first - 1, nil
	}
	return dst, math.MaxInt64, nil
}

// followsDates reports whether d counts dates on the calendar, and not elapsed time.
func followsDates(d timestamp.Duration) bool { return d.Days || d.Months != 0 }

// end returns the first instant after a window. Windows that do not slide end where the next one starts.
func (g calendarGrid) end(start windowStart, next time.Time) time.Time {
	switch {
	case g.size == g.slide:
		return next
	case followsDates(g.size) && followsDates(g.slide):
		return g.instant(advance(start.reading, g.size, 1))
	}
	return start.at.Add(g.size.Span)
}

// advance moves a reading by whole days or months. The 31st becomes the last day of a shorter month.
func advance(reading time.Time, by timestamp.Duration, times int64) time.Time {
	if by.Months == 0 {
		return reading.AddDate(0, 0, int(times*int64(by.Span/(24*time.Hour))))
	}
	firstOfMonth := reading.AddDate(0, int(times*by.Months), 1-reading.Day())
	lastDay := timestamp.DaysIn(firstOfMonth.Year(), int(firstOfMonth.Month()))
	return firstOfMonth.AddDate(0, 0, min(reading.Day(), lastDay)-1)
}

// instant returns the first time that the clock shows a reading, or the jump over it.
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
	for g.dateStart(index).at.After(t) {
		index--
	}
	for !g.dateStart(index + 1).at.After(t) {
		index++
	}
	return index
}

// dateStart returns the start of the window that is so many slides after the origin.
func (g calendarGrid) dateStart(index int64) windowStart {
	reading := advance(g.origin, g.slide, index)
	return windowStart{at: g.instant(reading).UTC(), reading: reading}
}

// sinceStart returns how long ago a clock with this offset last read a window's start.
func (g calendarGrid) sinceStart(t time.Time, offset int64) time.Duration {
	reading := t.Add(time.Duration(offset) * time.Second)
	return time.Duration(sinceMultiple(reading.UnixNano(), g.origin.UnixNano(), int64(g.slide.Span)))
}

// skipsStart reports whether the clock jumps over a window's start as it enters a period.
func (g calendarGrid) skipsStart(period timestamp.Period) bool {
	previous := g.zone.PeriodAt(period.Start - 1)
	jump := time.Duration(period.Offset-previous.Offset) * time.Second
	return g.sinceStart(time.Unix(period.Start, 0), period.Offset) <= jump
}

// startAtOrBefore returns the latest start up to t. It goes back through the zone's periods until one holds a start.
func (g calendarGrid) startAtOrBefore(t time.Time) windowStart {
	if followsDates(g.slide) {
		return g.dateStart(g.dateIndex(t.UTC()))
	}
	for {
		period := g.zone.PeriodAt(t.Unix())
		if at := t.Add(-g.sinceStart(t, period.Offset)); at.Unix() >= period.Start {
			return windowStart{at: at}
		}
		if g.skipsStart(period) {
			return windowStart{at: time.Unix(period.Start, 0)}
		}
		t = time.Unix(period.Start, -1)
	}
}

// startAfter returns the earliest start after t. It goes on through the zone's periods until one holds a start.
func (g calendarGrid) startAfter(t time.Time) time.Time {
	if followsDates(g.slide) {
		return g.dateStart(g.dateIndex(t) + 1).at
	}
	period := g.zone.PeriodAt(t.Unix())
	for {
		if at := t.Add(g.slide.Span - g.sinceStart(t, period.Offset)); at.Unix() < period.End {
			return at
		}
		t = time.Unix(period.End, 0)
		period = g.zone.PeriodAt(period.End)
		if g.sinceStart(t, period.Offset) == 0 || g.skipsStart(period) {
			return t
		}
	}
}
