package timestamp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tsthin/internal/simd"
)

// checkLooseRecall compares the loose template with the parser, as far as it takes text.
func checkLooseRecall(t *testing.T, clock *Clock, text []byte) (recalled bool) {
	t.Helper()
	got, ok := clock.RecallLoosely(text)
	out := []int64{0}
	cells := &simd.Cells{Data: fmt.Appendf(nil, ",%s99", text), Bounds: []uint32{0, uint32(1 + len(text))}, Stride: 1}
	if clock.loose.recallRun(out, 0, cells) == 1 && (!ok || out[0] != got) {
		t.Fatalf("%q is recalled as %d in a run, but alone as %d, %t", text, out[0], got, ok)
	}
	if !ok {
		return false
	}
	reading, err := clock.Spelling.Parse(text)
	if err != nil {
		t.Fatalf("%q is recalled, but %v", text, err)
	}
	want, repeat, err := clock.Place(reading)
	if got != want || repeat != 0 || err != nil {
		t.Fatalf("%q is recalled as %d, want %d, %d, %v", text, got, want, repeat, err)
	}
	return true
}

// withTypo returns a copy of text with a byte changed, added or dropped, or with its end cut off.
func withTypo(random *rand.Rand, text []byte) []byte {
	const alphabet = "0123456789 :.,-/TZPM[]\xba"
	typo := alphabet[random.IntN(len(alphabet))]
	at := random.IntN(len(text))
	text = slices.Clone(text)
	switch random.IntN(4) {
	case 0:
		return slices.Replace(text, at, at+1, typo)
	case 1:
		return slices.Insert(text, at+1, typo)
	case 2:
		return slices.Delete(text, at, at+1)
	}
	return text[:at]
}

func TestLooseTemplateMatchesTheParser(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	paris := mustLoadZone(t, "Europe/Paris")
	unpadded := func(date, rest string) func(time.Time) string {
		return func(moment time.Time) string {
			return fmt.Sprint(moment.Format(date), moment.Hour(), moment.Format(rest))
		}
	}
	span := func(start, end string) func(time.Time) string {
		return func(moment time.Time) string { return moment.Format(start) + moment.Add(time.Hour).Format(end) }
	}
	for name, write := range map[string]func(time.Time) string{
		"unpadded":         unpadded("2.1.2006 ", ":4:5.999"),
		"short date":       unpadded("2.1.06 ", ":4"),
		"long date":        unpadded("January 2, 2006, ", ":4:5.999999999 -07:00"),
		"zone name":        unpadded("2006-01-02T", ":04:05.999Z07:00[Europe/Paris]"),
		"span":             span("02.01.2006 15:04", " - 02.01.2006 15:04"),
		"span with zones":  span(time.RFC3339, " – "+time.RFC3339),
		"span to a date":   span("02.01.2006 15:04", " - 2.1.2006"),
		"span to a clock":  span("02.01.2006 15:04", " - 15:04"),
		"span to 12 hours": span("02.01.2006 15:04", " - 3:04 PM"),
	} {
		t.Run(name, func(t *testing.T) {
			clock := &Clock{Zone: paris}
			moment := time.Date(2025, 3, 1, 0, 0, 0, 0, paris.Location())
			recalled := 0
			for range 5000 {
				moment = moment.Add(time.Duration(random.Int64N(int64(20 * time.Minute))))
				text := []byte(write(moment))
				if checkLooseRecall(t, clock, text) {
					recalled++
				}
				_, _, _ = clock.Instant(text)
				for range 10 {
					checkLooseRecall(t, clock, withTypo(random, text))
				}
			}
			if recalled < 2500 {
				t.Errorf("only %d times were recalled", recalled)
			}
		})
	}
}
