package readers

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// RowMerger makes one row of two duplicates, for --on-duplicate merge. In each column it takes the later row's cell, unless
// the earlier row's has more table.Substance: a value beats a NaN, and a NaN beats a null.
// It merges both the converted columns and the records. Each goroutine needs its own.
type RowMerger struct {
	table         *Table
	plan          table.ReadPlan
	isNative      bool
	mergesRecords bool // false if only the keys are wanted from records, since the two rows agree in those

	earlier, later table.Row                       // the rows whose records are being merged
	splitters      [2]map[*binding]format.Splitter // by side, since the cells of both records are needed at once
	formats        map[*binding]*formatMerger
	borrowed       []byte // the packed cells that the merged record cannot hold itself
	record, plain  []byte
}

// These index RowMerger.splitters.
const (
	earlierSide = iota
	laterSide
)

// formatMerger merges the records of one binding.
type formatMerger struct {
	format.Merger
	keeps format.KeepsEarlier
}

// NewRowMerger returns a merger of the rows that are read under a plan.
// Their records need a decoder from NewMergedDecoder, with the same isNative.
func (t *Table) NewRowMerger(plan table.ReadPlan, isNative bool) *RowMerger {
	return &RowMerger{
		table:         t,
		plan:          plan,
		isNative:      isNative,
		mergesRecords: slices.ContainsFunc(plan.Recorded, func(column int) bool { return !slices.Contains(plan.Keys, column) }),
		splitters:     [2]map[*binding]format.Splitter{{}, {}},
		formats:       map[*binding]*formatMerger{},
	}
}

// Merge merges row i of earlier with row j of later, and appends the result to a buffer.
// The result has the time, the position and the place of the later row.
func (m *RowMerger) Merge(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int) {
	into.Times = append(into.Times, later.Times[j])
	var pairedNumbers, pairedTexts int
	if m.plan.Paired {
		numbers, texts := m.plan.ValueColumns()
		m.mergePairs(into, earlier, i, later, j)
		pairedNumbers = len(numbers)
		pairedTexts = len(texts)
	}
	for c := pairedNumbers; c < len(into.Numbers); c++ {
		into.Numbers[c].Push(table.MergeNumbers(earlier.Numbers[c].At(i), later.Numbers[c].At(j)))
	}
	for c := pairedTexts; c < len(into.Texts); c++ {
		if m.substanceOfText(earlier, c, i) > m.substanceOfText(later, c, j) {
			pushText(into, earlier, c, i)
		} else {
			pushText(into, later, c, j)
		}
	}
	if m.mergesRecords {
		earlier.CopyRow(&m.earlier, i)
		later.CopyRow(&m.later, j)
		into.Records = m.appendRecord(into.Records)
	} else {
		into.Records = later.AppendRecord(into.Records, j)
	}
	into.EndRow(later.Position(j), later.Place(j))
}

func pushText(into *table.RowBuffer, rows *table.Rows, c, i int) {
	into.Texts[c].Push(rows.Texts[c].At(i), rows.Texts[c].IsNull(i))
}

// mergePairs merges the columns of a plan that is Paired. A cell's float and its text must both come from the same row.
func (m *RowMerger) mergePairs(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int) {
	numbers, texts := m.plan.ValueColumns()
	nextNumber := 0 // an index into numbers
	for c, column := range texts {
		isPaired := nextNumber < len(numbers) && numbers[nextNumber] == column
		substance := func(rows *table.Rows, row int) table.Substance {
			if isPaired && !math.IsNaN(rows.Numbers[nextNumber].Floats[row]) {
				return table.SomeValue
			}
			return m.substanceOfText(rows, c, row)
		}
		rows := later
		row := j
		if substance(earlier, i) > substance(later, j) {
			rows = earlier
			row = i
		}
		pushText(into, rows, c, row)
		if isPaired {
			into.Numbers[nextNumber].Push(rows.Numbers[nextNumber].At(row))
			nextNumber++
		}
	}
}

func (m *RowMerger) substanceOfText(rows *table.Rows, c, i int) table.Substance {
	if rows.Texts[c].IsNull(i) {
		return table.NoValue
	}
	return m.substance(m.table.Schema.Columns[m.plan.Texts[c]].Kind, rows.Texts[c].At(i))
}

func (m *RowMerger) substance(kind table.Kind, text []byte) table.Substance {
	nulls := &m.table.inferred.Nulls
	trimmed := bytes.TrimSpace(text)
	switch {
	case nulls.IsToken(text), kind != table.TextColumn && nulls.IsMissing(trimmed):
		return table.NoValue
	case table.SpellsNaN(kind, trimmed):
		return table.OnlyNaN
	}
	return table.SomeValue
}

// substanceOfCell ranks a cell that was split from a record of the given part.
func (m *RowMerger) substanceOfCell(column int, cell *table.Cell, part int32) table.Substance {
	switch {
	case cell.Kind == table.Null:
		return table.NoValue
	case column == format.NewKey:
		return m.substance(table.TextColumn, cell.Text)
	}
	schema := m.table.inferred
	kind := schema.Columns[column].Kind
	substance := m.substance(kind, cell.Text)
	// A number with a decimal comma can be compared with the tokens only in its plain form.
	if substance == table.SomeValue && kind == table.NumberColumn && len(schema.Nulls.Numbers) > 0 {
		var isNumber bool
		m.plain, isNumber = infer.PlainNumber(m.plain[:0], *cell, schema.Marks[part].Columns[column])
		if value, _ := number.Parse(m.plain); isNumber && schema.Nulls.IsNumber(value) {
			return table.NoValue
		}
	}
	return substance
}

// keepsEarlier reports whether the merged row takes the earlier cell, rather than the cell of m.later.
func (m *RowMerger) keepsEarlier(column int, earlier *table.Cell, earlierPart int32, later *table.Cell) bool {
	laterSubstance := m.substanceOfCell(column, later, m.later.Place.Part)
	if laterSubstance == table.SomeValue {
		return false
	}
	if m.substanceOfCell(column, earlier, earlierPart) > laterSubstance {
		return true
	}
	if later.Kind != table.Null || column == format.NewKey {
		return false
	}
	// Both cells are null. The fields of a Parquet struct must agree on whether the struct itself is null, and the merged
	// row has the struct if either row does. So the null with the higher definition level is kept.
	field := m.table.Schema.Columns[column].Field
	return field != nil && !field.IsLeaf() && bytes.Compare(earlier.Raw, later.Raw) > 0
}

// appendRecord merges the records of m.earlier and m.later. Only the earlier one can be the result of a merge already, so
// only it can have borrowed cells (merge_borrowed.go).
func (m *RowMerger) appendRecord(dst []byte) []byte {
	t := m.table
	laterBinding := t.parts[m.later.Place.Part].binding
	isSameFile := m.earlier.Place.Part == m.later.Place.Part
	// Cells can be copied between records of one file. Two files may differ in their decimal marks,
	// which only native output ignores.
	canCopyCells := isSameFile || m.isNative && t.parts[m.earlier.Place.Part].binding == laterBinding
	earlier, borrowed := cutBorrowed(m.earlier.Record, t.Schema.Origin.Format)
	m.borrowed = m.borrowed[:0]
	if !isSameFile || len(borrowed) > 0 {
		m.borrow(earlier, borrowed, canCopyCells)
	}
	record := m.later.Record
	if canCopyCells {
		merger := m.formatMergerOf(laterBinding)
		m.record = merger.AppendMerged(table.Reuse(m.record), earlier, record, merger.keeps)
		record = m.record
	}
	return appendWithBorrowed(dst, record, m.borrowed, t.Schema.Origin.Format)
}

// borrow packs into m.borrowed the earlier row's cells that are kept, but cannot go into a record of the later row's file.
// earlier is that row's record, and borrowed is the cells that it has borrowed already.
func (m *RowMerger) borrow(earlier, borrowed []byte, canCopyCells bool) {
	earlierPart := &m.table.parts[m.earlier.Place.Part]
	laterPart := &m.table.parts[m.later.Place.Part]
	earlierCells := m.split(earlierSide, earlierPart.binding, earlier)
	laterCells := m.split(laterSide, laterPart.binding, m.later.Record)
	for column := range m.table.Schema.Columns {
		candidate := borrowedCell{column: column, part: m.earlier.Place.Part}
		switch {
		case startsWithColumn(borrowed, column):
			borrowed = candidate.unpack(borrowed)
		case canCopyCells && laterPart.binding.columns[column] >= 0:
			continue // The format's merger deals with this column.
		default:
			candidate.cell = earlierPart.cellOf(earlierCells, column)
		}
		later := laterPart.cellOf(laterCells, column)
		if m.keepsEarlier(column, &candidate.cell, candidate.part, &later) {
			m.borrowed = candidate.pack(m.borrowed)
		}
	}
}

// cellOf returns the cell in one of the table's columns. It is among the stored cells of a record, or else from the path.
func (p *part) cellOf(stored []table.Cell, column int) table.Cell {
	if fileColumn := p.binding.columns[column]; fileColumn >= 0 {
		return stored[fileColumn]
	}
	return p.fromPath[column]
}

func (m *RowMerger) split(side int, b *binding, record []byte) []table.Cell {
	splitter := m.splitters[side][b]
	if splitter == nil {
		splitter = b.schema.NewSplitter()
		m.splitters[side][b] = splitter
	}
	return splitter.Split(record)
}

func (m *RowMerger) formatMergerOf(b *binding) *formatMerger {
	if merger := m.formats[b]; merger != nil {
		return merger
	}
	tableColumns := make([]int, slices.Max(b.columns)+1) // the inverse of b.columns
	for column, fileColumn := range b.columns {
		if fileColumn >= 0 {
			tableColumns[fileColumn] = column
		}
	}
	keeps := func(fileColumn int, earlier, later *table.Cell) bool {
		column := format.NewKey
		if fileColumn != format.NewKey && fileColumn < len(tableColumns) {
			column = tableColumns[fileColumn]
		}
		return m.keepsEarlier(column, earlier, m.earlier.Place.Part, later)
	}
	schema, _ := b.schema.(format.MergingSchema)
	m.formats[b] = &formatMerger{Merger: schema.NewMerger(), keeps: keeps}
	return m.formats[b]
}
