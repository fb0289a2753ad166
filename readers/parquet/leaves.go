package parquet

import (
	"encoding/binary"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// LoadAll implements format.LeafBlock.
func (b *block) LoadAll() bool { return loadPages(b.pages) }

// LoadColumn is LoadAll for one column.
func (b *block) LoadColumn(column int) bool {
	c := b.schema.columns[column]
	return loadPages(b.pages[c.firstLeaf:c.endLeaf])
}

// loadPages decodes pages. It returns false if one is damaged, or is nil because its leaf is not read.
func loadPages(pages []*page) bool {
	for _, p := range pages {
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
	return b.copyLeaves(columns, 0, len(b.pages), rows, sizeLimit)
}

// AppendColumn is AppendLeaves for the leaves of one column. LoadColumn must have succeeded.
func (b *block) AppendColumn(column int, leaves []parquetrow.Column, rows []int32, sizeLimit int) bool {
	c := b.schema.columns[column]
	return b.copyLeaves(leaves, c.firstLeaf, c.endLeaf, rows, sizeLimit)
}

// copyLeaves appends some rows of the leaves from firstLeaf up to endLeaf, each leaf to one of the columns.
// It returns false if the columns do not match the leaves, or if it gives up because of sizeLimit.
func (b *block) copyLeaves(columns []parquetrow.Column, firstLeaf, endLeaf int, rows []int32, sizeLimit int) bool {
	if len(columns) != endLeaf-firstLeaf {
		return false
	}
	for i, p := range b.pages[firstLeaf:endLeaf] {
		out := &columns[i]
		if out.Leaf != b.schema.leaves[firstLeaf+i].Leaf {
			return false
		}
		b.valueIndexes = p.appendLevels(out, b.valueIndexes[:0], int32(b.firstRow-p.firstRow), rows)
		if !p.appendValues(out, b.valueIndexes, sizeLimit) {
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

// appendLevels appends the levels of some rows to out. The rows are counted from firstRow, which is a row of the page.
// It returns the indexes of those rows' values, for appendValues. The valueIndexes that are passed in are an empty buffer.
func (d *pageData) appendLevels(out *parquetrow.Column, valueIndexes []int32, firstRow int32, rows []int32) []int32 {
	hasNulls := d.hasNulls()
	if !hasNulls && out.MaxRepetition == 0 {
		valueIndexes = table.Resize(valueIndexes, len(rows))
		start := len(out.Definitions)
		out.Definitions = append(out.Definitions, make([]byte, len(rows))...)
		definitions := out.Definitions[start:]
		present := out.MaxDefinition
		for i, row := range rows {
			valueIndexes[i] = firstRow + row
			definitions[i] = present
		}
		return valueIndexes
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
				valueIndexes = append(valueIndexes, int32(d.valueIndex(int(entry))))
			}
		}
	}
	return valueIndexes
}

// appendValues appends the values with the given indexes to out, and returns false if it gives up because of sizeLimit.
// The indexes must be ascending, and may be overwritten.
func (d *pageData) appendValues(out *parquetrow.Column, valueIndexes []int32, sizeLimit int) bool {
	if len(valueIndexes) == 0 {
		return true
	}
	from := &d.values
	first, last := int(valueIndexes[0]), int(valueIndexes[len(valueIndexes)-1])
	if d.dictionary != nil {
		from = &d.dictionary.values
		for i, value := range valueIndexes {
			valueIndexes[i] = d.indexes[value]
		}
	} else if last-first == len(valueIndexes)-1 {
		// The values are adjacent, so one copy does.
		plain := from.between(first, last+1)
		if len(plain) > sizeLimit {
			return false
		}
		out.Plain = append(out.Plain, plain...)
		return true
	}
	plain := out.Plain
	for _, i := range valueIndexes {
		switch value := from.at(int(i)); {
		case len(value) == 8:
			plain = append(plain, value[:8]...) // With a constant size, the compiler inlines the copy.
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
