package parquet

import (
	"encoding/binary"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// LoadAll implements format.LeafBlock.
func (b *block) LoadAll() bool {
	for _, p := range b.pages {
		if p == nil || p.load() != nil {
			return false
		}
	}
	return true
}

// AppendLeaves implements format.LeafBlock.
func (b *block) AppendLeaves(columns []parquetrow.Column, rows []int32, sizeLimit int) bool {
	file := b.cursor.file
	if file.endsInLabel {
		labels := &columns[len(columns)-1]
		columns = columns[:len(columns)-1]
		b.appendLabels(labels, rows)
	}
	if len(columns) != len(b.pages) {
		return false
	}
	for i, p := range b.pages {
		out := &columns[i]
		if out.Leaf != b.schema.leaves[i].Leaf {
			return false
		}
		b.listed = p.appendLevels(out, b.listed[:0], int32(b.firstRow-p.firstRow), rows)
		if !p.appendValues(out, b.listed, sizeLimit) {
			return false
		}
		sizeLimit -= len(out.Plain)
	}
	return true
}

func (b *block) appendLabels(out *parquetrow.Column, rows []int32) {
	labels := b.cursor.file.labels
	for _, row := range rows {
		if labels == nil {
			out.Definitions = append(out.Definitions, parquetrow.Absent)
			continue
		}
		out.Definitions = append(out.Definitions, out.MaxDefinition)
		out.Plain = binary.LittleEndian.AppendUint64(out.Plain, uint64(labels.At(b.firstRow+int64(row))))
	}
}

// appendLevels appends the levels of some rows, which count from a row of the page. It lists their values in the buffer.
func (d *pageData) appendLevels(out *parquetrow.Column, values []int32, firstRow int32, rows []int32) []int32 {
	hasNulls := d.hasNulls()
	if !hasNulls && out.MaxRepetition == 0 {
		values = table.Resize(values, len(rows))
		start := len(out.Definitions)
		out.Definitions = append(out.Definitions, make([]byte, len(rows))...)
		definitions := out.Definitions[start:]
		present := out.MaxDefinition
		for i, row := range rows {
			values[i] = firstRow + row
			definitions[i] = present
		}
		return values
	}
	for _, row := range rows {
		first, end := firstRow+row, firstRow+row+1
		if out.MaxRepetition > 0 {
			first, end = d.rowStarts[first], d.rowStarts[end]
			out.Repetitions = append(out.Repetitions, d.repetitions[first:end]...)
		}
		for entry := first; entry < end; entry++ {
			level := out.MaxDefinition
			if hasNulls {
				level = d.definitions[entry]
			}
			out.Definitions = append(out.Definitions, level)
			if level == out.MaxDefinition {
				values = append(values, int32(d.valueIndex(int(entry))))
			}
		}
	}
	return values
}

// appendValues appends the listed values, which rise, unless they pass sizeLimit bytes. It overwrites the list.
func (d *pageData) appendValues(out *parquetrow.Column, listed []int32, sizeLimit int) bool {
	if len(listed) == 0 {
		return true
	}
	from := &d.values
	first, last := int(listed[0]), int(listed[len(listed)-1])
	if d.dictionary != nil {
		from = &d.dictionary.values
		for i, value := range listed {
			listed[i] = d.indexes[value]
		}
	} else if last-first == len(listed)-1 {
		plain := from.between(first, last+1)
		if len(plain) > sizeLimit {
			return false
		}
		out.Plain = append(out.Plain, plain...)
		return true
	}
	plain := out.Plain
	for _, i := range listed {
		switch value := from.at(int(i)); {
		case len(value) == 8:
			plain = append(plain, value[:8]...) // A constant size needs no call.
		case len(plain)+len(value) > sizeLimit:
			return false
		default:
			plain = append(plain, value...)
		}
	}
	out.Plain = plain
	return true
}

// between returns the values from first up to end.
func (v *values) between(first, end int) []byte {
	if v.width == 0 {
		return v.plain[v.offsets[first]:v.offsets[end]]
	}
	return v.plain[first*v.width : end*v.width]
}
