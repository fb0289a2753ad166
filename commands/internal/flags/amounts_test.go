package flags

import (
	"fmt"
	"strings"
	"testing"

	"tsthin/internal/table"
)

// spellAmounts returns the amount of each column but the time, or the error.
func spellAmounts(texts ...string) string {
	schema := &table.Schema{Columns: []table.Column{{Name: "time"}, {Name: "t1"}, {Name: "t2"}, {Name: "a=b, c"}}}
	var amounts Amounts
	if err := PerColumnOrPercentage(&amounts).store(&Flag{Name: "limit", texts: texts}); err != nil {
		return err.Error()
	}
	byColumn, err := amounts.Resolve(schema, []int{1, 2, 3}, "value column")
	if err != nil {
		return err.Error()
	}
	var spelled []string
	for column := 1; column <= 3; column++ {
		text := string(byColumn[column].Digits)
		if byColumn[column].IsPercentage {
			text += "%"
		}
		spelled = append(spelled, text)
	}
	return fmt.Sprintf("<%s>", strings.Join(spelled, "|"))
}

func TestAmounts(t *testing.T) {
	for line, want := range map[string]string{
		"0.50":            "<0.50|0.50|0.50>",
		"t1=1;2%":         "<1|2%|2%>",
		"t1=1,0.5":        "<1|0.5|0.5>",
		"3,t1,t2 = 1":     "<1|1|3>",
		"t2=1,t*=2":       "<2|1|>",
		"*=1,t*=2":        "<2|2|1>",
		"a=b, c=1e3,t1=0": "<0||1e3>",
		"t1=0,5":          "write t1=0.5",
		"1;2":             "more than one number",
		"t1=1,T1=2":       "more than once",
		"t1=1,t2=-1":      `"t2=-1" must be`,
		"t1=inf":          "must be",
		"t1=1,":           "must be",
		"t1":              "must be",
		"=1":              "must be",
		"":                "must be",
		"time=1":          `"time" names no value column`,
		"x*=1":            "no column matches",
	} {
		if got := spellAmounts(strings.Split(line, ";")...); !strings.Contains(got, want) {
			t.Errorf("%q gives %s; want %s", line, got, want)
		}
	}
}

func FuzzAmounts(f *testing.F) {
	f.Add("1,t*=2%,a=b, c=3")
	f.Fuzz(func(t *testing.T, text string) {
		got := spellAmounts(text)
		if !strings.HasPrefix(got, "--limit") && (got == "<||>" || !strings.HasPrefix(got, "<")) {
			t.Fatalf("%q gives neither an amount nor an error that names the flag: %s", text, got)
		}
	})
}
