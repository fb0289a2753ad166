package timestamp

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tsthin/internal/simd"
)

func TestSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"2024-01-31": "2024-01-31T00:00:00", "2024-03": "2024-03-01T00:00:00", "2024-01-31 24:00": "2024-02-01T00:00:00",
		"2024-03-04 05:06:07.123+02": "2024-03-04T03:06:07.123", "20240131T0506Z": "2024-01-31T05:06:00", "20240131": "2024-01-31T00:00:00",
		"2024/01/31 5:06": "2024-01-31T05:06:00", "01.02.2024": "2024-02-01T00:00:00", "1/31/24 12:05 AM": "2024-01-31T00:05:00",
		"1/2/69 1:00:00\u202fPM": "1969-01-02T13:00:00", "31-Jan-2024": "2024-01-31T00:00:00", "Jan 31, 2024 10:00 UTC": "2024-01-31T10:00:00",
	} {
		r, err := Spelling{Order: MonthFirst, Packed: true}.Parse([]byte(text))
		if got := (Axis{}).Format(r.Clock - r.Offset); err != nil || got != want {
			t.Errorf("%s is read as %s, %v", text, got, err)
		}
	}
	for text, want := range map[string]error{
		"2024-02-30": ErrNoSuchDay, "2024-01-31 10:00 PST": ErrZoneName, "01/02/2024": ErrOrder, "2262-01-01": ErrYear, "1.2.24": ErrSyntax,
	} {
		if _, err := (Spelling{}).Parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", text, err, want)
		}
	}
}

// recallBothWays returns what the scalar and the vector path make of a cell, as far as they take it.
func recallBothWays(clock *Clock, text string) (instants []int64) {
	data := []byte("," + text + "," + strings.Repeat("9", 64))
	out := []int64{0}
	if clock.RecallRun(out, 0, &simd.Cells{Data: data, Bounds: []uint32{0, uint32(1 + len(text))}, Stride: 1}) == 1 {
		instants = out
	}
	if instant, ok := clock.Recall(data, 1, 1+len(text)); ok {
		instants = append(instants, instant)
		clock.Teach([]byte(text), 0, len(text))
	}
	return instants
}

func checkFastPaths(t *testing.T, clock *Clock, text string) (recalled bool) {
	fast := recallBothWays(clock, text)
	want, repeat, err := (&Clock{Spelling: clock.Spelling, Zone: clock.Zone}).Instant([]byte(text))
	for _, got := range fast {
		if err != nil || repeat != 0 || got != want {
			t.Fatalf("%q is recalled as %d, want %d, %d, %v", text, got, want, repeat, err)
		}
	}
	if len(fast) == 0 {
		_, _, _ = clock.Instant([]byte(text))
	}
	return len(fast) > 0
}

func FuzzClock(f *testing.F) {
	f.Add("2024-01-31T10:00:00.5Z", "2024-02-30T10:00:00.5Z")
	f.Add("2024-01-31 10:00+01:00", "1677-01-31 24:00+01:00")
	f.Add("2024-03-30 02:30:00", "2024-03-31 02:30:00")
	f.Add("31.01.2024 10:00:00", "31.01.2024 10:00:60")
	f.Add("2024-01-31", "2024-1-031")
	berlin, _ := LoadZone("Europe/Berlin")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, zone := range []*Zone{nil, berlin} {
			clock := &Clock{Zone: zone, Spelling: Spelling{Order: DayFirst}}
			for _, text := range []string{first, first, second, second} {
				checkFastPaths(t, clock, text)
			}
		}
		// The library is more lenient with offsets and digits, so only what both read is compared.
		want, libraryErr := time.Parse(time.RFC3339Nano, second)
		if got, _, err := new(Clock).Instant([]byte(second)); err == nil && libraryErr == nil && got != want.UnixNano() {
			t.Fatalf("%q is read as %d, want %d", second, got, want.UnixNano())
		}
	})
}

func TestRunsOfTimesMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05.000", "2006-01-02T15:04-07:00", time.DateOnly, "02/01/2006 15:04:05"} {
		clock, recalled := &Clock{Spelling: Spelling{Order: DayFirst}}, 0
		moment := time.Date(1968, 2, 27, 0, 0, 0, 0, time.FixedZone("", -5400))
		for range 5000 {
			moment = moment.Add(time.Duration(random.Int64N(int64(3 * time.Hour)))).Truncate(time.Duration(1 + 999*random.IntN(2)))
			text := moment.Format(layout)
			want, _ := time.Parse(layout, text)
			if got, _, err := (&Clock{Spelling: clock.Spelling}).Instant([]byte(text)); err != nil || got != want.UnixNano() {
				t.Fatalf("%s is read as %d, %v", text, got, err)
			}
			if got := string(AppendClock(nil, moment)) + "Z"; got != moment.UTC().Format(time.RFC3339Nano) {
				t.Fatalf("%v is written as %s", moment, got)
			}
			if checkFastPaths(t, clock, text) {
				recalled++
			}
		}
		if recalled < 4000 {
			t.Errorf("only %d times in the layout %s took a fast path", recalled, layout)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]Duration{
		"90s": {Span: 90 * time.Second}, "1.5h": {Span: 90 * time.Minute}, "1h30m": {Span: 90 * time.Minute}, "24h": {Span: day},
		"1d": {Span: day, Days: true}, "2w": {Span: 14 * day, Days: true, Weeks: true}, "1y6mo": {Months: 18},
	} {
		if got, err := ParseDuration(text); err != nil || got != want {
			t.Errorf("%s is read as %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "1M", "0s", "-1h", "1mo1d", "0.5ns", "300y", "5"} {
		if _, err := ParseDuration(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
