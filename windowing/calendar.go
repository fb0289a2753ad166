package windowing

import (
	"math"
	"slices"
	"time"

	"tsthin/internal/timestamp"
)

// calendarGrid follows a zone's clock, or months. A clock reading is held as the UTC time that reads the same.
type calendarGrid struct {
	axis        timestamp.Axis
	zone        *timestamp.Zone
	size, slide timestamp.Duration
	origin      time.Time // a reading
}

// start is where a window starts, and the reading that it stands for.
type start struct{ at, reading time.Time }

func (g calendarGrid) Traits() Traits { return Traits{Timed: true, Overlaps: g.size != g.slide} }

func (g calendarGrid) ticks(t time.Time) (int64, bool) {
	perSecond := g.axis.TicksPerSecond()
	limit := math.MaxInt64/perSecond - 1
	return t.Unix()*perSecond + int64(t.Nanosecond())/(1e9/perSecond), t.Unix() <= limit && t.Unix() >= -limit
}

func (g calendarGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	// Beyond this, a numeric time is no date whose nanoseconds fit.
	if seconds := x / g.axis.TicksPerSecond(); max(seconds, -seconds) > 9_215_000_000 {
		return dst, 0, errOverflow
	}
	t, known := g.axis.Time(x).UTC(), len(dst)
	next := g.after(t)
	for s := g.atOrBefore(t); ; s = g.atOrBefore(s.at.Add(-1)) {
		end := g.end(s, next)
		first, startFits := g.ticks(s.at)
		last, endFits := g.ticks(end)
		if !end.After(t) || startFits && first < from {
			break
		}
		if !startFits || !endFits {
			return dst, 0, errOverflow
		}
		if dst = append(dst, Bounds{first, last - 1, first}); g.size == g.slide {
			break
		}
	}
	slices.Reverse(dst[known:])
	if first, fits := g.ticks(next); fits {
		return dst, first - 1, nil
	}
	return dst, math.MaxInt64, nil
}

func followsDates(d timestamp.Duration) bool { return d.Days || d.Months != 0 }

func (g calendarGrid) end(s start, next time.Time) time.Time {
	switch {
	case g.size == g.slide:
		return next
	case followsDates(g.size) && followsDates(g.slide):
		return g.instant(advance(s.reading, g.size, 1))
	}
	return s.at.Add(g.size.Span)
}

// advance moves a reading by whole days or months. The 31st becomes the last day of a shorter month.
func advance(reading time.Time, by timestamp.Duration, times int64) time.Time {
	if by.Months == 0 {
		return reading.AddDate(0, 0, int(times*int64(by.Span/(24*time.Hour))))
	}
	month := reading.AddDate(0, int(times*by.Months), 1-reading.Day())
	return month.AddDate(0, 0, min(reading.Day(), timestamp.DaysIn(month.Year(), int(month.Month())))-1)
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
	var k int64
	if g.slide.Months != 0 {
		k = timestamp.FloorDiv(int64((t.Year()-g.origin.Year())*12+int(t.Month()-g.origin.Month())), g.slide.Months)
	} else {
		k = timestamp.FloorDiv(t.Unix()-g.origin.Unix(), int64(g.slide.Span/time.Second))
	}
	for g.dateStart(k).at.After(t) {
		k--
	}
	for !g.dateStart(k + 1).at.After(t) {
		k++
	}
	return k
}

func (g calendarGrid) dateStart(k int64) start {
	reading := advance(g.origin, g.slide, k)
	return start{g.instant(reading).UTC(), reading}
}

// sinceStart returns how long ago a clock with this offset last read a window's start.
func (g calendarGrid) sinceStart(t time.Time, offset int64) time.Duration {
	slide := int64(g.slide.Span)
	reading := t.Add(time.Duration(offset) * time.Second)
	return time.Duration(timestamp.FloorMod(timestamp.FloorMod(reading.UnixNano(), slide)-timestamp.FloorMod(g.origin.UnixNano(), slide), slide))
}

// skipsStart reports whether the clock jumps over a window's start as it enters a period.
func (g calendarGrid) skipsStart(p timestamp.Period) bool {
	jump := time.Duration(p.Offset-g.zone.PeriodAt(p.Start-1).Offset) * time.Second
	return g.sinceStart(time.Unix(p.Start, 0), p.Offset) <= jump
}

func (g calendarGrid) atOrBefore(t time.Time) start {
	if followsDates(g.slide) {
		return g.dateStart(g.dateIndex(t.UTC()))
	}
	for {
		p := g.zone.PeriodAt(t.Unix())
		if at := t.Add(-g.sinceStart(t, p.Offset)); at.Unix() >= p.Start {
			return start{at: at}
		}
		if g.skipsStart(p) {
			return start{at: time.Unix(p.Start, 0)}
		}
		t = time.Unix(p.Start, -1)
	}
}

func (g calendarGrid) after(t time.Time) time.Time {
	if followsDates(g.slide) {
		return g.dateStart(g.dateIndex(t) + 1).at
	}
	for p := g.zone.PeriodAt(t.Unix()); ; {
		if at := t.Add(g.slide.Span - g.sinceStart(t, p.Offset)); at.Unix() < p.End {
			return at
		}
		t, p = time.Unix(p.End, 0), g.zone.PeriodAt(p.End)
		if g.sinceStart(t, p.Offset) == 0 || g.skipsStart(p) {
			return t
		}
	}
}
