package parquet

import (
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// merger implements format.Merger. It copies each cell, with its levels, from one of the two records.
type merger struct {
	schema         *schema
	earlier, later format.Splitter
}

// NewMerger implements format.MergingSchema.
func (s *schema) NewMerger() format.Merger {
	return &merger{schema: s, earlier: s.NewSplitter(), later: s.NewSplitter()}
}

func (m *merger) AppendMerged(dst, earlier, later []byte, keeps format.KeepsEarlier) []byte {
	earlierCells := m.earlier.Split(earlier)
	laterCells := m.later.Split(later)
	for i, c := range m.schema.columns {
		cell := &laterCells[i]
		later = later[len(cell.Raw):]
		if m.isInNullStruct(c, cell.Raw) {
			cell.Kind = table.Null
		}
		if keeps(i, &earlierCells[i], cell) {
			cell = &earlierCells[i]
		}
		dst = append(dst, cell.Raw...)
	}
	return append(dst, later...) // What is left is the label, if there is one.
}

// isInNullStruct reports whether a column is a bare repeated field (one with no LIST annotation) inside a struct that is
// null in this row. The splitter reads such a cell as an empty list, but a merge has to treat it as null.
func (m *merger) isInNullStruct(c column, raw []byte) bool {
	if !c.node.IsRepeated() {
		return false
	}
	l := &m.schema.leaves[c.firstLeaf]
	count, entries := l.Count(raw)
	if count == 0 {
		return false
	}
	first, _ := l.Next(entries)
	return first.Definition < c.node.MaxDefinition-1
}
