package csv

import (
	"bytes"

	"tsthin/readers/internal/text"
)

// wholeRecords returns the length of the whole records that data starts with.
// The next block waits for the answer, so as little as possible goes through the lexer.
func (l *lexer) wholeRecords(data []byte) int {
	data = data[:text.WholeLines(data)]
	if bytes.IndexByte(data, '"') < 0 {
		return len(data)
	}
	if outside := l.lastOffsetOutsideQuotes(data); outside > 0 {
		if end := l.lastRecordEnd(data, l.nextStop(data, outside)); end > 0 {
			return end
		}
	}
	return l.lastRecordEnd(data, 0)
}

// lastOffsetOutsideQuotes finds an offset near the end of data that is outside quotes whatever came before, or returns zero.
// Such an offset follows an odd number of quotes that follow ordinary text, as in abc" or abc""".
// Those quotes cannot open a cell: they either close a quoted cell, or are text in an unquoted one.
func (l *lexer) lastOffsetOutsideQuotes(data []byte) int {
	for {
		runEnd := bytes.LastIndexByte(data, '"') + 1
		data = bytes.TrimRight(data[:runEnd], `"`)
		if len(data) == 0 {
			return 0
		}
		isOdd := (runEnd-len(data))%2 == 1
		before := data[len(data)-1]
		if isOdd && !l.stops[before] && !l.padding[before] {
			return runEnd
		}
	}
}

// lastRecordEnd reads from an offset outside quotes, and returns where the last whole record ends, or zero.
// data must end with a line end.
func (l *lexer) lastRecordEnd(data []byte, pos int) int {
	end := 0
	for pos < len(data) {
		if bytes.IndexByte(data[pos:], '"') < 0 {
			return len(data)
		}
		r, _ := l.read(data, pos, nil, 0)
		if !r.hasLineEnd {
			break
		}
		pos = r.next
		end = r.next
	}
	return end
}
