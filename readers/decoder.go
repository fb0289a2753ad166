package readers

import (
	"bytes"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

type decoder struct {
	*reading
	parts     []*part
	native    bool
	timeIs    int // the column that holds date-times, or -1
	splitters map[*binding]format.Splitter
	cells     []table.Cell
	plain     []byte
}

// NewDecoder returns a decoder of the table's records. A native one leaves
// the cells as the input spells them, for output in the input's format.
func (t *Table) NewDecoder(native bool) table.Decoder {
	d := &decoder{reading: t.reading, parts: t.parts, native: native, timeIs: -1, splitters: map[*binding]format.Splitter{}}
	d.cells = make([]table.Cell, len(t.Schema.Columns))
	if len(t.Schema.TimeColumns) > 0 && !t.Schema.Axis.Numeric {
		d.timeIs = t.Schema.TimeColumns[0]
		if leaf := t.Schema.Columns[d.timeIs].Leaf; leaf != nil && leaf.Meaning().Class == parquetrow.Date {
			d.timeIs = -1 // It stays a date.
		}
	}
	return d
}

func (d *decoder) Cells(row *table.Row) ([]table.Cell, error) {
	in := d.parts[row.Place.Part]
	splitter := d.splitters[in.binding]
	if splitter == nil {
		splitter = in.binding.shape.NewSplitter()
		d.splitters[in.binding] = splitter
	}
	stored := splitter.Split(row.Record)
	d.plain = d.plain[:0]
	for column, own := range in.binding.columns {
		cell := &d.cells[column]
		if own >= 0 {
			*cell = stored[own]
		} else {
			*cell = in.fixed[column]
		}
		if !d.native {
			cell.Raw = nil
		}
		// Parquet columns whose types differ between the inputs are written by their values.
		if cell.Kind == table.Null || d.native && own >= 0 && (d.schema.Origin.Format != table.Parquet || d.schema.Columns[column].Leaf != nil) {
			continue
		}
		if column == d.timeIs && row.Time != table.NoTime {
			*cell = table.Cell{Kind: table.Instant, Time: row.Time, Raw: cell.Raw}
		} else if !d.interpret(cell, column, in.marks) {
			return nil, &table.DoubtError{Topic: table.DecimalMark, Place: row.Place, Column: column, Value: string(cell.Text)}
		}
	}
	return d.cells, nil
}

// interpret gives a cell the type of its column, if it has that. It is false while the decimal mark is in doubt.
func (d *decoder) interpret(cell *table.Cell, column int, marks *marks) bool {
	c := &d.schema.Columns[column]
	mark := marks.columns[column]
	readsPoint := mark == number.BarePoint || mark == number.Point
	if c.Kind == table.NumberColumn && len(d.nulls.tokens) == 0 && readsPoint && cell.Kind != table.String && number.IsUsual(cell.Text) {
		cell.Kind = table.Number
		return true
	}
	text := bytes.TrimSpace(cell.Text)
	typed := c.Kind == table.NumberColumn || c.Kind == table.TimeColumn
	switch {
	case typed && d.nulls.isMissing(text) || d.nulls.isToken(cell.Text):
		*cell = table.Cell{Raw: cell.Raw}
	case c.Kind == table.NumberColumn && (cell.Kind == table.Untyped || cell.Kind == table.String && (d.named[column] || number.IsWord(text))):
		return d.interpretNumber(cell, text, c.Integers && !d.named[column], mark) || marks.doubt(*cell, column) == nil
	case cell.Kind == table.Untyped && c.Kind == table.BoolColumn && isBool(text):
		cell.Kind, cell.Text = table.Bool, text
	case cell.Kind == table.Untyped:
		cell.Kind = table.String
	}
	return true
}

// interpretNumber leaves a cell that is no number as a string, and is false then.
func (d *decoder) interpretNumber(cell *table.Cell, text []byte, amongIntegers bool, mark number.Mark) bool {
	cell.Kind = table.String
	if amongIntegers && number.LooksLikeIdentifier(text) {
		return true
	}
	start := len(d.plain)
	var ok bool
	if d.plain, ok = mark.AppendPlain(d.plain, text); !ok {
		return false
	}
	cell.Kind, cell.Text = table.Number, d.plain[start:]
	if mark.IsComma() && d.nulls.isMissing(cell.Text) {
		*cell = table.Cell{}
	}
	return true
}
