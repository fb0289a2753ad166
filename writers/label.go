package writers

import (
	"bytes"
	"time"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/encode"
	"tsthin/writers/internal/parts"
)

// A label is a byte string that says which part of a split folder a row belongs to. For each --split-by column it has
// one of these tags, the length of the cell's text, and the text. It ends with the name of the row's period, if any.
const (
	nullTag  = 0
	valueTag = 1
)

// AppendLabel appends the label of a row.
func (a *Attempt) AppendLabel(dst []byte, cells []table.Cell, period []byte) []byte {
	for _, column := range a.SplitBy {
		var scratch []byte
		cell := &cells[column]
		text := encode.Text(cell, &a.schema.Axis, &scratch)
		if cell.Kind == table.Untyped {
			text = bytes.Trim(text, " \t")
		}
		tag := byte(valueTag)
		if cell.Kind == table.Null {
			tag = nullTag
		}
		dst = table.PackBytes(append(dst, tag), text)
	}
	return append(dst, period...)
}

// parseLabel undoes AppendLabel, and returns the keys and the period. keyCount is the number of --split-by columns.
func parseLabel(label []byte, keyCount int) ([]parts.Key, string) {
	var keys []parts.Key
	for range keyCount {
		text, rest := table.UnpackBytes(label[1:])
		key := parts.Key{IsNull: true}
		if label[0] != nullTag {
			key = parts.Key{Value: string(text)}
		}
		keys = append(keys, key)
		label = rest
	}
	return keys, string(label)
}

// labelTable numbers labels in the order in which they first appear, and names their parts.
type labelTable struct {
	namer    *parts.Namer
	keyCount int
	numbers  map[string]int64
	prefixes []string // by number: what the paths of the part's chunks start with
}

func newLabelTable(namer *parts.Namer, keyCount int) *labelTable {
	return &labelTable{namer: namer, keyCount: keyCount, numbers: map[string]int64{}}
}

// number returns the number of a label. It fails for a new label that cannot be made into a path.
func (t *labelTable) number(label []byte) (int64, error) {
	if number, known := t.numbers[string(label)]; known {
		return number, nil
	}
	prefix, err := t.namer.Prefix(parseLabel(label, t.keyCount))
	if err != nil {
		return 0, err
	}
	number := int64(len(t.prefixes))
	t.numbers[string(label)] = number
	t.prefixes = append(t.prefixes, prefix)
	return number, nil
}

// PeriodName spells the start of a --split-every window.
func PeriodName(start time.Time, size timestamp.Duration) string {
	return parts.PeriodName(start, size)
}
