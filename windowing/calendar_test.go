package windowing

import (
	"math"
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
