package timestamp

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func spellingOf(t *testing.T, pattern string) Spelling {
	t.Helper()
	format, err := ParseFormat(pattern)
	if err != nil {
		t.Fatalf("%s %v", pattern, err)
	}
	return Spelling{Format: format}
}

func TestFormatsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	zone := time.FixedZone("", -5400)
	for pattern, layout := range map[string]string{
		"%d|%m|%Y %T%.f":     "02|01|2006 15:04:05.000000",
		"%a %b %e %R %Y %z":  "Mon Jan _2 15:04 2006 -0700",
		"%A, %-d %B %y %I%p": "Monday, 2 January 06 03PM",
		"%Y%j %H%M%S%:z":     "2006002 150405-07:00",
		"%D":                 "01/02/06",
	} {
		spelling := spellingOf(t, pattern)
		for range 1000 {
			text := randomMoment(random).Add(time.Duration(random.IntN(1e9))).In(zone).Format(layout)
			want, _ := time.Parse(layout, text)
			got, err := spelling.Parse([]byte(text))
			if err != nil || got.IsPartial || got.Clock-got.Offset != want.UnixNano() {
				t.Fatalf("%s reads %s as %s, %v", pattern, text, inUTC(got), err)
			}
		}
	}
}

func TestFormatsRefuseOtherSpellingsButISO(t *testing.T) {
	spelling := spellingOf(t, "%Y %j")
	for text, want := range map[string]error{
		"2024 366":    nil,
		"2024-01-31":  nil,
		"2023 366":    ErrNoSuchDay,
		"2024 000":    ErrSyntax,
		"2024 001 x":  ErrSyntax,
		"31 Jan 2024": ErrSyntax,
	} {
		if _, err := spelling.Parse([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", text, err, want)
		}
	}
}

func TestEpochFormat(t *testing.T) {
	r, err := spellingOf(t, "%%%s").Parse([]byte("%1767225601"))
	if err != nil || !r.HasOffset || r.IsPartial || inUTC(r) != "2026-01-01T00:00:01" {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestWrongPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"yyyy-MM-dd": "no % code",
		"%Y %Q":      "unknown code",
		"%Y%":        "unknown code",
		"%F %b":      "%b stands for twice",
	} {
		if _, err := ParseFormat(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", pattern, err, want)
		}
	}
}

// FuzzFormat checks that any pattern which is accepted can be applied, and that Cycle foretells partial readings.
func FuzzFormat(f *testing.F) {
	f.Add("%b %e %T", "Feb 29 24:00:00")
	f.Add("%%%Y%Z", "%2024UTC")
	f.Add("%-%%.f", "%.5")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		format, err := ParseFormat(pattern)
		if err != nil {
			return
		}
		r, err := format.parse([]byte(text))
		if err == nil && r.IsPartial != (format.Cycle() != NoCycle) {
			t.Fatalf("%q has cycle %d, but reads %q as %+v", pattern, format.Cycle(), text, r)
		}
	})
}

func TestCalendarCompletesReadings(t *testing.T) {
	start, err := ParseDate("2023-01-31")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		pattern, text string
		cycles        int
		want          string
		wantErr       error
	}{
		{pattern: "%b %d %R", text: "Mar 01 10:00", want: "2023-03-01T10:00:00"},
		{pattern: "%b %d", text: "Feb 29", cycles: 1, want: "2024-02-29T00:00:00"},
		{pattern: "%b %d", text: "Feb 29", wantErr: ErrNoSuchDay},
		{pattern: "%b %d", text: "Jan 01", cycles: 239, wantErr: ErrYear},
		{pattern: "%j", text: "060", want: "2023-03-01T00:00:00"},
		{pattern: "%j", text: "366", wantErr: ErrNoSuchDay},
		{pattern: "%d %R", text: "30 10:00", cycles: 2, want: "2023-03-30T10:00:00"},
		{pattern: "%d %R", text: "30 10:00", cycles: 1, wantErr: ErrNoSuchDay},
		{pattern: "%T", text: "10:00:01", cycles: 1, want: "2023-02-01T10:00:01"},
		{pattern: "%R", text: "24:00", want: "2023-02-01T00:00:00"},
		{pattern: "%M:%S", text: "59:30", cycles: 25, want: "2023-02-01T01:59:30"},
	} {
		spelling := spellingOf(t, c.pattern)
		partial, err := spelling.Parse([]byte(c.text))
		if err != nil || !partial.IsPartial {
			t.Fatalf("%s reads %s as %+v, %v", c.pattern, c.text, partial, err)
		}
		got, err := Calendar{Cycle: spelling.Format.Cycle(), Start: start}.Complete(partial, c.cycles)
		if !errors.Is(err, c.wantErr) || err == nil && (got.IsPartial || inUTC(got) != c.want) {
			t.Errorf("%s after %d cycles is %s, %v", c.text, c.cycles, inUTC(got), err)
		}
	}
}
