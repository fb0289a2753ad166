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

// TimeSpeller spells times quickly if they lie close together. It remembers the text of an earlier time,
// and for a later time in the same minute it changes only the seconds.
// The zero value is ready for use, by one goroutine and on one axis.
type TimeSpeller struct {
	// All times from start up to start+validNanos have the same head and tail, such as "2026-01-31T05:00:" and "Z".
	start       int64
	validNanos  uint64
	head, tail  []byte // what comes before and after the seconds
	startSecond uint64 // the seconds that the clock reads at start

	// These are the argument and the result of the last call of Text.
	time int64
	text []byte
}

// Text spells a time. The result lasts until the next call, and must not be changed.
func (l *TimeSpeller) Text(axis *timestamp.Axis, time int64) []byte {
	if time != l.time || l.text == nil {
		l.time = time
		l.text = l.Append(l.text[:0], axis, time)
	}
	return l.text
}

const (
	nanosPerSecond = 1_000_000_000
	secondsOffset  = len("2006-01-02T15:04:")
)

// Append gives the same result as axis.Append, but faster.
func (l *TimeSpeller) Append(dst []byte, axis *timestamp.Axis, time int64) []byte {
	if time < l.start || uint64(time-l.start) >= l.validNanos {
		return l.appendAndLearn(dst, axis, time)
	}
	elapsed := uint64(time - l.start)
	second := l.startSecond + elapsed/nanosPerSecond
	dst = append(dst, l.head[:secondsOffset]...)
	dst = append(dst, byte('0'+second/10), byte('0'+second%10))
	if nanos := elapsed % nanosPerSecond; nanos != 0 {
		dst = append(dst, '.')
		// Each round writes the three leading digits of the nine, and shifts the others up.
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

// appendAndLearn spells a time the slow way, and keeps the head and tail for the rest of its minute.
// A time zone may change its offset within a minute, so on an axis with a zone they serve only for the rest of the second.
func (l *TimeSpeller) appendAndLearn(dst []byte, axis *timestamp.Axis, time int64) []byte {
	start := len(dst)
	dst = axis.Append(dst, time)
	if axis.Numeric || time < math.MinInt64+nanosPerSecond {
		return dst
	}
	text := dst[start:]
	l.head = append(l.head[:0], text[:secondsOffset]...)
	l.startSecond = 10*uint64(text[secondsOffset]-'0') + uint64(text[secondsOffset+1]-'0')
	l.tail = append(l.tail[:0], bytes.TrimLeft(text[secondsOffset:], ".0123456789")...)
	l.start = time - timestamp.FloorMod(time, nanosPerSecond)
	l.validNanos = nanosPerSecond
	if axis.Zone == nil {
		l.validNanos *= 60 - l.startSecond
	}
	return dst
}
