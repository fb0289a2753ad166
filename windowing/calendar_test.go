package windowing

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"tsthin/internal/timestamp"
)

// slowStarts watches a zone's clock minute by minute. A reading starts a window when it is shown or jumped over.
// With repeats, it does so again when the clock has been set back.
func slowStarts(from, to time.Time, isStart func(reading time.Time) bool, repeats bool) []time.Time {
	var starts []time.Time
	readingAt := func(t time.Time) time.Time {
		_, offset := t.Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	highest := readingAt(from)
	for t := from.Add(time.Minute); t.Before(to); t = t.Add(time.Minute) {
		reading := readingAt(t)
		found := repeats && isStart(reading)
		for highest.Before(reading) {
			highest = highest.Add(time.Minute)
			found = found || isStart(highest)
		}
		if found {
			starts = append(starts, t)
		}
	}
	return starts
}

func TestLocalWindowsFollowTheClock(t *testing.T) {
	every := func(span time.Duration) func(time.Time) bool {
		return func(reading time.Time) bool { return reading.Unix()%int64(span.Seconds()) == 0 }
	}
	midnight := every(24 * time.Hour)
	years := map[string]int{"Europe/Berlin": 2026, "America/Havana": 2026, "Australia/Lord_Howe": 2026, "Pacific/Apia": 2011}
	for name, year := range years {
		zone, err := timestamp.LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		from := time.Date(year, 1, 10, 0, 0, 0, 0, zone.Location())
		for size, isStart := range map[string]func(time.Time) bool{
			"45m": every(45 * time.Minute),
			"1h":  every(time.Hour),
			"2h":  every(2 * time.Hour),
			"24h": midnight,
			"1d":  midnight,
			"1w":  func(reading time.Time) bool { return midnight(reading) && reading.Weekday() == time.Monday },
			"3mo": func(reading time.Time) bool { return midnight(reading) && reading.Day() == 1 && reading.Month()%3 == 1 },
		} {
			spec, _ := ParsePeriod("--size", size)
			grid, _ := spec.Grid(timestamp.Axis{Unit: time.Nanosecond, Zone: zone})
			starts := slowStarts(from, from.AddDate(1, 0, 0), isStart, !countsDates(spec.Size()))
			for i := range len(starts) - 1 {
				want := Bounds{First: starts[i].UnixNano(), Last: starts[i+1].UnixNano() - 1, Label: starts[i].UnixNano()}
				for _, x := range []int64{want.First, want.Last} {
					if got, _, err := grid.Open(nil, math.MinInt64, x); err != nil || len(got) != 1 || got[0] != want {
						t.Fatalf("%s in %s: the window at %v is %v, want %v (%v)", size, name, starts[i], got, want, err)
					}
				}
			}
		}
	}
}

// calendarCase is some window flags, and the windows that hold a time, each as its start and end.
type calendarCase struct {
	zone, size, slide, origin, at string
	want                          []string
}

func (c calendarCase) grid(t *testing.T) (Grid, timestamp.Axis) {
	t.Helper()
	zone, err := timestamp.LoadZone(c.zone)
	if err != nil {
		t.Fatal(err)
	}
	spec, err := ParseSpec(c.size, c.slide, c.origin)
	if err != nil {
		t.Fatal(err)
	}
	axis := timestamp.Axis{Unit: time.Nanosecond, Zone: zone}
	grid, err := spec.Grid(axis)
	if err != nil {
		t.Fatal(err)
	}
	return grid, axis
}

func checkCalendar(t *testing.T, cases []calendarCase) {
	t.Helper()
	for _, c := range cases {
		grid, axis := c.grid(t)
		x, _ := axis.ParseTime(c.at)
		windows, _, err := grid.Open(nil, math.MinInt64, x)
		var got []string
		for _, w := range windows {
			const layout = "01-02T15:04"
			got = append(got, axis.Time(w.First).Format(layout)+" "+axis.Time(w.Last+1).Format(layout))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q (%v)", c, got, err)
		}
	}
}

func TestASkippedOriginKeepsItsReading(t *testing.T) {
	checkCalendar(t, []calendarCase{
		{zone: "America/Santiago", size: "1d", origin: "2026-09-06", at: "2026-09-08T00:30", want: []string{"09-08T00:00 09-09T00:00"}},
		{zone: "America/Santiago", size: "1d", origin: "20260906", at: "2026-09-06T05:00", want: []string{"09-06T01:00 09-07T00:00"}},
		{zone: "America/Asuncion", size: "1mo", origin: "2023-10-01", at: "2023-12-01", want: []string{"12-01T00:00 01-01T00:00"}},
		{zone: "Europe/Berlin", size: "1h", origin: "2026-03-29T02:30", at: "2026-04-01", want: []string{"03-31T23:30 04-01T00:30"}},
		{zone: "Europe/London", size: "1d", origin: "2026-03-29T01:00", at: "2026-04-01", want: []string{"03-31T01:00 04-01T01:00"}},
		{zone: "Europe/Berlin", size: "1d", origin: "2026-03-29T02:30Z", at: "2026-04-01", want: []string{"03-31T04:30 04-01T04:30"}},
	})
}

func TestASlideOfMonthsStartsOnTheFirst(t *testing.T) {
	checkCalendar(t, []calendarCase{
		{zone: "UTC", size: "1w", slide: "1mo", at: "2026-05-03", want: []string{"05-01T00:00 05-08T00:00"}},
		{zone: "UTC", size: "1w", slide: "1mo", at: "2026-05-30"},
		{zone: "UTC", size: "1mo", slide: "4w", at: "1970-01-10", want: []string{"12-29T00:00 01-29T00:00"}},
	})
}

func TestSlidingMonthsEndOnTheDayOfTheOrigin(t *testing.T) {
	want := []string{"02-28T00:00 05-31T00:00", "03-31T00:00 06-30T00:00", "04-30T00:00 07-31T00:00"}
	checkCalendar(t, []calendarCase{
		{zone: "UTC", size: "3mo", slide: "1mo", origin: "2026-01-31", at: "2026-05-29T12:00", want: want},
		{zone: "UTC", size: "3mo", slide: "1mo", origin: "2027-01-31", at: "2026-05-29T12:00", want: want},
		{zone: "UTC", size: "1mo", slide: "2mo", origin: "2025-12-31", at: "2026-03-30", want: []string{"02-28T00:00 03-31T00:00"}},
	})
}

func TestSlidingDaysFollowTheClock(t *testing.T) {
	const berlin, lastHour = "Europe/Berlin", "2026-10-25T23:30"
	longDay := []string{"10-25T00:00 10-26T00:00"}
	checkCalendar(t, []calendarCase{
		{zone: berlin, size: "1d", slide: "24h", at: lastHour, want: longDay},
		{zone: berlin, size: "24h", slide: "24h", at: lastHour, want: longDay},
		{zone: berlin, size: "24h", slide: "1d", at: lastHour, want: longDay},
		{zone: berlin, size: "24h30m", slide: "1d", at: "2026-10-25T23:45", want: longDay},
		{zone: berlin, size: "1d", slide: "12h", at: lastHour, want: []string{longDay[0], "10-25T12:00 10-26T12:00"}},
		{zone: berlin, size: "1d", slide: "24h", at: "2026-03-30T00:30", want: []string{"03-30T00:00 03-31T00:00"}},
		{zone: berlin, size: "24h", slide: "1d", at: "2026-03-30T00:30", want: []string{"03-30T00:00 03-31T00:00"}},
		{zone: berlin, size: "23h", slide: "1d", at: lastHour},
		{zone: "America/Santiago", size: "1d", slide: "24h", at: "2026-09-06T05:00", want: []string{"09-06T01:00 09-07T00:00"}},
	})
}

// A time must get the windows that hold it, as they were when they opened, or series would disagree on their bounds.
func TestOverlappingWindowsLoseNoTimeAndEndInOrder(t *testing.T) {
	changes := [][2]string{
		{"Europe/Berlin", "2026-03-29"}, {"Europe/Berlin", "2026-10-25"}, {"America/Havana", "2026-11-01"},
		{"America/Santiago", "2026-09-06"}, {"Australia/Lord_Howe", "2026-04-05"}, {"Pacific/Apia", "2011-12-29"},
	}
	flags := [][2]string{{"1d", "30m"}, {"1d", "24h"}, {"24h", "1d"}, {"2d", "7h"}, {"3h15m", "3h"}, {"24h15m", "1d"}}
	const step, reach = int64(15 * time.Minute), int64(72 * time.Hour)
	for _, change := range changes {
		for _, f := range flags {
			grid, axis := calendarCase{zone: change[0], size: f[0], slide: f[1]}.grid(t)
			middle, _ := axis.ParseTime(change[1])
			var open []Bounds
			from := int64(math.MinInt64)
			for x := middle - reach; x < middle+reach; x += step {
				open = slices.DeleteFunc(open, func(w Bounds) bool { return w.Last < x })
				open, _, _ = grid.Open(open, from, x)
				from = x + 1
				got, _, _ := grid.Open(nil, math.MinInt64, x)
				endInOrder := slices.IsSortedFunc(open, func(a, b Bounds) int { return cmp.Compare(a.Last, b.Last) })
				if len(got) == 0 || !slices.Equal(got, open) || !endInOrder {
					t.Fatalf("%v in %s at %s: got %v, but %v are open", f, change[0], axis.Format(x), got, open)
				}
			}
		}
	}
}
