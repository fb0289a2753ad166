package parquetmeta

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// members holds the members of a JSON object, without decoding their values.
type members = map[string]jsontext.Value

// sameJSON compares two JSON values, ignoring spacing, escapes and the order of members.
func sameJSON(a, b jsontext.Value) bool {
	if string(a) == string(b) {
		return true
	}
	a = a.Clone()
	b = b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && string(a) == string(b)
}

var stringOrNonFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// unmarshalPython is json.Unmarshal for JSON that Python wrote. The NaN and Infinity in such JSON are read as null.
func unmarshalPython[T any](text string, into *T) error {
	if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		text = stringOrNonFinite().ReplaceAllStringFunc(text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return "null"
		})
	}
	return json.Unmarshal([]byte(text), into)
}

// respell encodes the content of an item as JSON, or returns "" if that fails. Unchanged content keeps its original text.
func respell[T any](content *T, original string) string {
	var before T
	if unmarshalPython(original, &before) == nil && reflect.DeepEqual(content, &before) {
		return original
	}
	text, err := json.Marshal(content, json.Deterministic(true))
	if err != nil {
		return ""
	}
	return string(text)
}

func quoteJSON(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // The only error is invalid UTF-8, which AppendQuote replaces.
	return quoted
}
