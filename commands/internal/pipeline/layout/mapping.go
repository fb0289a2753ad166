package layout

import (
	"slices"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// RowTime is used in place of an input column's index, for a column whose cells are made from the time of each row.
const RowTime = -1

// WithoutRowTime returns a list of columns without RowTime. Nil stays nil.
func WithoutRowTime(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return column == RowTime })
}

// sources says where the Rows layout gets each of its columns before Rest: from a column of the input, or from RowTime.
func (l *Layout) sources() []int {
	sources := slices.Clone(l.written())
	if l.Epoch == nil || len(l.Input.TimeColumns) == 0 {
		return sources
	}
	if index := slices.Index(sources, l.Input.TimeColumns[0]); index >= 0 {
		sources[index] = RowTime
	}
	return sources
}

// written lists the columns that the Rows layout writes: those of the input, and the time that --rate adds.
func (l *Layout) written() []int {
	if l.Selected != nil {
		return l.Selected
	}
	if l.addsTime() {
		return append([]int{RowTime}, l.Input.All()...)
	}
	return l.Input.All()
}

// addsTime reports whether --rate gives the rows a time that is in none of their columns.
func (l *Layout) addsTime() bool { return l.Input.Cadence != nil }

// isMapped reports whether the Rows layout selects, respells or adds columns, rather than copying the input's as they are.
func (l *Layout) isMapped() bool {
	return l.Kind == Rows && (l.Selected != nil || l.Epoch != nil || l.addsTime())
}

// editsRecords reports whether the time is changed or added within the text of each record.
// That is done for JSON objects, which would lose their nesting and their own keys if they were rebuilt from cells.
func (l *Layout) editsRecords() bool {
	areObjects := l.Native && l.Input.Origin.Format.NamesCells()
	return areObjects && l.isMapped() && l.Selected == nil && (len(l.Input.TimeColumns) > 0 || l.addsTime())
}

// Origin describes the records as the output gets them.
func (l *Layout) Origin() table.Origin {
	origin := l.Input.Origin
	if l.editsRecords() && l.addsTime() {
		origin.VerbatimColumns++
	}
	return origin
}

// Reshapes reports whether the rows have to be built from their cells, even in the input's format.
func (l *Layout) Reshapes() bool { return l.isMapped() && !l.editsRecords() }

// Retimed lists the columns of the Rows layout that are made from the row's time.
func (l *Layout) Retimed() []int {
	if index := slices.Index(l.sources(), RowTime); index >= 0 && l.Kind == Rows {
		return []int{index}
	}
	return nil
}

// rowColumns describes the columns of the Rows layout before Rest.
func (l *Layout) rowColumns() []table.Column {
	var columns []table.Column
	for _, source := range l.sources() {
		if source == RowTime {
			columns = append(columns, l.computedTime(l.Input.TimeName()))
		} else {
			columns = append(columns, l.copied([]int{source})...)
		}
	}
	return columns
}

// timeCell returns the cell of a computed time. Any text that it needs is appended to scratch.
func (l *Layout) timeCell(time int64, scratch *[]byte) table.Cell {
	if l.Epoch != nil {
		return l.Epoch.cell(time, scratch)
	}
	return instant(time)
}

// mappedVectors presents the columns of the input as those of the Rows layout. It implements table.Vectors.
// The methods for whole records are not mapped, since no format calls them for rows that are reshaped.
type mappedVectors struct {
	table.Vectors
	layout  *Layout
	sources []int
	times   []int64 // by row

	cell     table.Cell
	scratch  []byte
	integers []int64
}

func (m *mappedVectors) Cell(column, row int) *table.Cell {
	if source := m.sources[column]; source != RowTime {
		return m.Vectors.Cell(source, row)
	}
	m.scratch = m.scratch[:0]
	m.cell = m.layout.timeCell(m.times[row], &m.scratch)
	return &m.cell
}

func (m *mappedVectors) Times(column int) []int64 {
	if source := m.sources[column]; source != RowTime {
		return m.Vectors.Times(source)
	}
	if m.layout.Epoch != nil || m.layout.Input.Axis.Numeric {
		return nil
	}
	return m.times
}

func (m *mappedVectors) Floats(column int) []float64 {
	if source := m.sources[column]; source != RowTime {
		return m.Vectors.Floats(source)
	}
	return nil
}

func (m *mappedVectors) Integers(column int) []int64 {
	if source := m.sources[column]; source != RowTime {
		return m.Vectors.Integers(source)
	}
	if m.layout.Epoch == nil {
		return nil
	}
	m.integers = table.Resize(m.integers, len(m.times))
	for row, time := range m.times {
		m.integers[row] = m.layout.Epoch.integer(time)
	}
	return m.integers
}

func (m *mappedVectors) Texts(column int, out *table.Texts) table.CellKind {
	if source := m.sources[column]; source != RowTime {
		return m.Vectors.Texts(source, out)
	}
	out.Reset(len(m.times), nil)
	for row, time := range m.times {
		out.SetAppended(row, m.layout.AppendTime(out.Room(), time))
	}
	if m.layout.Epoch == nil && !m.layout.Input.Axis.Numeric {
		return table.String
	}
	return table.Number
}

func (m *mappedVectors) AppendColumn(column int, leaves []parquetrow.Column, sizeLimit int) bool {
	source := m.sources[column]
	return source != RowTime && m.Vectors.AppendColumn(source, leaves, sizeLimit)
}
