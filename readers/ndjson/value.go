package ndjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// The functions here return the end of the value at data[at], or zero if it is
// not one that they know to be valid. A line end and a margin must follow it.

const ones, highBits = 0x0101010101010101, 0x8080808080808080

func word(data []byte, at int) uint64 { return binary.LittleEndian.Uint64(data[at : at+8]) }

func (s *scanner) stringEnd(data []byte, at int) int {
	for at++; ; {
		w := word(data, at)
		quotes, slashes := w^ones*'"', w^ones*'\\'
		// The lowest flag is exact; borrows can only set false ones above it.
		special := ((quotes - ones) | (slashes - ones) | (w - ones*' ')) &^ w & highBits
		if special == 0 {
			at += 8
			continue
		}
		switch at += bits.TrailingZeros64(special) / 8; data[at] {
		case '"':
			return at + 1
		case '\\':
			size := escapeSize(data[at : at+6])
			if size == 0 {
				return 0
			}
			at, s.escapes = at+size, true
		default:
			return 0
		}
	}
}

func escapeSize(escape []byte) int {
	switch escape[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		if len(bytes.TrimLeft(escape[2:], "0123456789abcdefABCDEF")) == 0 {
			return 6
		}
	}
	return 0
}

func digitsEnd(data []byte, at int) int {
	for {
		w := word(data, at) ^ ones*'0'
		if others := (w + ones*0x76 | w) & highBits; others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
		at += 8
	}
}

func numberEnd(data []byte, at int) int {
	if data[at] == '-' {
		at++
	}
	end := digitsEnd(data, at)
	if end == at || data[at] == '0' && end > at+1 {
		return 0
	}
	if data[end] == '.' {
		if at, end = end+1, digitsEnd(data, end+1); end == at {
			return 0
		}
	}
	if data[end]|0x20 == 'e' {
		if at = end + 1; data[at] == '+' || data[at] == '-' {
			at++
		}
		if end = digitsEnd(data, at); end == at {
			return 0
		}
	}
	return end
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 }

// wordEnd needs no margin. It returns at itself if no letter stands there, after an optional minus.
func wordEnd(data []byte, at int) int {
	end := at
	for end < len(data) && (isLetter(data[end]) || end == at && data[end] == '-') {
		end++
	}
	if end == at+1 && data[at] == '-' {
		return at
	}
	return end
}

func (s *scanner) scalarEnd(data []byte, at int) int {
	if data[at] == '"' {
		return s.stringEnd(data, at)
	}
	if end := numberEnd(data, at); end > 0 {
		return end
	}
	end := wordEnd(data, at)
	if text := data[at:end]; string(text) == "null" || string(text) == "true" || string(text) == "false" || number.IsWord(text) {
		return end
	}
	return 0
}

func (s *scanner) flatArrayEnd(data []byte, at int) int {
	if data[at+1] == ']' {
		return at + 2
	}
	for {
		if at++; data[at] == ' ' {
			at++
		}
		switch at = s.scalarEnd(data, at); {
		case at > 0 && data[at] == ']':
			return at + 1
		case at == 0 || data[at] != ',':
			return 0
		}
	}
}

func isNull(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" }

func kindOf(raw []byte) table.CellKind {
	if isNull(raw) {
		return table.Null
	}
	switch raw[0] {
	case '"':
		return table.String
	case 't', 'f':
		return table.Bool
	case '[', '{':
		return table.JSON
	}
	return table.Number
}

// cell turns a valid value into a cell. What has to be unescaped is appended to scratch.
func cell(raw []byte, scratch *[]byte) table.Cell {
	c := table.Cell{Kind: kindOf(raw), Text: raw, Raw: raw}
	switch c.Kind {
	case table.Null:
		return table.Cell{}
	case table.String:
		if c.Text = raw[1 : len(raw)-1]; bytes.IndexByte(raw, '\\') >= 0 {
			start := len(*scratch)
			// Half a surrogate pair becomes U+FFFD. Bytes that are not UTF-8 are left for the writer to judge.
			if *scratch, _ = jsontext.AppendUnquote(*scratch, raw); utf8.Valid(raw) {
				c.Text = (*scratch)[start:]
			}
		}
	}
	return c
}
