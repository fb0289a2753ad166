package condition

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

var schema = &table.Schema{Columns: []table.Column{
	{Name: "v", Kind: table.NumberColumn},
	{Name: "s", Kind: table.TextColumn},
	{Name: "at", Kind: table.TimeColumn},
	{Name: "v>0, s", Kind: table.TextColumn},
}}

func bind(text string) (*Test, error) {
	c, err := Parse("--where", text)
	if err != nil {
		return nil, err
	}
	return c.Bind(schema)
}

func mustBind(t *testing.T, text string) *Test {
	t.Helper()
	test, err := bind(text)
	if err != nil {
		t.Fatal(err)
	}
	return test
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func TestTheLongestNameIsTheColumn(t *testing.T) {
	for text, want := range map[string]int{"v>0": 0, " V <= 1": 0, "s=v>0": 1, "s= =x": 1, "at>2026-01-31": 2, "v>0, s!=a=b": 3} {
		if got := mustBind(t, text).Column; got != want {
			t.Errorf("%s is about column %d, want %d", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"", "v", "=1", "w=1", "v>warm", "v=NaN", "v>", "s~", "s~(", "s==a", "s=~a", "s<>a", "at>noon"} {
		if _, err := bind(text); err == nil || fault.KindOf(err) != fault.KindUsage {
			t.Errorf("%q: got %v, want a usage error", text, err)
		}
	}
}

// slowMeets judges a cell by its text, of which "-" is null. compare is for a value and a cell that are both there.
func slowMeets(cell, sign, value string, compare func(a, b string) int) bool {
	switch {
	case value == "":
		return (cell == "-") == (sign == "=")
	case cell == "-" || cell == "NaN":
		return sign[0] == '!'
	case strings.HasSuffix(sign, "~"):
		return regexp.MustCompile(value).MatchString(cell) == (sign == "~")
	case sign == "!=":
		return compare(cell, value) != 0
	}
	return strings.Contains(sign, []string{"<", "=", ">"}[compare(cell, value)+1])
}

func compareExactly(a, b string) int {
	x, _, _ := big.ParseFloat(a, 10, 200, big.ToNearestEven)
	y, _, _ := big.ParseFloat(b, 10, 200, big.ToNearestEven)
	return x.Cmp(y)
}

// drawCase returns a condition on a column, some cells, and the rows that meet it.
func drawCase(random *rand.Rand, column string, values []string) (text string, cells []string, want []int32) {
	signs := []string{"=", "!=", "<", "<=", ">", ">="}
	odd := []string{"-", "NaN"}
	compare := compareExactly
	if column == "s" {
		signs = append(signs, "~", "!~")
		odd = []string{"-", ""}
		compare = strings.Compare
	}
	sign := pick(random, signs...)
	value := pick(random, values...)
	if random.IntN(8) == 0 {
		sign = pick(random, "=", "!=")
		value = ""
	}
	from := slices.Concat(values, odd)
	pool := []string{pick(random, from...), pick(random, from...), pick(random, from...)}
	for row := range random.Int32N(200) {
		cells = append(cells, pick(random, pool...))
		if slowMeets(cells[row], sign, value, compare) {
			want = append(want, row)
		}
	}
	return column + sign + value, cells, want
}

func allRows(cells []string) []int32 {
	rows := make([]int32, len(cells))
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func TestNumbersAgreeWithSlowTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []string{"0", "-0", "0.1", "10", "10.0", "-3", "Inf", "-Inf", "9007199254740992", "9007199254740993"}
	for range 3000 {
		text, cells, want := drawCase(random, "v", values)
		var column table.Numbers
		var points []number.Number
		for _, cell := range cells {
			value, isNumber := number.Parse([]byte(cell))
			if !isNumber {
				value.Float = number.Null()
			}
			column.Push(value)
			if !math.IsNaN(value.Float) {
				points = append(points, value)
			}
		}
		test := mustBind(t, text)
		if got := test.NewMatcher().Numbers(allRows(cells), &column); !slices.Equal(got, want) {
			t.Fatalf("%s on %v: got %v, want %v", text, cells, got, want)
		}
		summary := Summary{NoNulls: !column.HasNull, OnlyNulls: column.Points() == 0, NoNaN: !slices.Contains(cells, "NaN")}
		if len(points) > 0 {
			summary.HasNumbers = true
			summary.Least, summary.Greatest = slices.MinFunc(points, number.Number.Compare), slices.MaxFunc(points, number.Number.Compare)
		}
		if len(want) > 0 && !test.MayMeet(summary) {
			t.Fatalf("%s rules out %v", text, cells)
		}
	}
}

func TestTextsAgreeWithSlowTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := []string{"a", "ab", "a\x00", "b$", "é", "sixteen-bytes-ab", "sixteen-bytes-abc", strings.Repeat("ab", 200)}
	for range 1500 {
		text, cells, want := drawCase(random, "s", values)
		isDictionary := random.IntN(2) == 0
		base := []byte{0}
		spans := make([]table.Span, len(cells))
		for row, cell := range cells {
			if first := slices.Index(cells, cell); isDictionary && first < row {
				spans[row] = spans[first]
			} else if cell != "-" {
				spans[row] = table.Span{Start: uint32(len(base)), End: uint32(len(base) + len(cell))}
				base = append(base, cell...)
			}
		}
		test := mustBind(t, text)
		if got := test.NewMatcher().Texts(allRows(cells), &table.Texts{Spans: spans, Base: base}); !slices.Equal(got, want) {
			t.Fatalf("%q on %q: got %v, want %v", text, cells, got, want)
		}
		points := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "-" })
		if len(want) == 0 || len(points) == 0 {
			continue
		}
		least, greatest := slices.Min(points), slices.Max(points)
		summary := Summary{NoNulls: len(points) == len(cells), HasTexts: true, LeastText: []byte(least), GreatestText: []byte(greatest)}
		if !test.MayMeet(summary) {
			t.Fatalf("%q rules out %q", text, cells)
		}
	}
}

func TestSummariesRuleOut(t *testing.T) {
	fives := Summary{NoNulls: true, NoNaN: true, HasNumbers: true, Least: number.FromInt(5), Greatest: number.FromInt(5)}
	words := Summary{HasTexts: true, LeastText: []byte("b"), GreatestText: []byte("d")}
	cases := map[string]Summary{"v>5": fives, "v!=5": fives, "v=": fives, "v!=": {OnlyNulls: true}, "s=a": words, "s>e": words}
	for text, summary := range cases {
		if mustBind(t, text).MayMeet(summary) {
			t.Errorf("%s does not rule out %+v", text, summary)
		}
	}
	if !mustBind(t, "s=dog").MayMeet(words) {
		t.Error("a bound that may be cut short rules out a text that starts with it")
	}
}

func TestHoursAgreeWithTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		zone, err := timestamp.LoadZone(pick(random, "UTC", "America/New_York", "Australia/Lord_Howe"))
		if err != nil {
			t.Fatal(err)
		}
		from := fmt.Sprintf("%02d:30", random.IntN(24))
		to := fmt.Sprintf("%02d:00", random.IntN(25))
		hours, err := ParseHours(from + "-" + to)
		if err != nil {
			t.Fatal(err)
		}
		matcher := hours.NewMatcher(timestamp.Axis{Numeric: true, Unit: time.Millisecond, Zone: zone})
		for range 300 {
			millis := (random.Int64N(2e6)-5e5)*1800_000 - random.Int64N(2)
			clock := time.UnixMilli(millis).In(zone.Location()).Format("15:04")
			want := clock >= from && clock < to || to < from && (clock >= from || clock < to)
			if matcher.Holds(millis) != want {
				t.Fatalf("%s-%s at %s: want %t", from, to, clock, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"v>=1", "s!~^a", "at<2026-01-31", "v>0, s=", "22:00-6:00:30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := bind(text); err != nil && fault.KindOf(err) != fault.KindUsage {
			t.Fatalf("%v is no usage error", err)
		}
		if hours, err := ParseHours(text); err == nil && (hours.length <= 0 || hours.length > secondsPerDay) {
			t.Fatalf("%q lasts %d seconds", text, hours.length)
		}
	})
}
