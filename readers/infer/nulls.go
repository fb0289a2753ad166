package infer

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/timestamp"
)

// Nulls are the tokens of --null. They never change.
type Nulls struct {
	tokens []string
	// Numbers are the values of the tokens that are numbers. They match in any spelling.
	Numbers []number.Number
	// MayBeDate says that some token would also read as a date-time.
	MayBeDate bool
	// MayBeAmount says that some token would also read as a number with a unit.
	MayBeAmount bool
}

// NewNulls parses the tokens.
func NewNulls(tokens []string) Nulls {
	n := Nulls{tokens: tokens}
	for _, token := range tokens {
		value, isNumber := number.Parse([]byte(token))
		if isNumber {
			n.Numbers = append(n.Numbers, value)
		}
		isDate := timestamp.Spelling{}.LooksLikeDate([]byte(token))
		n.MayBeDate = n.MayBeDate || isDate
		_, _, isAmount := number.CutUnit([]byte(token))
		n.MayBeAmount = n.MayBeAmount || isAmount
	}
	return n
}

// HasTokens reports whether --null was given.
func (n *Nulls) HasTokens() bool { return len(n.tokens) > 0 }

// IsToken reports whether text is one of the tokens. Such a cell is null in a column of any kind.
func (n *Nulls) IsToken(text []byte) bool {
	return slices.ContainsFunc(n.tokens, func(token string) bool { return token == string(text) })
}

// IsNumber reports whether a number equals one of the tokens.
func (n *Nulls) IsNumber(value number.Number) bool {
	return slices.ContainsFunc(n.Numbers, func(token number.Number) bool {
		return token == value || math.IsNaN(token.Float) && math.IsNaN(value.Float)
	})
}

// IsMissing reports whether text is null in a column of numbers or times.
func (n *Nulls) IsMissing(text []byte) bool {
	if IsNullWord(text) || n.IsToken(text) {
		return true
	}
	if len(n.Numbers) == 0 {
		return false
	}
	value, isNumber := number.Parse(text)
	return isNumber && n.IsNumber(value)
}

var nullWords = [][]byte{[]byte("null"), []byte("NA"), []byte("N/A"), []byte("#N/A"), []byte("None"), []byte(`\N`)}

const longestNullWord = 4

// IsNullWord reports an empty text, or one of the usual words for a missing value, in any case.
func IsNullWord(text []byte) bool {
	if len(text) == 0 {
		return true
	}
	if len(text) > longestNullWord || '0' <= text[0] && text[0] <= '9' {
		return false
	}
	return slices.ContainsFunc(nullWords, func(word []byte) bool { return bytes.EqualFold(word, text) })
}
