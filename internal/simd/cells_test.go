package simd

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tsthin/internal/number"
)

// cellsOf puts bytes that could be part of a number around each text.
func cellsOf(random *rand.Rand, texts []string) *Cells {
	cells := &Cells{Data: randomText(random, "1.-", number.Slack), Stride: 2, Trim: random.IntN(2)}
	for _, text := range texts {
		cells.Bounds = append(cells.Bounds, uint32(len(cells.Data)-1))
		cells.Data = append(cells.Data, text...)
		cells.Bounds = append(cells.Bounds, uint32(len(cells.Data)+cells.Trim))
		cells.Data = append(cells.Data, randomText(random, "1.-", 2)...)
	}
	cells.Data = append(cells.Data, randomText(random, "1.-", PatternSize)...)
	return cells
}

var plainDecimal = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

// shortDecimal is what Decimals should give.
func shortDecimal(text string) float64 {
	digits := len(text) - strings.Count(text, "-") - strings.Count(text, ".")
	if text == "" {
		return number.Null()
	}
	if !plainDecimal.MatchString(text) || len(text) > 16 || digits > 15 {
		return math.Float64frombits(declinedBits)
	}
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func TestDecimalsTakeJustTheShortOnes(t *testing.T) {
	skipWithoutAVX2(t)
	random := newRandom()
	for range 3000 {
		alphabet := pick(random, "0123456789.", "0123456789.", "0123456789", "0123456789.-e/:\xb5")
		longest := pick(random, 8, 18)
		texts := make([]string, 9)
		for i := range texts {
			texts[i] = pick(random, "", "-") + string(randomText(random, alphabet, random.IntN(longest+1)))
		}
		out := make([]float64, len(texts))
		done, declined := Decimals(out, cellsOf(random, texts), '.')
		if done != 8 || declined != slices.ContainsFunc(out, IsDeclined) {
			t.Fatalf("%d are done, and declined is %t for %v", done, declined, out)
		}
		for i, got := range out[:done] {
			want := shortDecimal(texts[i])
			if math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q is read as %v", texts[i], got)
			}
		}
	}
}

func TestScanMatchesItsTwin(t *testing.T) {
	skipWithoutAVX2(t)
	random := newRandom()
	for range 20_000 {
		digits := string(randomText(random, pick(random, "0123456789", "09", "0000001", "0123456789.-/:\xb5"), random.IntN(27)))
		at := random.IntN(len(digits) + 1)
		text := pick(random, "", "-", "+") + digits[:at] + pick(random, "", ".") + digits[at:]
		if random.IntN(2) == 0 {
			exponent := randomText(random, pick(random, "0123456789", "019e.-"), random.IntN(5))
			text += pick(random, "e", "E", "e-", "E+") + string(exponent)
		}
		cells := cellsOf(random, []string{"1.5", text})
		out := make([]number.Scientific, 2)
		done := Scan(out, cells, '.')
		start, end := cells.Span(1)
		if want := number.Scan(cells.Data, start, end, '.'); done != 2 || out[1] != want {
			t.Fatalf("%q is read as %+v, want %+v", text, out[1], want)
		}
	}
}

func TestInstantsMatchTheLibrary(t *testing.T) {
	skipWithoutAVX2(t)
	random := newRandom()
	midnight := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		layout           string
		fields, fraction int
	}{
		{layout: "2006-01-02 15:04", fields: 2},
		{layout: time.DateTime, fields: 3},
		{layout: `"2006-01-02T15:04:05.000Z"`, fields: 3, fraction: 3},
		{layout: "2006-01-02T15:04:05.000000000 in the UTC zone", fields: 3, fraction: 9},
	} {
		var patterns Patterns
		clockAt := strings.Index(test.layout, "15")
		clock := ClockDigits{At: clockAt, Fields: test.fields, Fraction: test.fraction, Origin: midnight.UnixNano()}
		patterns.Learn([]byte(midnight.Format(test.layout)), clock)
		for range 3000 {
			text := []byte(midnight.Add(time.Duration(random.Int64N(int64(24 * time.Hour)))).Format(test.layout))
			if random.IntN(2) == 0 {
				text[random.IntN(len(text))] = pick[byte](random, '0', '2', '4', '6', '9', ':', '/', 'x')
			}
			want, err := time.Parse(test.layout, string(text))
			isSameDay := err == nil && want.Truncate(24*time.Hour).Equal(midnight)

			// The kernel starts at the second cell, and has no pattern for the third.
			out := make([]int64, 3)
			end := Instants(out, 1, cellsOf(random, []string{"", string(text), "x"}), &patterns)
			if isSameDay && (end != 2 || out[1] != want.UnixNano()) || !isSameDay && end != 1 {
				t.Fatalf("%s is read as %v, and the run ends at %d", text, time.Unix(0, out[1]).UTC(), end)
			}
		}
	}
}
