package writers

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
)

// A label is the text of each --split-by cell, after a byte that tells a null, and then the start of its chunks' names.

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

// PeriodName spells the start of a --split-every window, as finely as windows of that size need.
func PeriodName(start time.Time, size timestamp.Duration) string {
	switch {
	case size.Span%(24*time.Hour) == 0 && (size.Days || start.Hour()+start.Minute() == 0) || size.Months != 0:
		return start.Format("2006-01-02")
	case size.Span%time.Minute == 0:
		return start.Format("2006-01-02T1504")
	}
	return start.Format("2006-01-02T150405.999999999")
}

// namer turns labels into paths that stay inside the folder and differ even where case is ignored.
type namer struct {
	columns []string
	spelled []map[string]string // by column: the first value with each lower-case form
}

const longestName = 255

// prefix returns what a label's chunks have before their number.
func (n *namer) prefix(label []byte) (string, error) {
	var path strings.Builder
	for i, column := range n.columns {
		isNull := label[0] == 0
		var text []byte
		text, label = table.UnpackBytes(label[1:])
		value := table.NullPartition
		if !isNull {
			value = n.spell(i, string(text))
		}
		// A name that starts with a point or an underscore would be hidden from readers.
		folder := escape(column, func(at int) bool { return at == 0 && !isAlphanumeric(column[0]) }) + "=" + value
		if len(folder) > longestName {
			return "", fault.Data(fmt.Sprintf("--split-by: %s is too long for a folder's name, which may have 255 bytes once escaped", fault.Quote(text)))
		}
		path.WriteString(folder + "/")
	}
	if len(label) == 0 {
		label = []byte("part")
	}
	return path.String() + string(label) + "-", nil
}

func (n *namer) spell(column int, text string) string {
	for len(n.spelled) <= column {
		n.spelled = append(n.spelled, map[string]string{strings.ToLower(table.NullPartition): ""})
	}
	// Windows drops a point at the end of a name.
	value := escape(text, func(at int) bool { return text[at] == '.' && at == len(text)-1 })
	first, taken := n.spelled[column][strings.ToLower(value)]
	if !taken {
		n.spelled[column][strings.ToLower(value)] = value
	} else if first != value {
		value = escape(text, func(int) bool { return true })
	}
	return value
}

func isAlphanumeric(b byte) bool { return b-'0' <= 9 || (b|0x20)-'a' < 26 }

func escape(text string, also func(at int) bool) string {
	var out strings.Builder
	for at, b := range []byte(text) {
		if (isAlphanumeric(b) || b == '-' || b == '_' || b == '.') && !also(at) {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}
