package number

import "bytes"

// Mark is the decimal mark of a column.
type Mark uint8

// The marks. The bare ones decline a cell such as 1,234, whose one separator might be a decimal mark too.
const (
	BarePoint Mark = iota // reads 1.5 and 1,234.5, but not 1,234
	BareComma             // reads 1,5 and 1.234,5, but not 1.234
	Point                 // also reads 1,234, as thousands
	Comma                 // also reads 1.234, as thousands
	Unclear               // reads no cell that holds a point or a comma
)

// IsComma reports whether m takes a comma for the decimal mark.
func (m Mark) IsComma() bool { return m == Comma || m == BareComma }

// Byte returns the character that m reads as the decimal mark.
func (m Mark) Byte() byte {
	if m.IsComma() {
		return ','
	}
	return '.'
}

// groupSeparators are the thousands separators that can never be a decimal mark: three kinds of space and two apostrophes.
var groupSeparators = []string{"\u00a0", "\u202f", "\u2009", "'", "\u2019"}

const typographicMinus = "\u2212"

// AppendPlain appends a number as Parse reads it: with a decimal point and no
// thousands separators. It fails for text that is no number under m.
func (m Mark) AppendPlain(dst, text []byte) ([]byte, bool) {
	if m == Unclear && bytes.ContainsAny(text, ".,") {
		return dst, false
	}
	start := len(dst)
	if rest, ok := bytes.CutPrefix(text, []byte(typographicMinus)); ok {
		dst = append(dst, '-')
		text = rest
	} else if _, rest := cutSign(text); len(rest) < len(text) {
		dst = append(dst, text[0])
		text = rest
	}
	group, text := leadingDigits(text)
	dst = append(dst, group...)
	if separator := m.separatorAt(text); separator != "" {
		isValidFirstGroup := len(group) >= 1 && len(group) <= 3 && group[0] != '0'
		if !isValidFirstGroup || m.isDoubtful(text) {
			return dst[:start], false
		}
		for bytes.HasPrefix(text, []byte(separator)) {
			group, text = leadingDigits(text[len(separator):])
			if len(group) != 3 {
				return dst[:start], false
			}
			dst = append(dst, group...)
		}
	}
	if len(text) > 0 && text[0] == m.Byte() {
		dst = append(dst, '.')
		text = text[1:]
	} else if len(text) > 0 && (text[0] == '.' || isDigit(text[0])) {
		return dst[:start], false
	}
	dst = append(dst, text...)
	var d decimal
	if !d.read(dst[start:]) && !IsNaNOrInfinity(dst[start:]) {
		return dst[:start], false
	}
	return dst, true
}

// isDoubtful reports whether a bare mark must decline a cell such as 1,234, whose first separator is its only point or comma
// and so might be the decimal mark. rest is the cell from that separator on.
func (m Mark) isDoubtful(rest []byte) bool {
	isBare := m == BarePoint || m == BareComma
	return isBare && (rest[0] == '.' || rest[0] == ',') && !bytes.ContainsAny(rest[1:], ".,")
}

// separatorAt returns the thousands separator that text starts with, if any.
func (m Mark) separatorAt(text []byte) string {
	switch {
	case len(text) == 0 || text[0] == m.Byte():
		return ""
	case !m.IsComma() && text[0] == ',':
		return ","
	case m.IsComma() && text[0] == '.':
		return "."
	case m.IsComma() && text[0] == ' ':
		return " "
	}
	for _, separator := range groupSeparators {
		if bytes.HasPrefix(text, []byte(separator)) {
			return separator
		}
	}
	return ""
}
