package parquet

import (
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// merger implements format.Merger. Each cell keeps its levels and its bytes.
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

// isInNullStruct is for a bare repeated field, which reads as an empty list even where the struct around it is null.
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
