package report

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"tsthin/internal/timestamp"
)

const awkwardText = "a<b>&\"\\\n\x01\u2028é\xff\ufffd\xc3"

func standardJSON[T Check | Comparison](t *testing.T, report *T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestJSONIsSpelledAsByTheStandardLibrary(t *testing.T) {
	check := &Check{
		Columns: []Column{{Name: awkwardText, Least: textValue(awkwardText), Greatest: floatValue(math.Inf(1))}},
		Cases:   Cases{Gaps: []Case{{Place: awkwardText, Length: floatValue(1e21)}}, BadRows: []Case{}},
	}
	if got, want := check.JSON(), standardJSON(t, check); !bytes.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	comparison := NewComparison(3, 4, timestamp.Axis{})
	comparison.PixelError = 1e-7
	comparison.Details = []Detail{{Series: map[string]string{"z": "", "m": "1", "a<b": awkwardText}}}
	if got, want := comparison.JSON(), standardJSON(t, comparison); !bytes.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	got, _ := textValue(awkwardText).MarshalJSON()
	if want, _ := json.Marshal(awkwardText); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestJudge(t *testing.T) {
	withNulls := []Column{{Nulls: 1}}
	for name, c := range map[string]struct {
		report      Check
		gates, want []string
	}{
		"by default":     {report: Check{filled: true, Gaps: 1, Columns: withNulls}, gates: DefaultGates, want: []string{"gaps"}},
		"chosen":         {report: Check{filled: true, Gaps: 1, Columns: withNulls}, gates: []string{"nulls"}, want: []string{"nulls"}},
		"under any gate": {report: Check{filled: true, Empty: true}, gates: []string{"nulls"}, want: []string{"empty"}},
		"under none":     {report: Check{filled: true, Empty: true, Mismatches: []string{"a"}}},
		"unread":         {report: Check{Mismatches: []string{"a"}}, want: []string{"manifest"}},
	} {
		if got := c.report.Judge(c.gates); !slices.Equal(got, c.want) {
			t.Errorf("%s: fails on %q, want %q", name, got, c.want)
		}
	}
}

func TestTheEarlierRowIsNamedBriefly(t *testing.T) {
	for want, c := range map[string]Case{
		"line 3":  {Place: "a.csv:9", Other: "a.csv:3"},
		"row 3":   {Place: "a.parquet: row 9", Other: "a.parquet: row 3"},
		"b.csv:3": {Place: "a.csv:9", Other: "b.csv:3"},
	} {
		if got := c.otherLine(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
