package writers

import (
	"bytes"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
	"tsthin/writers/internal/parts"
)

// A label is the text of each --split-by cell, after a byte that tells a null, and then the name of its period.

// AppendLabel appends the label of a row.
func (a *Attempt) AppendLabel(dst []byte, cells []table.Cell, period []byte) []byte {
	for _, column := range a.SplitBy {
		var scratch []byte
		cell := &cells[column]
		text := encode.Text(cell, &a.shape.Axis, &scratch)
		if cell.Kind == table.Untyped {
			text = bytes.Trim(text, " \t")
		}
		dst = table.PackBytes(append(dst, min(byte(cell.Kind), 1)), text)
	}
	return append(dst, period...)
}

func (a *Attempt) openLabel(label []byte) (keys []parts.Key, period string) {
	for range a.SplitBy {
		text, rest := table.UnpackBytes(label[1:])
		key := parts.Key{IsNull: true}
		if label[0] != 0 {
			key = parts.Key{Value: string(text)}
		}
		keys = append(keys, key)
		label = rest
	}
	return keys, string(label)
}

// PeriodName spells the start of a --split-every window.
func PeriodName(start time.Time, size timestamp.Duration) string {
	return parts.PeriodName(start, size)
}
