package number

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	plainSyntax = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	wordSyntax  = regexp.MustCompile(`(?i)^[+-]?(nan|inf|infinity)$`)
)

// afterOtherCells puts text between bytes that look like numbers, which a fast path must not take in.
func afterOtherCells(text string) (data []byte, start, end int) {
	return []byte(strings.Repeat("1.", Slack/2) + text + "-5"), Slack, Slack + len(text)
}

func checkParse(t *testing.T, text string) {
	n, ok := Parse([]byte(text))
	isPlain := plainSyntax.MatchString(text)
	if ok != (isPlain || wordSyntax.MatchString(text)) {
		t.Fatalf("Parse(%q) is %t", text, ok)
	}
	if want, _ := strconv.ParseFloat(text, 64); isPlain && math.Float64bits(n.Float) != math.Float64bits(want) {
		t.Fatalf("Parse(%q) = %v, want %v", text, n.Float, want)
	}
	integer, isInteger := new(big.Int).SetString(text, 10)
	mustBeExact := isInteger && integer.Sign() != 0 && (integer.IsInt64() || integer.IsUint64())
	if mustBeExact && string(n.Append(nil)) != integer.String() {
		t.Fatalf("Parse(%q) is spelled %s", text, n.Append(nil))
	}
	if IsUsual([]byte(text)) && (!isPlain || LooksLikeIdentifier([]byte(text))) {
		t.Fatalf("%q is not usual", text)
	}
	spelled, isJSON := AppendJSON(nil, []byte(text))
	isFaithful := jsontext.Value(spelled).IsValid() && SameDecimal(spelled, []byte(text))
	if isJSON != isPlain || isJSON && !isFaithful {
		t.Fatalf("AppendJSON(%q) = %s, %t", text, spelled, isJSON)
	}
}

func checkFastFloats(t *testing.T, text string) {
	want, ok := Parse([]byte(text))
	for _, mark := range []byte{'.', ','} {
		if mark == ',' && strings.Contains(text, ",") {
			continue // That comma would pass for the mark.
		}
		data, start, end := afterOtherCells(strings.ReplaceAll(text, ".", string(mark)))
		for _, fast := range []func([]byte, int, int, byte) (float64, bool){Short, Long} {
			got, took := fast(data, start, end, mark)
			isSame := ok && want.Residual == 0 && math.Float64bits(got) == math.Float64bits(want.Float)
			if took && !isSame {
				t.Fatalf("a fast path reads %q as %v, want %v", data[start:end], got, want)
			}
		}
	}
}

func checkFixed(t *testing.T, text string) {
	data, start, end := afterOtherCells(text)
	for _, scale := range []int{0, 3, 9, 18} {
		want, exact, err := Fixed([]byte(text), scale)
		got, isExact, took := Scan(data, start, end, '.').Fixed(scale)
		if took && (err != nil || isExact != exact || got != want) {
			t.Fatalf("Scan(%q).Fixed(%d) = %d, %t, want %d, %v", text, scale, got, isExact, want, err)
		}
		if exact && !SameDecimal(AppendFixed(nil, want, scale), []byte(text)) {
			t.Fatalf("Fixed(%q, %d) = %d", text, scale, want)
		}
	}
}

func checkAgainstSlowTwins(t *testing.T, text string) {
	checkParse(t, text)
	checkFastFloats(t, text)
	checkFixed(t, text)
}

func FuzzParse(f *testing.F) {
	const seeds = `0 -0 .5 5. . - -. +1 1e5 1e 1_000 0x1p4 1.2.3 NaN -inf 1e400 1e-400 9007199254740993 007.50E+3
		-9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616
		-003671919933728953750 0.000000000000000000 0.30000000000000004 1.2345678.9 1x34567890123456789`
	for seed := range strings.FieldsSeq(seeds) {
		f.Add(seed)
	}
	f.Fuzz(checkAgainstSlowTwins)
}

func TestRandomDecimalsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		f := random.NormFloat64() * math.Pow10(random.IntN(24)-8)
		checkAgainstSlowTwins(t, strconv.FormatFloat(f, "fffe"[random.IntN(4)], random.IntN(24)-1, 64))
		checkAgainstSlowTwins(t, strconv.FormatUint(random.Uint64()>>random.IntN(64), 10))
		for _, f := range []float64{f, math.Round(f), f * 1e6} {
			want, _ := json.Marshal(f)
			if got := AppendFloat([]byte("x"), f, 64)[1:]; !bytes.Equal(got, want) {
				t.Fatalf("%s is written as %s", want, got)
			}
		}
	}
}

func TestJumbledCellsMatchTheSlowTwins(t *testing.T) {
	const alphabet = "00123456789.eE+-,"
	random := rand.New(rand.NewPCG(2, 2))
	for range 30_000 {
		text := strconv.AppendFloat(nil, random.NormFloat64(), "efE"[random.IntN(3)], random.IntN(24), 64)
		for range random.IntN(3) {
			text[random.IntN(len(text))] = alphabet[random.IntN(len(alphabet))]
		}
		checkAgainstSlowTwins(t, string(text[random.IntN(2)*random.IntN(len(text)):]))
	}
}

func TestFastPathsTakeUsualCells(t *testing.T) {
	for _, text := range []string{"7", "-12.5", "1234567.12345678"} {
		data, start, end := afterOtherCells(text)
		if _, took := Short(data, start, end, '.'); !took {
			t.Errorf("Short declines %s", text)
		}
	}
	for _, text := range []string{"7", "1767225600.123", "1767225600123"} {
		data, start, end := afterOtherCells(text)
		if _, _, took := Scan(data, start, end, '.').Fixed(6); !took {
			t.Errorf("Scientific.Fixed declines %s", text)
		}
	}
	const printed = "7 -8.0283694e-3 +1.5E+03 1e9 0.30000000000000004 1.234567890123456789e+00 1767225600.123456789"
	for text := range strings.FieldsSeq(printed) {
		data, start, end := afterOtherCells(text)
		_, tookFloat := Long(data, start, end, '.')
		_, _, tookFixed := Scan(data, start, end, '.').Fixed(9)
		if !tookFloat || !tookFixed {
			t.Errorf("for %s, Long is %t and Scientific.Fixed %t", text, tookFloat, tookFixed)
		}
	}
}

func TestLongRoundsTiesToEven(t *testing.T) {
	for text, want := range map[string]float64{
		"4503599627370496.5":  1 << 52,
		"4503599627370497.5":  1<<52 + 2,
		"4503599627370496.51": 1<<52 + 1,
	} {
		data, start, end := afterOtherCells(text)
		if got, ok := Long(data, start, end, '.'); !ok || got != want {
			t.Errorf("Long(%s) = %f, %t", text, got, ok)
		}
	}
}

// The hardest decimals lie just beside the middle between two floats.
func TestLongRoundsNearTiesCorrectly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		middle := new(big.Float).SetPrec(64).SetFloat64(8 + random.Float64())
		middle.Add(middle, big.NewFloat(0x1p-50))
		checkFastFloats(t, middle.Text('f', 18))
	}
}

func TestFixedRoundsHalfAwayFromZero(t *testing.T) {
	for text, want := range map[string]int64{"1.25": 13, "-1.25": -13, "1.249": 12, "0.05": 1, "4e-2": 0} {
		if got, exact, err := Fixed([]byte(text), 1); got != want || exact || err != nil {
			t.Errorf("Fixed(%s, 1) = %d, %t, %v", text, got, exact, err)
		}
	}
	for text, want := range map[string]error{"-9223372036854775808": nil, "9223372036854775808": ErrRange, "NaN": ErrSyntax} {
		if _, _, err := Fixed([]byte(text), 0); !errors.Is(err, want) {
			t.Errorf("Fixed(%s, 0) gives %v, want %v", text, err, want)
		}
	}
}

func TestWithinUsesDecimalValues(t *testing.T) {
	for operands, want := range map[string]bool{
		"0.3 0.4 0.1":                         true,
		"0.3 0.5 0.1":                         false,
		"1 1.5 2":                             true,
		"NaN 1 2":                             false,
		"9007199254740993 9007199254740992 0": false,
		"3e-30 4e-30 1e-30":                   true,
		"0.3 0.4000000000000000000000001 0.1": false,
	} {
		texts := bytes.Fields([]byte(operands))
		if got := Within(texts[0], texts[1], texts[2]); got != want {
			t.Errorf("Within(%s) is %t", operands, got)
		}
	}
}

func TestLargeIntegersKeepTheirOrder(t *testing.T) {
	ascending := []Number{FromInt(math.MinInt64), FromInt(math.MinInt64 + 1), FromInt(1 << 53), FromInt(1<<53 + 1)}
	ascending = append(ascending, FromUint(math.MaxUint64-1), FromUint(math.MaxUint64))
	for i, a := range ascending {
		for j, b := range ascending {
			if a.Compare(b) != cmp.Compare(i, j) || a.Less(b) != (i < j) {
				t.Errorf("%s and %s are out of order", a.Append(nil), b.Append(nil))
			}
		}
	}
}

func TestWideMatchesBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() int64 { return int64(random.Uint64()) >> random.IntN(64) }
	for range 5000 {
		a, b := draw(), draw()
		c := draw()
		got := WideOf(a).Mul(WideOf(b)).Sub(WideOf(c))
		want := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
		want.Sub(want, big.NewInt(c))
		if nearest, _ := want.Float64(); got.Big().Cmp(want) != 0 || got.Float() != nearest {
			t.Fatalf("%d * %d - %d is %v, or %v", a, b, c, got.Big(), got.Float())
		}
		if scaled := FromInt(a).Scaled(-40); scaled != WideOf(a).Mul(WideOf(1<<40)) {
			t.Fatalf("%d * 2^40 is %v", a, scaled.Big())
		}
	}
}
