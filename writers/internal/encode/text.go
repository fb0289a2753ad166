package encode

import (
	"bytes"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Text returns a cell's text. An instant or a computed number is spelled into scratch.
func Text(cell *table.Cell, axis *timestamp.Axis, scratch *[]byte) []byte {
	switch cell.Kind {
	case table.Instant:
		*scratch = axis.Append((*scratch)[:0], cell.Time)
	case table.Float, table.Integer:
		*scratch = AppendComputed((*scratch)[:0], cell)
	default:
		return cell.Text
	}
	return *scratch
}

// AppendComputed spells a cell of the kind Float or Integer.
func AppendComputed(dst []byte, cell *table.Cell) []byte {
	if cell.Kind == table.Integer {
		return number.AppendInt(dst, cell.Integer())
	}
	return number.AppendFloat(dst, cell.Float(), 64)
}

// LatestTime spells times that lie close together, by changing only the seconds of an earlier text.
// The zero value is ready for use, by one goroutine and on one axis.
type LatestTime struct {
	// From start on, for so many nanoseconds, the texts of all times have this head and tail.
	start      int64
	span       uint64
	head, tail []byte // what comes before and after the seconds
	second     uint64 // of start, within its minute

	time int64 // of text
	text []byte
}

// Text spells a time. The result lasts until the next call, and must not be changed.
func (l *LatestTime) Text(axis *timestamp.Axis, time int64) []byte {
	if time != l.time || l.text == nil {
		l.time = time
		l.text = l.Append(l.text[:0], axis, time)
	}
	return l.text
}

const (
	nanosPerSecond = 1_000_000_000
	secondsAt      = len("2006-01-02T15:04:")
)

// Append is the fast twin of axis.Append.
func (l *LatestTime) Append(dst []byte, axis *timestamp.Axis, time int64) []byte {
	if time < l.start || uint64(time-l.start) >= l.span {
		return l.appendAndLearn(dst, axis, time)
	}
	elapsed := uint64(time - l.start)
	second := l.second + elapsed/nanosPerSecond
	dst = append(dst, l.head[:secondsAt]...)
	dst = append(dst, byte('0'+second/10), byte('0'+second%10))
	if nanos := elapsed % nanosPerSecond; nanos != 0 {
		dst = append(dst, '.')
		for ; nanos != 0; nanos = nanos % 1e6 * 1e3 {
			digits := nanos / 1e6
			dst = append(dst, byte('0'+digits/100), byte('0'+digits/10%10), byte('0'+digits%10))
		}
		for dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	if len(l.tail) == 1 {
		return append(dst, l.tail[0])
	}
	return append(dst, l.tail...)
}

// appendAndLearn spells a time the slow way, and keeps what it shares with the rest of its minute.
// A zone may change its offset within a minute, so there it keeps only the rest of the second.
func (l *LatestTime) appendAndLearn(dst []byte, axis *timestamp.Axis, time int64) []byte {
	start := len(dst)
	dst = axis.Append(dst, time)
	if axis.Numeric || time < math.MinInt64+nanosPerSecond {
		return dst
	}
	text := dst[start:]
	l.head = append(l.head[:0], text[:secondsAt]...)
	l.second = 10*uint64(text[secondsAt]-'0') + uint64(text[secondsAt+1]-'0')
	l.tail = append(l.tail[:0], bytes.TrimLeft(text[secondsAt:], ".0123456789")...)
	l.start = time - timestamp.FloorMod(time, nanosPerSecond)
	l.span = nanosPerSecond
	if axis.Zone == nil {
		l.span *= 60 - l.second
	}
	return dst
}
