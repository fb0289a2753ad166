package number

import "bytes"

// Evidence is what a cell tells about its file's decimal mark.
type Evidence uint8

// The kinds of evidence.
const (
	NoNumber       Evidence = iota
	Unmarked                // 1234, NaN
	ShowsPoint              // 2.6
	ShowsComma              // 2,6
	GroupsByCommas          // 1,234.5 and 1,234,567
	GroupsByPoints          // 1.234,5 and 1.234.567
	DoubtfulPoint           // 1.234
	DoubtfulComma           // 1,234
)

// IsDoubtful reports a cell that is a number under both marks, and not the same one.
func (e Evidence) IsDoubtful() bool { return e == DoubtfulPoint || e == DoubtfulComma }

// EvidenceOf tries text with a decimal point and with a decimal comma, and tells what that shows.
func EvidenceOf(text []byte) Evidence {
	var buffer [48]byte
	_, underPoint := Point.AppendPlain(buffer[:0], text)
	if underPoint && !bytes.ContainsAny(text, ".,") {
		return Unmarked
	}
	_, underComma := Comma.AppendPlain(buffer[:0], text)
	points := bytes.Count(text, []byte("."))
	commas := bytes.Count(text, []byte(","))
	switch {
	case underPoint && underComma && commas > 0:
		return DoubtfulComma
	case underPoint && underComma:
		return DoubtfulPoint
	case underPoint && commas > 0:
		return GroupsByCommas
	case underPoint:
		return ShowsPoint
	case underComma && commas > 0 && points == 0:
		return ShowsComma
	// 1.234.567 counts, but with three points it may be a network address.
	case underComma && (commas > 0 || points == 2):
		return GroupsByPoints
	}
	return NoNumber
}
