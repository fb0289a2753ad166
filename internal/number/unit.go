package number

import (
	"bytes"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// unitAfter matches what may follow a number: W, %, °C, deg C, m/s², m3/h, €. Digits stand only for powers.
var unitAfter = regexp.MustCompile(`^(?:deg |° |% )?[\pL\p{Sc}%‰°℃℉]` +
	`(?:[\pL\p{Sc}%‰°/·²³⁻¹]|[mst][23]|\^-?[1-3]|\(\pL\))*$|^m[23](?:/\pL+)?$`)

// notAUnit matches the endings that look like units but are none, as in 1st, 9am, 0xff and 3 May.
var notAUnit = regexp.MustCompile(`^(?:st|nd|rd|th|[ap]m|[AP]M|x.*|` +
	`(?i:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)|` +
	`(?i:january|february|march|april|june|july|august|september|october|november|december))$`)

const (
	longestUnit = 16 // bytes
	blanks      = " \u00a0\u202f\u2009"
)

// CutUnit splits text such as 41.5 W, 12%, -$5 or ($5.00) into a number and its unit or currency sign.
// The number keeps its separators, and is a number under some mark. Both results may point into text.
func CutUnit(text []byte) (bare, unit []byte, found bool) {
	bare, unit = cutCurrency(text)
	if unit == nil {
		bare, unit = cutUnitAfter(text)
	}
	isNumber := len(unit) > 0 && EvidenceOf(bare) != NoNumber && !IsNaNOrInfinity(bare)
	if !isNumber {
		return nil, nil, false
	}
	return bare, unit, true
}

// cutCurrency takes a sign such as $ or R$ from before the digits. The unit is nil if there is none.
func cutCurrency(text []byte) (bare, unit []byte) {
	const maxLetters = 2
	rest, isNegative := cutMinus(text)
	letters := 0
	for letters < min(maxLetters, len(rest)) && 'A' <= rest[letters] && rest[letters] <= 'Z' {
		letters++
	}
	sign, size := utf8.DecodeRune(rest[letters:])
	if !unicode.Is(unicode.Sc, sign) {
		return nil, nil
	}
	unit = rest[:letters+size]
	bare = bytes.TrimLeft(rest[len(unit):], blanks)
	if isNegative {
		bare = append([]byte("-"), bare...)
	}
	return bare, unit
}

// cutMinus takes off a plus or a minus, or the brackets that mean a minus in accounting, as in ($5.00).
func cutMinus(text []byte) (rest []byte, isNegative bool) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return text[1 : len(text)-1], true
	}
	if rest, found := bytes.CutPrefix(text, []byte(typographicMinus)); found {
		return rest, true
	}
	isNegative, rest = cutSign(text)
	return rest, isNegative
}

// cutUnitAfter splits text after the first digit that is followed by a unit and nothing else. It returns nils if there is
// none.
func cutUnitAfter(text []byte) (bare, unit []byte) {
	if digits, _ := cutMinus(text); len(digits) == 0 || !isDigit(digits[0]) && digits[0] != '.' {
		return nil, nil
	}
	for end := max(len(text)-longestUnit, 1); end < len(text); end++ {
		if !isDigit(text[end-1]) || isDigit(text[end]) || text[end] == '.' || text[end] == ',' {
			continue
		}
		unit = bytes.TrimLeft(text[end:], blanks)
		if unitAfter.Match(unit) && !notAUnit.Match(unit) {
			return text[:end], unit
		}
	}
	return nil, nil
}

// WithoutUnit returns the number in text, if text has the given unit. The unit must be one that CutUnit has returned. For the
// usual cells, this is much quicker than CutUnit.
func WithoutUnit(text []byte, unit string) (bare []byte, found bool) {
	if start, end, ok := SpanBesideUnit(text, unit); ok && IsUsual(text[start:end]) {
		return text[start:end], true
	}
	bare, cellUnit, found := CutUnit(text)
	if !found || string(cellUnit) != unit {
		return nil, false
	}
	return bare, true
}

// SpanBesideUnit returns the bounds of text without its unit, if text ends with the unit or starts with it as a currency sign.
// text[start:end] is not empty, but has not been checked for being a number.
func SpanBesideUnit(text []byte, unit string) (start, end int, ok bool) {
	end = len(text) - len(unit)
	switch {
	case end <= 0:
		return 0, 0, false
	case text[len(text)-1] == unit[len(unit)-1] && string(text[end:]) == unit:
		if text[end-1] == ' ' {
			end--
		}
		return 0, end, end > 0
	case string(text[:len(unit)]) == unit:
		return len(unit), len(text), isCommonCurrency(unit)
	}
	return 0, 0, false
}

// isCommonCurrency reports whether unit is one of the commonest signs that cutCurrency takes from before a number.
func isCommonCurrency(unit string) bool {
	return unit == "$" || unit == "€" || unit == "£" || unit == "¥" || unit == "₹" || unit == "R$"
}
