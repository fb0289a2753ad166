package readers

import (
	"bytes"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// decoder implements table.Decoder and table.VectorDecoder. Each goroutine needs its own.
// It owns the cells that it returns, which last until its next call.
type decoder struct {
	schema        *infer.Schema
	parts         []part
	isNative      bool
	isDelimited   bool
	declaresKinds bool
	columns       []int  // those that are decoded
	staysAsStored []bool // by column: cells from a record are passed on without being interpreted
	showsSeconds  []bool // by column: the numbers are Parquet durations, which are spelled like 1.5s
	instantColumn int    // the column whose cells are replaced by the row's time, or -1
	hasVectors    bool   // false from JSON to JSON, where copying whole records is quicker

	splitters map[*binding]format.Splitter
	cells     []table.Cell
	plain     []byte // holds the numbers that were rewritten
	vectors   *vectors
}

// NewDecoder returns a decoder of the table's records.
// If isNative is set, the cells stay as the input spells them, for output in the input's format.
func (t *Table) NewDecoder(isNative bool) table.Decoder {
	return t.NewDecoderOf(t.Schema.All(), isNative)
}

// NewDecoderOf is NewDecoder for only some columns. The decoder leaves the cells of the other columns null.
func (t *Table) NewDecoderOf(columns []int, isNative bool) table.Decoder {
	d := &decoder{
		schema:        t.inferred,
		parts:         t.parts,
		isNative:      isNative,
		isDelimited:   t.dataset.format.isDelimited,
		declaresKinds: t.dataset.format.declaresKinds,
		columns:       columns,
		staysAsStored: make([]bool, len(t.Schema.Columns)),
		showsSeconds:  make([]bool, len(t.Schema.Columns)),
		instantColumn: instantColumn(t.Schema),
		hasVectors:    !isNative || t.dataset.format.isDelimited || t.dataset.format.declaresKinds,
		splitters:     map[*binding]format.Splitter{},
		cells:         make([]table.Cell, len(t.Schema.Columns)),
	}
	for column, c := range t.Schema.Columns {
		// A column whose declared types differ between the inputs is written by its values.
		d.staysAsStored[column] = isNative && (!t.dataset.format.declaresKinds || c.Leaf != nil)
		d.showsSeconds[column] = c.Leaf.IsDuration() && !slices.Contains(t.Schema.TimeColumns, column)
	}
	return d
}

// instantColumn returns the column whose cells are written as the row's time, or -1 if there is none.
func instantColumn(schema *table.Schema) int {
	if len(schema.TimeColumns) == 0 || schema.Axis.Numeric {
		return -1
	}
	if len(schema.TimeColumns) >= timestamp.MinParts {
		return -1 // A time in parts, such as year, month and day, is written as those numbers.
	}
	column := schema.TimeColumns[0]
	if leaf := schema.Columns[column].Leaf; leaf != nil && leaf.Meaning().Class == parquetrow.Date {
		return -1 // A Parquet date is written as a date, without a time of day.
	}
	return column
}

func (d *decoder) splitterOf(b *binding) format.Splitter {
	splitter := d.splitters[b]
	if splitter == nil {
		splitter = b.schema.NewSplitter()
		d.splitters[b] = splitter
	}
	return splitter
}

// locator is a format.Splitter that can tell where a cell lies in a record.
type locator interface {
	Locate(record []byte, column int) (start, end int)
}

// AppendEdited implements table.RecordEditor.
func (d *decoder) AppendEdited(dst []byte, row *table.Row, column int, text []byte) []byte {
	b := d.parts[row.Place.Part].binding
	splitter, canLocate := d.splitterOf(b).(locator)
	if !canLocate || b.columns[column] < 0 {
		return append(dst, row.Record...)
	}
	start, end := splitter.Locate(row.Record, b.columns[column])
	dst = append(dst, row.Record[:start]...)
	if start < end {
		dst = append(dst, text...)
	}
	return append(dst, row.Record[end:]...)
}

func (d *decoder) Cells(row *table.Row) ([]table.Cell, error) {
	p := &d.parts[row.Place.Part]
	marks := d.schema.Marks[row.Place.Part]
	stored := d.splitterOf(p.binding).Split(row.Record)
	d.plain = d.plain[:0]
	for _, column := range d.columns {
		fileColumn := p.binding.columns[column]
		cell := &d.cells[column]
		isStored := fileColumn >= 0
		if isStored {
			*cell = stored[fileColumn]
		}
		if !isStored || cell.Kind == table.Null && p.fillsNullsFromPath(column) {
			*cell = p.fromPath[column]
			isStored = false
		}
		if inDoubt := d.decode(cell, column, isStored, row.Time, marks); inDoubt {
			return nil, &table.DoubtError{Topic: table.DecimalMark, Place: row.Place, Column: column, Value: string(cell.Text)}
		}
	}
	return d.cells, nil
}

// decode changes a cell from the form that the input has into the form that the output needs. isStored says that the cell is
// from a record, rather than from the file's path. The result reports whether the cell's decimal mark is in doubt.
func (d *decoder) decode(cell *table.Cell, column int, isStored bool, time int64, marks *infer.Marks) (inDoubt bool) {
	if !d.isNative {
		cell.Raw = nil
	}
	if cell.Kind == table.Null || isStored && d.staysAsStored[column] {
		return false
	}
	if column == d.instantColumn && time != table.NoTime {
		*cell = table.Cell{Kind: table.Instant, Time: time, Raw: cell.Raw}
		return false
	}
	inDoubt = d.interpret(cell, column, marks)
	if d.showsSeconds[column] && cell.Kind == table.Number {
		start := len(d.plain)
		d.plain = append(append(d.plain, cell.Text...), 's')
		*cell = table.Cell{Kind: table.String, Text: d.plain[start:]}
	}
	return inDoubt
}

// interpret gives a cell the kind of its column, if its text fits that kind.
// The result reports whether the cell's decimal mark is in doubt.
func (d *decoder) interpret(cell *table.Cell, column int, marks *infer.Marks) (inDoubt bool) {
	c := &d.schema.Columns[column]
	nulls := &d.schema.Nulls
	isNumeric := c.Kind == table.NumberColumn && c.Unit == ""
	// These shortcuts take nearly every cell: a number that is plain already, or a text.
	switch {
	case nulls.HasTokens(): // Any cell might be a token of --null, so no shortcut applies.
	case isNumeric && readsPoint(marks.Columns[column]) && cell.Kind != table.String && number.IsUsual(cell.Text):
		cell.Kind = table.Number
		return false
	case c.Kind == table.TextColumn && cell.Kind == table.Untyped:
		cell.Kind = table.String
		return false
	}
	text := bytes.TrimSpace(cell.Text)
	// A Parquet string stays what it is, even if other files have numbers in its column.
	isDeclaredText := d.declaresKinds && cell.Kind == table.String && !d.schema.IsNamed[column]
	hasNullWords := c.Kind == table.NumberColumn && !isDeclaredText || c.Kind == table.TimeColumn
	switch {
	case hasNullWords && nulls.IsMissing(text) || nulls.IsToken(cell.Text):
		*cell = table.Cell{Raw: cell.Raw}
	case isNumeric && d.mayBeNumber(cell.Kind, text, column):
		return d.interpretNumber(cell, text, column, marks)
	case cell.Kind == table.Untyped && c.Kind == table.BoolColumn && infer.IsBool(text):
		cell.Kind = table.Bool
		cell.Text = text
	case cell.Kind == table.Untyped:
		cell.Kind = table.String
	}
	return false
}

func readsPoint(mark number.Mark) bool { return mark == number.BarePoint || mark == number.Point }

// mayBeNumber reports whether a cell of a numeric column should be parsed. Bare text always is.
// A quoted string is parsed only if --values names the column, or if it is a word such as NaN.
func (d *decoder) mayBeNumber(kind table.CellKind, text []byte, column int) bool {
	return kind == table.Untyped || kind == table.String && (d.schema.IsNamed[column] || number.IsNaNOrInfinity(text))
}

// interpretNumber rewrites a cell as a plain number. A cell that is no number becomes a string.
func (d *decoder) interpretNumber(cell *table.Cell, text []byte, column int, marks *infer.Marks) (inDoubt bool) {
	cell.Kind = table.String
	if d.schema.Columns[column].Integers && !d.schema.IsNamed[column] && number.LooksLikeIdentifier(text) {
		return false
	}
	mark := marks.Columns[column]
	start := len(d.plain)
	var isNumber bool
	d.plain, isNumber = mark.AppendPlain(d.plain, text)
	if !isNumber {
		return marks.IsInDoubt(*cell, column)
	}
	cell.Kind = table.Number
	cell.Text = d.plain[start:]
	// A number with a decimal comma can be compared with the tokens of --null only in its plain form.
	if mark.IsComma() && d.schema.Nulls.IsMissing(cell.Text) {
		*cell = table.Cell{}
	}
	return false
}
