package number

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestEvidence(t *testing.T) {
	for want, texts := range map[Evidence][]string{
		NoNumber:       {"", "pump", "10.0.0.1", "192.168.100.200", "1,23,4"},
		Unmarked:       {"1234", "NaN", "1e5", "1'234"},
		ShowsPoint:     {"2.5", "0.123", "1234.567", "1'234.5"},
		ShowsComma:     {"2,6", "0,123", "\u22121,5", "1 234,5"},
		GroupsByCommas: {"1,234,567", "67,211.9"},
		GroupsByPoints: {"1.234.567", "1.234,5"},
		DoubtfulPoint:  {"1.234", "-999.000"},
		DoubtfulComma:  {"1,234"},
	} {
		for _, text := range texts {
			if got := EvidenceOf([]byte(text)); got != want {
				t.Errorf("%q shows %d, want %d", text, got, want)
			}
		}
	}
}

var allMarks = [...]Mark{BarePoint, BareComma, Point, Comma, Unclear}

func TestMarks(t *testing.T) {
	// The readings are in the order of allMarks. An empty one means that the mark declines.
	for text, readings := range map[string][len(allMarks)]string{
		"12":        {"12", "12", "12", "12", "12"},
		"2.5":       {"2.5", "", "2.5", "", ""},
		"\u22122,5": {"", "-2.5", "", "-2.5", ""},
		"1,234":     {"", "1.234", "1234", "1.234", ""},
		"1.234":     {"1.234", "", "1.234", "1234", ""},
		"1,234,567": {"1234567", "", "1234567", "", ""},
		"1.234,5":   {"", "1234.5", "", "1234.5", ""},
		"1'234":     {"1234", "1234", "1234", "1234", "1234"},
		"1 234":     {"", "1234", "", "1234", ""},
	} {
		for i, mark := range allMarks {
			if got, _ := mark.AppendPlain(nil, []byte(text)); string(got) != readings[i] {
				t.Errorf("mark %d reads %q as %q, want %q", mark, text, got, readings[i])
			}
		}
	}
}

var (
	// markedText is what slowPlain knows: digits, points and commas, after an optional minus.
	markedText   = regexp.MustCompile(`^-?[\d.,]*$`)
	groupedWhole = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)
	swapMarks    = strings.NewReplacer(".", ",", ",", ".")
)

// slowPlain is the twin of Mark.AppendPlain. It returns nothing for a cell that the mark declines.
func slowPlain(mark Mark, text string) string {
	if mark == Unclear && strings.ContainsAny(text, ".,") {
		return ""
	}
	if mark.IsComma() {
		text = swapMarks.Replace(text)
	}
	isBare := mark == BarePoint || mark == BareComma
	isDoubtful := strings.Count(text, ",") == 1 && !strings.Contains(text, ".")
	switch {
	case plainSyntax.MatchString(text):
		return text
	case !groupedWhole.MatchString(text), isBare && isDoubtful:
		return ""
	}
	return strings.ReplaceAll(text, ",", "")
}

func checkMarks(t *testing.T, text string) {
	for _, mark := range allMarks {
		out, ok := mark.AppendPlain([]byte("x"), []byte(text))
		got, keptPrefix := strings.CutPrefix(string(out), "x")
		if _, isNumber := Parse([]byte(got)); !keptPrefix || ok != isNumber || !ok && got != "" {
			t.Fatalf("mark %d reads %q as %q, %t", mark, text, out, ok)
		}
		if want := slowPlain(mark, text); markedText.MatchString(text) && got != want {
			t.Fatalf("mark %d reads %q as %q, want %q", mark, text, got, want)
		}
	}
	underPoint, underComma := slowPlain(Point, text), slowPlain(Comma, text)
	differs := underPoint != "" && underComma != "" && underPoint != underComma
	if markedText.MatchString(text) && EvidenceOf([]byte(text)).IsDoubtful() != differs {
		t.Fatalf("%q reads as %q and %q, but shows %d", text, underPoint, underComma, EvidenceOf([]byte(text)))
	}
}

func FuzzMarks(f *testing.F) {
	for _, seed := range []string{"1,234.5", "-1.234", "1\u202f234,5e3", "\u2212inf", ",", "1,2345"} {
		f.Add(seed)
	}
	f.Fuzz(checkMarks)
}

func TestRandomCellsMatchTheSlowMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"0", "1", "25", "000", "234", ".", ",", ",567", ".890", "-"}
	for range 10_000 {
		var text string
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkMarks(t, text)
	}
}
