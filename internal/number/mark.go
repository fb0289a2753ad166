package number

import "bytes"

// Mark is the decimal mark of a column.
type Mark uint8

// The marks. Undecided reads a point, and has no answer for a cell that holds a comma.
const (
	Undecided Mark = iota
	Point
	Comma
)

// Byte returns the character that m reads as the decimal mark.
func (m Mark) Byte() byte {
	if m == Comma {
		return ','
	}
	return '.'
}

// groupSeparators are those that can never be a decimal mark.
var groupSeparators = []string{"\u00a0", "\u202f", "\u2009", "'", "\u2019"}

const typographicMinus = "\u2212"

// AppendPlain appends a number as Parse reads it: with a decimal point and no
// thousands separators. It fails for text that is no number under m.
func (m Mark) AppendPlain(dst, text []byte) ([]byte, bool) {
	start := len(dst)
	if rest, ok := bytes.CutPrefix(text, []byte(typographicMinus)); ok {
		dst, text = append(dst, '-'), rest
	} else if _, rest := cutSign(text); len(rest) < len(text) {
		dst, text = append(dst, text[0]), rest
	}
	group, text := leadingDigits(text)
	dst = append(dst, group...)
	if separator := m.separatorAt(text); separator != "" {
		if len(group) == 0 || len(group) > 3 || group[0] == '0' {
			return dst[:start], false
		}
		for bytes.HasPrefix(text, []byte(separator)) {
			if group, text = leadingDigits(text[len(separator):]); len(group) != 3 {
				return dst[:start], false
			}
			dst = append(dst, group...)
		}
	}
	if len(text) > 0 && text[0] == m.Byte() {
		dst, text = append(dst, '.'), text[1:]
	} else if len(text) > 0 && (text[0] == '.' || isDigit(text[0])) {
		return dst[:start], false
	}
	dst = append(dst, text...)
	var d decimal
	if !d.read(dst[start:]) && !IsWord(dst[start:]) {
		return dst[:start], false
	}
	return dst, true
}

func (m Mark) separatorAt(text []byte) string {
	switch {
	case len(text) == 0 || text[0] == m.Byte():
		return ""
	case m == Point && text[0] == ',':
		return ","
	case m == Comma && text[0] == '.':
		return "."
	case m == Comma && text[0] == ' ':
		return " "
	}
	for _, separator := range groupSeparators {
		if bytes.HasPrefix(text, []byte(separator)) {
			return separator
		}
	}
	return ""
}

// Evidence is what a cell tells about its file's decimal mark.
type Evidence uint8

// The kinds of evidence.
const (
	NoNumber      Evidence = iota
	Unmarked               // 1234, NaN
	ShowsPoint             // 2.6, 1,234,567
	ShowsComma             // 2,6, 1.234,5
	DoubtfulPoint          // 1.234
	DoubtfulComma          // 1,234
)

// EvidenceOf reads text under both marks.
func EvidenceOf(text []byte) Evidence {
	var buffer [48]byte
	_, point := Point.AppendPlain(buffer[:0], text)
	if point && !bytes.ContainsAny(text, ".,") {
		return Unmarked
	}
	_, comma := Comma.AppendPlain(buffer[:0], text)
	hasComma := bytes.IndexByte(text, ',') >= 0
	switch {
	case point && comma && hasComma:
		return DoubtfulComma
	case point && comma:
		return DoubtfulPoint
	case point:
		return ShowsPoint
	// Without a comma, only two points show anything: three may be a network address.
	case comma && (hasComma || bytes.Count(text, []byte(".")) == 2):
		return ShowsComma
	}
	return NoNumber
}
