package report

import (
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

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

// numberValue returns a number. NaN and the infinities become texts, since JSON has no number for them.
func numberValue(text []byte) Value {
	return Value{Text: string(text), IsNumber: !number.IsNaNOrInfinity(text), IsSet: true}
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
	return quote(v.Text, jsontext.EscapeForHTML(true)), nil
}

// String spells the value for a cell of a table. It escapes control characters, and cuts a long text short.
func (v Value) String() string {
	const longest, ellipsis = 32, "..."
	runes := []rune(fault.Printable(v.Text))
	switch {
	case !v.IsSet:
		return "-"
	case len(runes) > longest && !v.IsNumber:
		return string(runes[:longest-len(ellipsis)]) + ellipsis
	}
	return string(runes)
}

// quote returns text as a JSON string. Each byte that is not UTF-8 becomes the escape \ufffd,
// whereas a real U+FFFD stays unescaped, so the two can be told apart.
func quote(text string, escaping json.Options) []byte {
	quoted := []byte{'"'}
	for text != "" {
		valid := validPrefix(text)
		piece, _ := json.Marshal(valid, escaping, jsontext.EscapeForJS(true)) // It fails only for what is not UTF-8.
		quoted = append(quoted, piece[1:len(piece)-1]...)
		text = text[len(valid):]
		if text != "" {
			quoted = append(quoted, `\ufffd`...)
			text = text[1:]
		}
	}
	return append(quoted, '"')
}

func validPrefix(text string) string {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return text[:i]
		}
	}
	return text
}

// reportSyntax indents, sorts the keys of maps, and leaves the escapes of quote as they are.
var reportSyntax = json.JoinOptions(
	jsonv1.DefaultOptionsV1(),
	jsontext.EscapeForHTML(false),
	jsontext.WithIndent("  "),
	json.WithMarshalers(json.MarshalFunc(func(text string) ([]byte, error) {
		return quote(text, jsontext.EscapeForHTML(false)), nil
	})),
)

func encode[T Check | Comparison](report *T) []byte {
	encoded, _ := json.Marshal(report, reportSyntax) // Nothing in a report can fail.
	return append(encoded, '\n')
}

// align lays rows of cells out as a table.
func align(rows [][]string) string {
	var out strings.Builder
	aligner := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = aligner.Write([]byte(strings.Join(row, "\t") + "\n")) // A builder takes everything.
	}
	_ = aligner.Flush()
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// Report is a *Check or a *Comparison.
type Report interface {
	JSON() []byte
	Text() []byte
}

// Spell returns a report as JSON or as text.
func Spell(report Report, asJSON bool) []byte {
	if asJSON {
		return report.JSON()
	}
	return report.Text()
}
