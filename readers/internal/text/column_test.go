package text

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

func columnOf(cells ...string) *Column {
	margin := strings.Repeat("\x00", Margin)
	block := &Block{Data: []byte(margin + strings.Join(cells, "\n") + "\n" + margin)}
	bounds := []uint32{Margin - 1}
	for i, cell := range cells {
		bounds = append(bounds, bounds[i]+uint32(len(cell))+1)
	}
	return new(block.Column(bounds, 1, len(cells)))
}

func wantMisses(t *testing.T, got []int32, want ...int32) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("the misses are %d, want %d", got, want)
	}
}

func TestNumbersMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		wrapping := []string{"%s", `"%s"`, " %s "}[random.IntN(3)]
		var texts, cells []string
		for range random.IntN(12) {
			value := random.NormFloat64() * math.Pow10(random.IntN(6))
			text := strconv.FormatFloat(value, "fffe"[random.IntN(4)], random.IntN(16), 64)
			if random.IntN(8) == 0 {
				text = []string{"", "word", "1.2.3", "-"}[random.IntN(4)]
			}
			texts = append(texts, text)
			cells = append(cells, fmt.Sprintf(wrapping, text))
		}
		var out table.Numbers
		out.Reset(len(cells))
		misses := columnOf(cells...).Numbers(number.BarePoint, &out, nil)
		for i, text := range texts {
			want, err := strconv.ParseFloat(text, 64)
			isRight := out.Floats[i] == want
			isMiss := slices.Contains(misses, int32(i))
			switch {
			case text == "":
				isRight = !isMiss && number.IsNull(out.Floats[i]) && out.HasNull
			case err != nil || isMiss:
				isRight = err != nil && isMiss
			}
			if !isRight {
				t.Fatalf("in %q, %q is read as %v; the misses are %d", cells, text, out.Floats[i], misses)
			}
		}
	}
}

func TestDecimalCommaLeavesPointsToTheCaller(t *testing.T) {
	column := columnOf("1,5", "1.5", "0,25", "7", "1.5e3")
	var numbers table.Numbers
	numbers.Reset(column.Len)
	wantMisses(t, column.Numbers(number.BareComma, &numbers, nil), 1, 4)
	ticks := make([]int64, column.Len)
	wantMisses(t, column.Ticks(number.BareComma, 2, ticks, nil), 1, 4)
	if numbers.Floats[0] != 1.5 || numbers.Floats[2] != 0.25 || ticks[0] != 150 || ticks[3] != 700 {
		t.Errorf("the numbers are %v, and the ticks %d", numbers.Floats, ticks)
	}
}

func TestShortNumbersLeaveOutThoseThatShareAFloat(t *testing.T) {
	out := make([]float64, 5)
	column := columnOf("123456789012345", "9007199254740993", "", "-1.5", "9007199254740993")
	wantMisses(t, column.ShortNumbers(number.BarePoint, out, nil), 1, 2, 4)
	if out[0] != 123456789012345 || out[3] != -1.5 {
		t.Errorf("the numbers are %v", out)
	}
}

func TestTicksLeaveOutWhatNeedsRounding(t *testing.T) {
	out := make([]int64, 5)
	column := columnOf("1.25", `"-3"`, "1.255", "", "1700000000000000.5")
	wantMisses(t, column.Ticks(number.BarePoint, 2, out, nil), 2, 3)
	if out[0] != 125 || out[1] != -300 || out[4] != 170000000000000050 {
		t.Errorf("the ticks are %d", out)
	}
}

func TestInstantsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, layout := range []string{
		time.DateTime, `"` + time.RFC3339Nano + `"`, " 2006-01-02T15:04:05.000 ",
		`"2.1.2006 15:4:5.999999999"`, time.RFC3339Nano + "[Europe/London]",
	} {
		for _, step := range []time.Duration{time.Second, time.Hour, 50 * time.Hour} {
			at := time.Date(2024, 2, 28, 23, 58, 0, 0, time.UTC)
			var cells []string
			for range 300 {
				at = at.Add(time.Duration(random.Int64N(int64(step))))
				cells = append(cells, at.Format(layout))
			}
			cells[200] = strings.Replace(cells[199], ":", ":7", 1)
			out := make([]int64, len(cells))
			wantMisses(t, columnOf(cells...).Instants(new(timestamp.Clock), out, nil), 200)
			for i, cell := range cells {
				if want, err := time.Parse(layout, cell); err == nil && out[i] != want.UnixNano() {
					t.Fatalf("%s is read as %v", cell, time.Unix(0, out[i]).UTC())
				}
			}
		}
	}
}

func TestTextsArePeeledButNotUnescaped(t *testing.T) {
	column := columnOf("bare", ` "quoted" `, "", `""`, `"a""b"`, "\ttab", `" inner"`)
	column.Escape = '"'
	var out table.Texts
	wantMisses(t, column.Texts(&out, nil), 4, 5, 6)
	if string(out.At(0)) != "bare" || string(out.At(1)) != "quoted" || !out.IsNull(2) || !out.IsNull(3) {
		t.Errorf("the spans are %v", out.Spans)
	}

	column = columnOf(`""`, "")
	column.JSON = true
	misses := column.Texts(&out, nil)
	if out.IsNull(0) && !slices.Contains(misses, 0) || !out.IsNull(1) {
		t.Errorf("an empty JSON string and a null have the spans %v", out.Spans)
	}
}

const benchmarkRows = 4096

// BenchmarkDecimals times simd.Decimals beside its twin.
func BenchmarkDecimals(b *testing.B) {
	column := columnOf(slices.Repeat([]string{"1.25", "-273.15", "101325", "0.000417"}, benchmarkRows/4)...)
	out := make([]float64, column.Len)
	b.Run("kernel", func(b *testing.B) {
		for b.Loop() {
			if done, _ := simd.Decimals(out, &column.Cells, '.'); done == 0 {
				b.Skip("this build has no kernel")
			}
		}
	})
	b.Run("twin", func(b *testing.B) {
		for b.Loop() {
			for i := range out {
				start, end := column.Span(i)
				out[i], _ = number.Short(column.Data, start, end, '.')
			}
		}
	})
}

// BenchmarkScan times simd.Scan beside its twin.
func BenchmarkScan(b *testing.B) {
	cells := []string{"63.78356339574287", "-0.9417598552675203", "1767225600003", "1767225600003000001"}
	column := columnOf(slices.Repeat(cells, benchmarkRows/4)...)
	out := make([]number.Scientific, column.Len)
	b.Run("kernel", func(b *testing.B) {
		for b.Loop() {
			if simd.Scan(out, &column.Cells, '.') == 0 {
				b.Skip("this build has no kernel")
			}
		}
	})
	b.Run("twin", func(b *testing.B) {
		for b.Loop() {
			for i := range out {
				start, end := column.Span(i)
				out[i] = number.Scan(column.Data, start, end, '.')
			}
		}
	})
}

// BenchmarkInstants times simd.Instants beside its twin.
func BenchmarkInstants(b *testing.B) {
	column := columnOf(slices.Repeat([]string{"2024-01-01T12:34:56.789Z"}, benchmarkRows)...)
	out := make([]int64, column.Len)
	clock := new(timestamp.Clock)
	column.Instants(clock, out, nil) // This teaches the clock.
	b.Run("kernel", func(b *testing.B) {
		for b.Loop() {
			if end := clock.RecallRun(out, 0, &column.Cells); end == 0 {
				b.Skip("this build has no kernel")
			}
		}
	})
	b.Run("twin", func(b *testing.B) {
		for b.Loop() {
			for i := range out {
				start, end := column.Span(i)
				out[i], _ = clock.Recall(column.Data, start, end)
			}
		}
	})
}
