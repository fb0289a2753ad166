package ndjson

import (
	"bytes"

	"tsthin/internal/number"
)

// NDJSON input may spell NaN and the infinities as bare words, as Python does. In a JSON array, one such word
// would make a browser refuse the whole file. So there the words are put in quotes.

// mayHoldWord is a quick test for nan or inf, in any case. If it is false, appendStrict would change nothing.
// It searches for the letter n, which both words have, and looks whether "f" or "an" follows.
func mayHoldWord(text []byte) bool {
	const lowerCase = 0x20 // setting this bit makes an ASCII letter lower case
	for _, letter := range [...]byte{'n', 'N'} {
		rest := text
		for i := bytes.IndexByte(rest, letter); i >= 0 && i+1 < len(rest); i = bytes.IndexByte(rest, letter) {
			rest = rest[i+1:]
			if next := rest[0] | lowerCase; next == 'f' || next == 'a' && len(rest) > 1 && rest[1]|lowerCase == 'n' {
				return true
			}
		}
	}
	return false
}

// appendStrict appends JSON with its bare words in quotes.
func appendStrict(dst, text []byte) []byte {
	for len(text) > 0 {
		token := firstToken(text)
		text = text[len(token):]
		if number.IsNaNOrInfinity(token) {
			dst = append(append(append(dst, '"'), token...), '"')
		} else {
			dst = append(dst, token...)
		}
	}
	return dst
}

// firstToken returns a string, a bare value, or one byte of what lies between values.
func firstToken(text []byte) []byte {
	if text[0] != '"' {
		end := bytes.IndexAny(text, ",:[]{} \t\r\n")
		if end < 0 {
			return text
		}
		return text[:max(end, 1)]
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:i+1]
		}
	}
	return text
}
