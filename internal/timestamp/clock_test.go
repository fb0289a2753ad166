package timestamp

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tsthin/internal/simd"
)

// recallBothWays returns what the scalar and the vector path make of a cell, as far as they take it.
func recallBothWays(clock *Clock, text string) []int64 {
	var instants []int64
	data := []byte("," + text + "," + strings.Repeat("9", 64))
	out := []int64{0}
	cells := &simd.Cells{Data: data, Bounds: []uint32{0, uint32(1 + len(text))}, Stride: 1}
	if converted := clock.RecallRun(out, 0, cells); converted == 1 {
		instants = out
	}
	if instant, ok := clock.Recall(data, 1, 1+len(text)); ok {
		instants = append(instants, instant)
		clock.Teach([]byte(text), 0, len(text))
	}
	return instants
}

// checkFastPaths compares them with a fresh clock. If they decline, clock learns from the cell.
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
	f.Add("2024-03-31 01:30:00", "2024-03-31 03:30:00")
	f.Add("2024-01-31T10:00:00", "2024-02-01x10:00:00")
	f.Add("2024-01-31 10:00:00", "2024-01-31 25:00:00")
	f.Add("2024-01-15 10:00:00", "2024-07-15 10:00:00")
	berlin := mustLoadZone(f, "Europe/Berlin")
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
	layouts := []string{time.RFC3339Nano, "2006-01-02 15:04:05.000", "2006-01-02T15:04-07:00", time.DateOnly, "02/01/2006 15:04:05"}
	for _, layout := range layouts {
		clock := &Clock{Spelling: Spelling{Order: DayFirst}}
		recalled := 0
		moment := time.Date(1968, 2, 27, 0, 0, 0, 0, time.FixedZone("", -5400))
		for range 5000 {
			moment = moment.Add(time.Duration(random.Int64N(int64(3 * time.Hour))))
			moment = moment.Truncate(time.Duration(1 + 999*random.IntN(2)))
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

func TestOtherClocksAndFormatsTakeTheFastPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	berlin := mustLoadZone(t, "Europe/Berlin")
	for layout, format := range map[string]Format{
		"1/2/2006 3:04:05 PM":        "",
		"2006-01-02 3:04:05.000":     "",
		"01/02/06 03:04pm":           "",
		"02/Jan/2006:15:04:05 -0700": "%d/%b/%Y:%H:%M:%S %z",
		"2006-02-01 15:04:05.000":    "%Y-%d-%m %H:%M:%S.%f",
		"03:04 PM 2 Jan 2006":        "%I:%M %p %d %b %Y",
	} {
		clock := &Clock{Spelling: Spelling{Order: MonthFirst, Format: format}, Zone: berlin}
		if strings.HasPrefix(layout, "2006") {
			clock.Zone = nil
		}
		moment := time.Date(2024, 1, 9, 0, 0, 0, 0, time.UTC)
		recalled := 0
		for range 2000 {
			moment = moment.Add(time.Duration(random.Int64N(int64(10 * time.Minute))))
			text := []byte(moment.Format(layout))
			if checkFastPaths(t, clock, string(text)) {
				recalled++
			}
			text[random.IntN(len(text))] = "0123456789 :APx"[random.IntN(15)]
			checkFastPaths(t, new(*clock), string(text))
		}
		if recalled < 1500 {
			t.Errorf("only %d times in the layout %s took a fast path", recalled, layout)
		}
	}
}

func TestPlacingReadingsInAZone(t *testing.T) {
	clock := Clock{Zone: mustLoadZone(t, "Europe/Berlin")}
	instant, repeat, err := clock.Instant([]byte("2026-10-25 02:30"))
	if got := (Axis{}).Format(instant); got != "2026-10-25T00:30:00" || repeat != int64(time.Hour) || err != nil {
		t.Errorf("a repeated reading is placed at %s and %d later, %v", got, repeat, err)
	}
	for _, c := range []struct {
		clock *Clock
		text  string
		want  error
	}{
		{clock: &clock, text: "2026-03-29 02:30", want: ErrSkipped},
		{clock: &Clock{Zone: mustLoadZone(t, "America/Havana")}, text: "2026-03-08"}, // That day has no midnight.
		{clock: &Clock{NeedOffset: true}, text: "2026-01-01 10:00", want: ErrNoOffset},
		{clock: &Clock{RefuseOffset: true}, text: "2026-01-01 10:00Z", want: ErrOffset},
	} {
		if _, _, err := c.clock.Instant([]byte(c.text)); !errors.Is(err, c.want) {
			t.Errorf("%s gives %v, want %v", c.text, err, c.want)
		}
	}
}

func mustLoadZone(t testing.TB, name string) *Zone {
	t.Helper()
	zone, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}
