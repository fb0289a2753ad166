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

// RowMerger makes one row of two, with each column's later cell unless the earlier one has more Substance.
// Each goroutine needs its own.
type RowMerger struct {
	table         *Table
	plan          table.ReadPlan
	isNative      bool
	mergesRecords bool // records give more than the keys, in which the two rows agree

	earlier, later table.Row
	sides          [2]map[*binding]format.Splitter // for the earlier and the later record
	formats        map[*binding]*formatMerger
	borrowed       []byte // the packed cells that the merged record cannot hold itself
	record, plain  []byte
}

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
		sides:         [2]map[*binding]format.Splitter{{}, {}},
		formats:       map[*binding]*formatMerger{},
	}
}

// Merge appends the merger of two rows to a buffer. It has the time, the position and the place of the later one.
func (m *RowMerger) Merge(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int) {
	into.Times = append(into.Times, later.Times[j])
	var pairedNumbers, pairedTexts int
	if m.plan.Paired {
		numbers, texts := m.plan.WithoutKeepFlagColumns()
		m.mergePairs(into, earlier, i, later, j)
		pairedNumbers = len(numbers)
		pairedTexts = len(texts)
	}
	for c := pairedNumbers; c < len(into.Numbers); c++ {
		into.Numbers[c].Push(table.MergeNumbers(earlier.Numbers[c].At(i), later.Numbers[c].At(j)))
	}
	for c := pairedTexts; c < len(into.Texts); c++ {
		if m.ofText(earlier, c, i) > m.ofText(later, c, j) {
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

// mergePairs takes a column's float and its text from the same row.
func (m *RowMerger) mergePairs(into *table.RowBuffer, earlier *table.Rows, i int, later *table.Rows, j int) {
	numbers, texts := m.plan.WithoutKeepFlagColumns()
	next := 0 // among the numbers
	for c, column := range texts {
		isPaired := next < len(numbers) && numbers[next] == column
		substance := func(rows *table.Rows, at int) table.Substance {
			if isPaired && !math.IsNaN(rows.Numbers[next].Floats[at]) {
				return table.SomeValue
			}
			return m.ofText(rows, c, at)
		}
		rows := later
		at := j
		if substance(earlier, i) > substance(later, j) {
			rows = earlier
			at = i
		}
		pushText(into, rows, c, at)
		if isPaired {
			into.Numbers[next].Push(rows.Numbers[next].At(at))
			next++
		}
	}
}

func (m *RowMerger) ofText(rows *table.Rows, c, i int) table.Substance {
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

// ofCell takes a cell as a part of the input has it.
func (m *RowMerger) ofCell(column int, cell *table.Cell, part int32) table.Substance {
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

// keepsEarlier chooses between a cell from some part and that of the later row.
func (m *RowMerger) keepsEarlier(column int, earlier *table.Cell, part int32, later *table.Cell) bool {
	ofLater := m.ofCell(column, later, m.later.Place.Part)
	if ofLater == table.SomeValue {
		return false
	}
	if m.ofCell(column, earlier, part) > ofLater {
		return true
	}
	if later.Kind != table.Null || column == format.NewKey {
		return false
	}
	// The fields of a Parquet struct must agree on whether it is null. It is there if either row has it,
	// so of two nulls the one with the higher definition level stays.
	field := m.table.Schema.Columns[column].Field
	return field != nil && !field.IsLeaf() && bytes.Compare(earlier.Raw, later.Raw) > 0
}

// appendRecord merges the records of m.earlier and m.later. Of those, only the earlier can have borrowed cells.
func (m *RowMerger) appendRecord(dst []byte) []byte {
	t := m.table
	own := t.parts[m.later.Place.Part].binding
	isOnePart := m.earlier.Place.Part == m.later.Place.Part
	// Only native output copies cells whatever the decimal mark of their file.
	sharesForm := isOnePart || m.isNative && t.parts[m.earlier.Place.Part].binding == own
	earlier, borrowed := cutBorrowed(m.earlier.Record, t.Schema.Origin.Format)
	m.borrowed = m.borrowed[:0]
	if !isOnePart || len(borrowed) > 0 {
		m.borrow(earlier, borrowed, sharesForm)
	}
	record := m.later.Record
	if sharesForm {
		merger := m.formatMergerOf(own)
		m.record = merger.AppendMerged(table.Reuse(m.record), earlier, record, merger.keeps)
		record = m.record
	}
	return appendWithBorrowed(dst, record, m.borrowed, t.Schema.Origin.Format)
}

// borrow packs the earlier row's cells that stay, but that cannot go into a record of the later row's file.
func (m *RowMerger) borrow(earlier, borrowed []byte, sharesForm bool) {
	earlierPart := &m.table.parts[m.earlier.Place.Part]
	laterPart := &m.table.parts[m.later.Place.Part]
	earlierCells := m.split(0, earlierPart.binding, earlier)
	laterCells := m.split(1, laterPart.binding, m.later.Record)
	for column := range m.table.Schema.Columns {
		candidate := borrowedCell{column: column, part: m.earlier.Place.Part}
		switch {
		case startsWithColumn(borrowed, column):
			borrowed = candidate.unpack(borrowed)
		case sharesForm && laterPart.binding.columns[column] >= 0:
			continue
		default:
			candidate.cell = earlierPart.cellOf(earlierCells, column)
		}
		later := laterPart.cellOf(laterCells, column)
		if m.keepsEarlier(column, &candidate.cell, candidate.part, &later) {
			m.borrowed = candidate.pack(m.borrowed)
		}
	}
}

// cellOf returns a cell of one of the table's columns, given those of a record.
func (p *part) cellOf(stored []table.Cell, column int) table.Cell {
	if own := p.binding.columns[column]; own >= 0 {
		return stored[own]
	}
	return p.fromPath[column]
}

func (m *RowMerger) split(side int, b *binding, record []byte) []table.Cell {
	splitter := m.sides[side][b]
	if splitter == nil {
		splitter = b.schema.NewSplitter()
		m.sides[side][b] = splitter
	}
	return splitter.Split(record)
}

func (m *RowMerger) formatMergerOf(b *binding) *formatMerger {
	if merger := m.formats[b]; merger != nil {
		return merger
	}
	columns := make([]int, slices.Max(b.columns)+1) // the table's, by the files' own
	for column, own := range b.columns {
		if own >= 0 {
			columns[own] = column
		}
	}
	keeps := func(own int, earlier, later *table.Cell) bool {
		column := format.NewKey
		if own != format.NewKey && own < len(columns) {
			column = columns[own]
		}
		return m.keepsEarlier(column, earlier, m.earlier.Place.Part, later)
	}
	schema, _ := b.schema.(format.MergingSchema)
	m.formats[b] = &formatMerger{Merger: schema.NewMerger(), keeps: keeps}
	return m.formats[b]
}
