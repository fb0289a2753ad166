package timestamp

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func inUTC(r Reading) string { return Axis{}.Format(r.Clock - r.Offset) }

func TestSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"2024-01-31":                 "2024-01-31T00:00:00",
		"2024-03":                    "2024-03-01T00:00:00",
		"2024-01-31 24:00":           "2024-02-01T00:00:00",
		"2024-03-04 05:06:07.123+02": "2024-03-04T03:06:07.123",
		"2024-03-04 05:06 -0130 XYZ": "2024-03-04T06:36:00",
		"20240131T0506Z":             "2024-01-31T05:06:00",
		"20240131":                   "2024-01-31T00:00:00",
		"2024013109":                 "2024-01-31T09:00:00",
		"2024/01/31 5:06":            "2024-01-31T05:06:00",
		"01.02.2024":                 "2024-02-01T00:00:00",
		"1/31/24 12:05 AM":           "2024-01-31T00:05:00",
		"1/2/69 1:00:00\u202fPM":     "1969-01-02T13:00:00",
		"31-Jan-2024":                "2024-01-31T00:00:00",
		"Jan 31, 2024 10:00 UTC":     "2024-01-31T10:00:00",
	} {
		r, err := Spelling{Order: MonthFirst, Packed: true}.Parse([]byte(text))
		if got := inUTC(r); err != nil || got != want {
			t.Errorf("%s is read as %s, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, texts := range map[error][]string{
		ErrNoSuchDay: {"2024-02-30", "2100-02-29", "2024-01-31 24:01", "2024-01-31 10:00:61"},
		ErrZoneName:  {"2024-01-31 10:00 PST"},
		ErrOrder:     {"01/02/2024"},
		ErrYear:      {"1677-12-31", "2262-01-01"},
		ErrSyntax:    {"", "1.2.24", "20240131", "2024-01-31 10", "2024-01-31 13:00 PM", "2024-01-31 10:00+01:", "Jan 312024"},
	} {
		for _, text := range texts {
			if _, err := (Spelling{}).Parse([]byte(text)); !errors.Is(err, want) {
				t.Errorf("%q gives %v, want %v", text, err, want)
			}
		}
	}
}

// randomMoment is a whole second in the years that two digits can spell.
func randomMoment(random *rand.Rand) time.Time {
	return time.Unix(random.Int64N(98*365*secondsPerDay), 0).UTC()
}

func TestSpellingsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for layout, spelling := range map[string]Spelling{
		"06-01-02 15:04":          {Order: YearFirst},
		"2/1/06 15:04:05":         {Order: DayFirst},
		"1/2/2006 3:04 PM":        {Order: MonthFirst},
		"2 January 2006, 15:04":   {},
		"Jan 2, 2006 3:04:05pm":   {},
		"20060102150405":          {Packed: true},
		"2006-01-02T150405Z07:00": {},
	} {
		for range 1000 {
			text := randomMoment(random).Format(layout)
			want, _ := time.Parse(layout, text)
			if got, err := spelling.Parse([]byte(text)); err != nil || got.Clock != want.UnixNano() {
				t.Fatalf("%s is read as %s, %v", text, inUTC(got), err)
			}
		}
	}
}

func TestOrderShownBy(t *testing.T) {
	for want, texts := range map[Order][]string{
		DayFirst:     {"13/01/2024"},
		MonthFirst:   {"1-13-24 10:00"},
		UnknownOrder: {"12/12/2024", "13/13/2024", "32/01/2024", "13.01.2024", "2024-01-13"},
	} {
		for _, text := range texts {
			if got := OrderShownBy([]byte(text)); got != want {
				t.Errorf("%s shows order %d, want %d", text, got, want)
			}
		}
	}
}

// slowIsPacked is the twin of IsPacked.
func slowIsPacked(text string) bool {
	const layout = "20060102150405"
	if len(text) < 8 || len(text) > len(layout) || len(text)%2 != 0 || strings.Trim(text, "0123456789") != "" {
		return false
	}
	// The library does not know 24:00.
	if strings.TrimRight(text[8:], "0") == "24" {
		text = text[:8]
	}
	moment, err := time.Parse(layout[:len(text)], text)
	return err == nil && moment.Year() >= 1900 && moment.Year() <= 2100
}

func FuzzIsPacked(f *testing.F) {
	const seeds = `20240131 2024013109 202401310930 20240131093059 2024013124 202401312401 202401319 20240131093
		20240230 18991231 19000101 21001231 21010101 1706659200 20240131T09 2024-01-31 202401310930591`
	for seed := range strings.FieldsSeq(seeds) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := IsPacked([]byte(text)); got != slowIsPacked(text) {
			t.Fatalf("IsPacked(%q) is %t", text, got)
		}
	})
}

func TestCutClock(t *testing.T) {
	for _, c := range []struct {
		text, date string
		isMidnight bool
	}{
		{text: "2024-01-31", date: "2024-01-31", isMidnight: true},
		{text: "2024-01-31T00:00:00+01:00", date: "2024-01-31", isMidnight: true},
		{text: "1/31/2024 12:00 AM", date: "1/31/2024", isMidnight: true},
		{text: "Jan 31, 2024 12:00 PM", date: "Jan 31, 2024"},
		{text: "2024-01-31 00:00:00.001", date: "2024-01-31"},
		{text: "2024013109", date: "20240131"},
		{text: "2024-01-31 at noon", date: "2024-01-31 at noon", isMidnight: true},
	} {
		date, isMidnight := Spelling{Packed: true}.CutClock([]byte(c.text))
		if string(date) != c.date || isMidnight != c.isMidnight {
			t.Errorf("%s is cut to %s, %t", c.text, date, isMidnight)
		}
	}
}

// FuzzCutClock checks that the date which is cut off a date-time is that date-time's day.
func FuzzCutClock(f *testing.F) {
	for _, seed := range []string{"2024-01-31T10:00Z", "1/2/24 1:00 pm", "20240131 2400", "Jan 1,2024", "2024-01"} {
		f.Add(seed, uint8(MonthFirst))
	}
	f.Fuzz(func(t *testing.T, text string, order uint8) {
		spelling := Spelling{Order: Order(order % 4), Packed: true}
		date, isMidnight := spelling.CutClock([]byte(text))
		whole, err := spelling.Parse([]byte(text))
		if err != nil {
			return
		}
		midnight, err := spelling.Parse(date)
		sinceMidnight := time.Duration(whole.Clock - midnight.Clock)
		isSameDay := sinceMidnight >= 0 && sinceMidnight <= day
		if err != nil || midnight.HasClock || !isSameDay || isMidnight != (sinceMidnight == 0) {
			t.Fatalf("%q is cut to %q, %t: %v", text, date, isMidnight, err)
		}
	})
}

func TestShortYears(t *testing.T) {
	type verdict struct{ fits, ruledOut, ambiguous bool }
	for cells, want := range map[string]verdict{
		"2024-01-15 15.01.24":               {},
		"24-01-15 24-01-16 24-01-17":        {fits: true, ambiguous: true},
		"24-01-15T10:00 24-01-15T11:00":     {fits: true, ambiguous: true},
		"15-01-24 16-01-24 17-01-24":        {fits: true},
		"01/02/24 01/03/24":                 {fits: true},
		"99-01-15 02-01-15":                 {fits: true, ambiguous: true},
		"24-01-15 24-01-99":                 {ruledOut: true},
		"15/01/2024":                        {ruledOut: true},
		"24-01-15 24-01-15 1/2/24 24-01-15": {ruledOut: true},
	} {
		var years ShortYears
		for cell := range strings.FieldsSeq(cells) {
			years.See([]byte(cell))
		}
		got := verdict{fits: years.FitsYearFirst(), ruledOut: years.RulesOutYearFirst(), ambiguous: years.IsAmbiguous()}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", cells, got, want)
		}
	}
}

func TestDayNumbersMatchTheLibrary(t *testing.T) {
	for year := FirstYear; year <= LastYear; year++ {
		for month := 1; month <= 12; month++ {
			last := time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC)
			if DaysIn(year, month) != last.Day() || DayNumber(year, month, last.Day())*secondsPerDay != last.Unix() {
				t.Fatalf("%v is day %d, and its month has %d days", last, DayNumber(year, month, last.Day()), DaysIn(year, month))
			}
		}
	}
}
