package parquet

import (
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// cellDecoder turns the columns of a record into cells. It owns the cells' text, which is valid until reset is called.
type cellDecoder struct {
	schema *schema
	text   []byte
	nested jsonAssembler
}

func (d *cellDecoder) reset() { d.text = d.text[:0] }

// decode takes a column off the start of a record, and returns the rest.
// The cell's Raw is its part of the record, even for a null.
func (d *cellDecoder) decode(cell *table.Cell, c column, record []byte) []byte {
	start := len(d.text)
	cell.Kind = table.Null
	var rest []byte
	if c.node.IsFlat() {
		l := &d.schema.leaves[c.firstLeaf]
		var entry parquetrow.Entry
		entry, rest = l.Next(record)
		if entry.Plain != nil {
			d.text, cell.Kind = l.appendText(d.text, l.Value(entry.Plain))
		}
	} else {
		rest = d.nested.load(d.schema.leaves[c.firstLeaf:c.endLeaf], record)
		if !d.nested.isNull(c.node) {
			d.text = d.nested.appendField(d.text, c.node, 0)
			cell.Kind = table.JSON
		}
	}
	cell.Raw = record[:len(record)-len(rest)]
	cell.Text = nil
	if cell.Kind != table.Null {
		cell.Text = d.text[start:]
	}
	return rest
}

// splitter splits whole records into cells. The cells are valid until the next call of Split.
type splitter struct {
	decoder cellDecoder
	cells   []table.Cell
}

// NewSplitter implements format.FileSchema.
func (s *schema) NewSplitter() format.Splitter {
	return &splitter{decoder: cellDecoder{schema: s}, cells: make([]table.Cell, len(s.columns))}
}

func (s *splitter) Split(record []byte) []table.Cell {
	s.decoder.reset()
	for i, c := range s.decoder.schema.columns {
		record = s.decoder.decode(&s.cells[i], c, record)
	}
	return s.cells
}
