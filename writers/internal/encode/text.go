package encode

import (
	"strconv"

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
		return strconv.AppendInt(dst, cell.Integer(), 10)
	}
	return number.AppendFloat(dst, cell.Float(), 64)
}

// LatestTime keeps the text of the time that was spelled last, since the rows of many series share a time.
// The zero value is ready for use, by one goroutine and on one axis.
type LatestTime struct {
	time int64
	text []byte
}

// Text spells a time. The result lasts until the next call, and must not be changed.
func (l *LatestTime) Text(axis *timestamp.Axis, time int64) []byte {
	if time != l.time || l.text == nil {
		l.time = time
		l.text = axis.Append(l.text[:0], time)
	}
	return l.text
}
