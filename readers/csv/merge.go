package csv

import "tsthin/readers/internal/format"

// merger implements format.Merger. Each cell keeps its quotes and its padding.
type merger struct{ earlier, later *splitter }

// NewMerger implements format.MergingSchema.
func (s *schema) NewMerger() format.Merger {
	return &merger{earlier: s.newSplitter(), later: s.newSplitter()}
}

func (m *merger) AppendMerged(dst, earlier, later []byte, keeps format.KeepsEarlier) []byte {
	earlierCells := m.earlier.Split(earlier)
	laterCells := m.later.Split(later)
	laterEnds := m.later.ends
	for column := range max(len(m.earlier.ends), len(laterEnds)) {
		if column > 0 {
			dst = append(dst, m.later.unquoter.lexer.delimiter)
		}
		if column >= len(laterEnds) || keeps(column, &earlierCells[column], &laterCells[column]) {
			dst = append(dst, m.earlier.field(earlier, column)...)
		} else {
			dst = append(dst, m.later.field(later, column)...)
		}
	}
	// A delimiter may trail the last cell.
	return append(dst, later[laterEnds[len(laterEnds)-1]:]...)
}

// field returns a cell with its quotes and padding. record must be the one that was split last.
func (s *splitter) field(record []byte, column int) []byte {
	if column == 0 {
		return record[:s.ends[0]]
	}
	return record[s.ends[column-1]+1 : s.ends[column]]
}
