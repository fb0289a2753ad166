package number

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	plainSyntax = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	wordSyntax  = regexp.MustCompile(`(?i)^[+-]?(nan|inf|infinity)$`)
)

func checkAgainstTheLibrary(t *testing.T, text string) {
	n, ok := Parse([]byte(text))
	plain := plainSyntax.MatchString(text)
	if ok != (plain || wordSyntax.MatchString(text)) {
		t.Fatalf("Parse(%q) is %t", text, ok)
	}
	if want, _ := strconv.ParseFloat(text, 64); plain && math.Float64bits(n.Float) != math.Float64bits(want) {
		t.Fatalf("Parse(%q) = %v, want %v", text, n.Float, want)
	}
	if i, isInteger := new(big.Int).SetString(text, 10); isInteger && i.Sign() != 0 && (i.IsInt64() || i.IsUint64()) && string(n.Append(nil)) != i.String() {
		t.Fatalf("Parse(%q) is spelled %s", text, n.Append(nil))
	}
	if IsUsual([]byte(text)) && (!plain || LooksLikeIdentifier([]byte(text))) {
		t.Fatalf("%q is not usual", text)
	}
	// The bytes around a cell must not matter.
	data := []byte(strings.Repeat("1.", Slack/2) + text + "-5")
	for _, fast := range []func([]byte, int, int, byte) (float64, bool){Short, Long} {
		if got, took := fast(data, Slack, Slack+len(text), '.'); took && (!ok || Number{Float: got} != n || math.Signbit(got) != math.Signbit(n.Float)) {
			t.Fatalf("a fast path reads %q as %v, want %v", text, got, n)
		}
	}
	for _, scale := range []int{0, 3, 9, 18} {
		got, took := ShortFixed(data, Slack, Slack+len(text), '.', scale)
		want, exact, err := Fixed([]byte(text), scale)
		if took && (err != nil || !exact || got != want) {
			t.Fatalf("ShortFixed(%q, %d) = %d, want %d, %v", text, scale, got, want, err)
		}
		if exact && !SameDecimal(AppendFixed(nil, want, scale), []byte(text)) {
			t.Fatalf("Fixed(%q, %d) = %d", text, scale, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for seed := range strings.FieldsSeq("0 -0 .5 5. . - -. +1 1e5 1e 1_000 0x1p4 1.2.3 NaN -inf 1e400 1e-400 9007199254740993 " +
		"-9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616 0.000000000000000000 0.30000000000000004") {
		f.Add(seed)
	}
	f.Fuzz(checkAgainstTheLibrary)
}

func TestRandomDecimalsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		f := random.NormFloat64() * math.Pow10(random.IntN(24)-8)
		checkAgainstTheLibrary(t, strconv.FormatFloat(f, "fffe"[random.IntN(4)], random.IntN(24)-1, 64))
		for _, f := range []float64{f, math.Round(f), f * 1e6} {
			if want, _ := json.Marshal(f); !bytes.Equal(AppendFloat([]byte("x"), f, 64)[1:], want) {
				t.Fatalf("%s is written as %s", want, AppendFloat(nil, f, 64))
			}
		}
		checkAgainstTheLibrary(t, strconv.FormatUint(random.Uint64()>>random.IntN(64), 10))
	}
}

func TestLongRoundsTiesToEven(t *testing.T) {
	for text, want := range map[string]float64{"4503599627370496.5": 1 << 52, "4503599627370497.5": 1<<52 + 2, "4503599627370496.51": 1<<52 + 1} {
		if got, ok := Long(append(bytes.Repeat([]byte{0}, Slack), text...), Slack, Slack+len(text), '.'); !ok || got != want {
			t.Errorf("Long(%s) = %f, %t", text, got, ok)
		}
	}
}

func TestSeparators(t *testing.T) {
	for _, c := range []struct {
		text  string
		shows Evidence
		mark  Mark
		plain string
	}{
		{"1,234", DoubtfulComma, BarePoint, ""}, {"1.234", DoubtfulPoint, BareComma, ""}, {"1.234", DoubtfulPoint, BarePoint, "1.234"},
		{"1,234,567", GroupsByCommas, BarePoint, "1234567"}, {"1.234,5", GroupsByPoints, BareComma, "1234.5"}, {"2.5", ShowsPoint, Unclear, ""},
		{"67,211.9", GroupsByCommas, Point, "67211.9"}, {"1.234,5", GroupsByPoints, Comma, "1234.5"}, {"2,6", ShowsComma, Comma, "2.6"},
		{"1,234", DoubtfulComma, Point, "1234"}, {"1,234", DoubtfulComma, Comma, "1.234"}, {"0,123", ShowsComma, Comma, "0.123"},
		{"1'234.5", ShowsPoint, Point, "1234.5"}, {"\u22121,5", ShowsComma, Comma, "-1.5"}, {"10.0.0.1", NoNumber, Point, ""}, {"1,23,4", NoNumber, Comma, ""},
	} {
		if plain, _ := c.mark.AppendPlain(nil, []byte(c.text)); string(plain) != c.plain || EvidenceOf([]byte(c.text)) != c.shows {
			t.Errorf("%s is read as %q and shows %d", c.text, plain, EvidenceOf([]byte(c.text)))
		}
	}
}

func TestWideMatchesBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b, c := int64(random.Uint64())>>random.IntN(64), int64(random.Uint64())>>random.IntN(64), int64(random.Uint64())
		got, want := WideOf(a).Mul(WideOf(b)).Sub(WideOf(c)), big.NewInt(a)
		want.Sub(want.Mul(want, big.NewInt(b)), big.NewInt(c))
		if near, _ := want.Float64(); got.Big().Cmp(want) != 0 || got.Float() != near {
			t.Fatal(fmt.Sprint(a, "*", b, "-", c), "is", got.Big(), got.Float())
		}
	}
}
