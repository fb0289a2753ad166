// Package report words what check and compare found, for people and as JSON.
package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"text/tabwriter"

	"tsthin/internal/fault"
	"tsthin/internal/number"
)

// Value is a number or a text, as JSON has it. The zero Value is null.
type Value struct {
	Text     string
	IsNumber bool
	IsSet    bool
}

func textValue(text string) Value { return Value{Text: text, IsSet: true} }

func numberValue(text []byte) Value {
	return Value{Text: string(text), IsNumber: !number.IsWord(text), IsSet: true}
}

func floatValue(f float64) Value { return numberValue(number.AppendFloat(nil, f, 64)) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case !v.IsSet:
		return []byte("null"), nil
	case v.IsNumber:
		return []byte(v.Text), nil
	}
	return json.Marshal(v.Text)
}

// String is for people.
func (v Value) String() string {
	const longest = 32
	switch runes := []rune(fault.Printable(v.Text)); {
	case !v.IsSet:
		return "-"
	case len(runes) > longest && !v.IsNumber:
		return string(runes[:longest-3]) + "..."
	default:
		return string(runes)
	}
}

func encode[T Check | Comparison](report *T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(report) // Nothing in a report can fail.
	return out.Bytes()
}

// columns aligns rows of cells.
func columns(rows [][]string) string {
	var out strings.Builder
	aligner := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = aligner.Write([]byte(strings.Join(row, "\t") + "\n"))
	}
	_ = aligner.Flush()
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}
