package parquet

import "tsthin/internal/parquetrow"

// LoadColumn is LoadAll for one column.
func (b *block) LoadColumn(column int) bool {
	c := b.schema.columns[column]
	for _, p := range b.pages[c.firstLeaf:c.endLeaf] {
		if p == nil || p.load() != nil {
			return false
		}
	}
	return true
}

// AppendColumn is AppendLeaves for the leaves of one column. It follows LoadColumn.
func (b *block) AppendColumn(column int, leaves []parquetrow.Column, rows []int32, sizeLimit int) bool {
	c := b.schema.columns[column]
	if len(leaves) != c.endLeaf-c.firstLeaf {
		return false
	}
	for i, p := range b.pages[c.firstLeaf:c.endLeaf] {
		out := &leaves[i]
		if out.Leaf != b.schema.leaves[c.firstLeaf+i].Leaf {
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
