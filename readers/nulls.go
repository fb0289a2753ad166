package readers

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// nulls are the tokens of --null.
type nulls struct {
	tokens  []string
	numbers []number.Number
	timely  bool // some token would read as a time
}

func newNulls(tokens []string) nulls {
	n := nulls{tokens: tokens}
	for _, token := range tokens {
		if value, ok := number.Parse([]byte(token)); ok {
			n.numbers = append(n.numbers, value)
		}
		n.timely = n.timely || len(n.numbers) > 0 || timestamp.Spelling{}.LooksLikeDate([]byte(token))
	}
	return n
}

func (n *nulls) isToken(text []byte) bool {
	return slices.ContainsFunc(n.tokens, func(token string) bool { return token == string(text) })
}

func (n *nulls) isNumber(value number.Number) bool {
	return slices.ContainsFunc(n.numbers, func(token number.Number) bool {
		return token == value || math.IsNaN(token.Float) && math.IsNaN(value.Float)
	})
}

// isMissing reports what is null in a column of numbers or times.
func (n *nulls) isMissing(text []byte) bool {
	if isNullWord(text) || n.isToken(text) {
		return true
	}
	if len(n.numbers) == 0 {
		return false
	}
	value, ok := number.Parse(text)
	return ok && n.isNumber(value)
}

var nullWords = [][]byte{[]byte("null"), []byte("NA"), []byte("N/A"), []byte("#N/A"), []byte("None"), []byte(`\N`)}

func isNullWord(text []byte) bool {
	if len(text) == 0 || len(text) > 4 || text[0]-'0' <= 9 {
		return len(text) == 0
	}
	return slices.ContainsFunc(nullWords, func(word []byte) bool { return bytes.EqualFold(word, text) })
}

func isBool(text []byte) bool {
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}
