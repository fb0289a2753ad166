package timestamp

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestRarerSpellings(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
		wantErr    error
	}{
		{text: "1.3.2025 9:59:7.5", want: "2025-03-01T09:59:07.5"},
		{text: "Feb 28, 2025 24:00:00", want: "2025-03-01T00:00:00"},
		{text: "2016-12-31T23:59:60.5Z", want: "2016-12-31T23:59:59.999999999"},
		{text: "2026-01-31T09:00+01:00[Europe/Paris][u-ca=iso8601]", want: "2026-01-31T08:00:00"},
		{text: "2026-01-31T09:00[Europe/Paris]", wantErr: ErrZoneName},
		{text: "2026-01-31 09:00 (CET) - 2026-01-31 10:00 (CET)", wantErr: ErrZoneName},
		{text: "2026-01-31 09:00 (UTC)", want: "2026-01-31T09:00:00"},
		{text: "2026-01-31T09:00Z[", wantErr: ErrSyntax},
		{text: "2026-01-31 09:00 -01:00 - 10:00", want: "2026-01-31T10:00:00"},
		{text: "31.01.2026 – 06.02.2026", want: "2026-01-31T00:00:00"},
		{text: "2026-01-31 - 09:00", wantErr: ErrSyntax},
		{text: "2026-01-31 09:00 - closed", wantErr: ErrSyntax},
		{format: "%Y_%j", text: "2026_031 - 2026_032", want: "2026-01-31T00:00:00"},
		{format: "%Y_%j %k:%M:%S%.f", text: "2026_031  9:00:00", want: "2026-01-31T09:00:00"},
		{format: "%Y_%j %k:%M:%S%.f", text: "2026_031 9:00:00.", wantErr: ErrSyntax},
		{format: "%Y %j %H%M", text: "2026 31 130", want: "2026-01-31T01:30:00"},
		{format: "%Y %j %H%M%S", text: "2026 31 5", want: "2026-01-31T00:00:05"},
		{format: "%z %s", text: "+0100 86400", want: "1970-01-02T00:00:00"},
		{format: Excel, text: "45717,3333333333", want: "2025-03-01T08:00:00"},
		{format: Excel, text: "45717 0.25", want: "2025-03-01T06:00:00"},
		{format: Excel, text: "45717 6:30 PM", want: "2025-03-01T18:30:00"},
		{format: Excel, text: "59", want: "1900-02-28T00:00:00"},
		{format: Excel, text: "60", wantErr: ErrNoSuchDay},
		{format: Excel, text: "132220", wantErr: ErrYear},
	} {
		r, err := Spelling{Format: c.format}.Parse([]byte(c.text))
		if !errors.Is(err, c.wantErr) || err == nil && inUTC(r) != c.want {
			t.Errorf("%s is read as %s, %v", c.text, inUTC(r), err)
		}
	}
}

var rarerSpelling = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d) (\d\d?):(\d\d?)(?::(\d\d?)(\.\d{1,9})?)?(?:\+(0\d):00(?:\[[\w/]+\])?)?(?: - \d\d?:\d\d?)?$`)

// slowRarerSpelling is the twin of Parse for the texts that match rarerSpelling.
func slowRarerSpelling(match []string) (int64, bool) {
	date, err := time.Parse(time.DateOnly, match[1])
	hour, _ := strconv.Atoi(match[2])
	minute, _ := strconv.Atoi(match[3])
	second, _ := strconv.Atoi(match[4])
	span, _ := time.ParseDuration(fmt.Sprintf("%dh%dm%d%ss", hour, minute, second, match[5]))
	if second == 60 {
		span = time.Duration(60*hour+minute+1)*time.Minute - 1
	}
	offset, _ := strconv.Atoi(match[6])
	exists := err == nil && date.Year() >= FirstYear && date.Year() <= LastYear && minute < 60 && second <= 60
	return date.Add(span - time.Duration(offset)*time.Hour).UnixNano(), exists && span <= day
}

func FuzzRarerSpellings(f *testing.F) {
	f.Add("2026-01-31 9:5:7.5", "2026-01-31 23:59:60")
	f.Add("2026-01-31 9:5", "2026-01-31 24:0")
	f.Add("2026-01-31 9:5", "2026-01-31 9:5 PM")
	f.Add("2026-03-29 1:0 - 2:0", "2026-03-29 2:0 - 3:0")
	f.Add("2026-01-31 09:00 - 10:00", "2026-01-31 10:00 - x")
	f.Add("2026-01-31 09:00:00+01:00[Europe/Paris]", "2026-01-31 9:00:01.25+01:00[Europe/Paris]")
	f.Add("2026_031 9:00:00.5", "2026_031 9:10:00x5")
	f.Add("45717.25", "60.5")
	f.Add("31.01.2026 9.05.07", "31.01.2026 9.59.60")
	f.Add("31.01.2026 10.05.07.5", "31.01.2026 24.00.00.0")
	f.Add("2026-01-31 09:00 CET", "2026-07-31 09:00 CET")
	f.Add("2026-10-25 02:00 (CEST) - 02:00 (CET)", "2026-10-25 02:00 (CET) - 03:00")
	berlin := mustLoadZone(f, "Europe/Berlin")
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, format := range []Format{"", Excel, "%Y_%j %k:%M:%S%.f", "%d.%m.%Y %H.%M.%S%.f"} {
			for _, zone := range []*Zone{nil, berlin} {
				clock := &Clock{Zone: zone, Spelling: Spelling{Order: DayFirst, Packed: true, Format: format}}
				for _, text := range []string{first, second, first} {
					checkAgainstParse(t, clock, text)
				}
			}
		}
		if match := rarerSpelling.FindStringSubmatch(second); match != nil {
			want, exists := slowRarerSpelling(match)
			if r, err := (Spelling{}).Parse([]byte(second)); exists != (err == nil) || exists && r.Clock-r.Offset != want {
				t.Fatalf("%q is read as %s, %v", second, inUTC(r), err)
			}
		}
	})
}

// checkAgainstParse compares all that a clock has learnt with a reading from scratch.
func checkAgainstParse(t *testing.T, clock *Clock, text string) {
	t.Helper()
	checkFastPaths(t, clock, text)
	var want, wantRepeat int64
	r, wantErr := clock.Spelling.parse([]byte(text))
	if wantErr == nil && r.namesZone() {
		want, wantRepeat, wantErr = clock.placeNamed(r, []byte(text))
	} else if wantErr == nil {
		want, wantRepeat, wantErr = clock.Place(r)
	}
	if got, repeat, err := clock.Instant([]byte(text)); got != want || repeat != wantRepeat || !errors.Is(err, wantErr) {
		t.Fatalf("%q is read as %d, %v, want %d, %v", text, got, err, want, wantErr)
	}
}

func TestZoneNamesMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, name := range exampleZones {
		zone := mustLoadZone(t, name)
		clock := &Clock{Zone: zone}
		at := time.Date(2025, 1, 1, 0, 0, 0, 0, zone.Location())
		for at.Year() == 2025 {
			text := at.Format("2006-01-02 15:04 MST")
			if got, repeat, err := clock.Instant([]byte(text)); got != at.UnixNano() || repeat != 0 || err != nil {
				t.Fatalf("%s is read as %d, %d, %v in %s", text, got, repeat, err, name)
			}
			at = at.Add(time.Duration(random.IntN(60)) * time.Minute)
		}
	}
}

func FuzzSerialDays(f *testing.F) {
	f.Add(uint32(45717), uint64(3333333333333))
	f.Add(uint32(61), uint64(9999999999999))
	f.Fuzz(func(t *testing.T, days uint32, fraction uint64) {
		text := fmt.Sprintf("%d.%013d", 61+days%132000, fraction%1e13)
		exact, _ := new(big.Rat).SetString(text)
		millis, _ := strconv.ParseInt(exact.Mul(exact, big.NewRat(86400000, 1)).FloatString(0), 10, 64)
		want := time.UnixMilli(time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).UnixMilli() + millis)
		serial, _ := strconv.ParseFloat(text, 64)
		if got, ok := SerialClock(serial); ok && got != want.UnixNano() {
			t.Fatalf("the float %s is read as %d", text, got)
		}
		if r, err := parseSerial([]byte(text)); err != nil || r.Clock != want.UnixNano() {
			t.Fatalf("%s is read as %s, %v", text, inUTC(r), err)
		}
	})
}

func TestPartsMatchTheLibrary(t *testing.T) {
	const layout = "2006 1 2 15 4 5"
	random := rand.New(rand.NewPCG(3, 3))
	for range 20000 {
		text := fmt.Sprint(1900+random.IntN(300), random.IntN(14), random.IntN(33), random.IntN(24), random.IntN(62), random.IntN(60))
		count := MinParts + random.IntN(4)
		words := strings.Fields(text)[:count]
		want, wantErr := time.Parse(strings.Join(strings.Fields(layout)[:count], " "), strings.Join(words, " "))
		got, err := ParseParts(cellsOf(words))
		if (err == nil) != (wantErr == nil) || err == nil && got.Clock != want.UnixNano() {
			t.Fatalf("%q is read as %s, %v", words, inUTC(got), err)
		}
	}
}

func cellsOf(words []string) (cells [][]byte) {
	for _, word := range words {
		cells = append(cells, []byte(word))
	}
	return cells
}

func TestOddParts(t *testing.T) {
	for text, want := range map[string]string{
		"96 Feb 29 24":        "1996-03-01T00:00:00",
		"2025.0 3.0 1.0 6.25": "2025-03-01T06:15:00",
		"2025 3 1 6 0 7,5":    "2025-03-01T06:00:07.5",
		"2025 3 1 6:30+01":    "2025-03-01T05:30:00",
		"2025 3 1.5":          "",
		"2025 3 1 6.5 0":      "",
		"2025 3 1 24.5":       "",
		"2025 3 1 -1":         "",
	} {
		r, err := ParseParts(cellsOf(strings.Fields(text)))
		if (err != nil) != (want == "") || err == nil && inUTC(r) != want {
			t.Errorf("%s is read as %s, %v", text, inUTC(r), err)
		}
	}
}
