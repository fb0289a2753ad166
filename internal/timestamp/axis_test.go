package timestamp

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]Duration{
		"90s":   {Span: 90 * time.Second},
		"1.5h":  {Span: 90 * time.Minute},
		"1h30m": {Span: 90 * time.Minute},
		"24h":   {Span: day},
		"1d":    {Span: day, Days: true},
		"2w":    {Span: 14 * day, Days: true, Weeks: true},
		"1.5d":  {Span: 36 * time.Hour},
		"7d":    {Span: week, Days: true},
		"1y6mo": {Months: 18},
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

func TestSpelledDurationsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		span := time.Duration(1 + random.Int64()>>random.IntN(63))
		if got, err := ParseDuration(SpellDuration(span)); err != nil || got.Span != span {
			t.Fatalf("%d is spelled %s and read as %d, %v", span, SpellDuration(span), got.Span, err)
		}
	}
}

func TestAxisConvertsFlags(t *testing.T) {
	axis := Axis{Numeric: true, Unit: time.Second, Scale: 2}
	for text, want := range map[string]int64{"1.5": 150, "1m": 6000, "15ms": 1} {
		if got, err := axis.ParseLength(text); got != want || err != nil {
			t.Errorf("the span %s is %d ticks, %v", text, got, err)
		}
	}
	for _, text := range []string{"0", "-1", "1mo", "soon"} {
		if _, err := axis.ParseLength(text); err == nil {
			t.Errorf("the span %s is accepted", text)
		}
	}
	axis.Zone = mustLoadZone(t, "+01:00")
	for text, want := range map[string]int64{"-2.5": -250, "1970-01-01T00:00:01Z": 100, "1970-01-01": -360_000} {
		if got, err := axis.ParseTime(text); got != want || err != nil {
			t.Errorf("the time %s is %d ticks, %v", text, got, err)
		}
	}
	for text, want := range map[string]int{"0.125": 3, "1h": 0, "1500us": 4, "2026-01-01T00:00:00.5": 1} {
		if got := axis.PlacesFor(text); got != want {
			t.Errorf("%s needs %d places, want %d", text, got, want)
		}
	}
	if _, err := (Axis{Numeric: true}).ParseLength("1m"); !errors.Is(err, ErrNoUnit) {
		t.Errorf("a duration without a unit gives %v", err)
	}
}

func TestAxisWritesTimes(t *testing.T) {
	for want, axis := range map[string]Axis{
		"-1500000":                    {Numeric: true, Scale: 3},
		"1969-12-31T23:59:58.5":       {},
		"1969-12-31T23:59:58.5Z":      {Offsets: true},
		"1970-01-01T00:59:58.5+01:00": {Zone: mustLoadZone(t, "Europe/Berlin")},
	} {
		if got := axis.Format(-1.5e9); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASpanThatIsTooLongNamesTheLimit(t *testing.T) {
	picoseconds := Axis{Numeric: true, Unit: time.Second, Scale: 12}
	if _, err := picoseconds.Ticks(200 * 24 * time.Hour); !strings.Contains(fmt.Sprint(err), "at most 2562h2m52s") {
		t.Errorf("got %v", err)
	}
}
