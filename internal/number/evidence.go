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

// IsDoubtful reports whether the cell is a number under both marks, with a different value under each.
func (e Evidence) IsDoubtful() bool { return e == DoubtfulPoint || e == DoubtfulComma }

// EvidenceOf tries text with a decimal point and with a decimal comma, and tells what that shows.
func EvidenceOf(text []byte) Evidence {
	var buffer [48]byte
	_, readsWithPoint := Point.AppendPlain(buffer[:0], text)
	if readsWithPoint && !bytes.ContainsAny(text, ".,") {
		return Unmarked
	}
	_, readsWithComma := Comma.AppendPlain(buffer[:0], text)
	points := bytes.Count(text, []byte("."))
	commas := bytes.Count(text, []byte(","))
	switch {
	case readsWithPoint && readsWithComma && commas > 0:
		return DoubtfulComma
	case readsWithPoint && readsWithComma:
		return DoubtfulPoint
	case readsWithPoint && commas > 0:
		return GroupsByCommas
	case readsWithPoint:
		return ShowsPoint
	case readsWithComma && commas > 0 && points == 0:
		return ShowsComma
	// 1.234.567 is a number. A cell with more points and no comma may be a network address, such as 192.168.100.200.
	case readsWithComma && (commas > 0 || points == 2):
		return GroupsByPoints
	}
	return NoNumber
}
