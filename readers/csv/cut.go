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
	if late := l.lastPlaceOutsideQuotes(data); late > 0 {
		if end := l.lastRecordEnd(data, l.nextStop(data, late)); end > 0 {
			return end
		}
	}
	return l.lastRecordEnd(data, 0)
}

// lastPlaceOutsideQuotes finds a place that is outside quotes whatever came before it, or returns zero.
// Such a place follows an odd run of quotes after plain text: that run either closes a cell, or is text in an unquoted one.
func (l *lexer) lastPlaceOutsideQuotes(data []byte) int {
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

// lastRecordEnd reads from a place outside quotes, and returns where the last whole record ends, or zero.
// data must end with a line end.
func (l *lexer) lastRecordEnd(data []byte, at int) int {
	end := 0
	for at < len(data) {
		if bytes.IndexByte(data[at:], '"') < 0 {
			return len(data)
		}
		r, _ := l.read(data, at, nil, 0)
		if !r.whole {
			break
		}
		at = r.next
		end = r.next
	}
	return end
}
