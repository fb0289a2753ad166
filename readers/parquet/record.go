package parquet

import (
	"github.com/go-json-experiment/json/jsontext"

	"tsthin/internal/number"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// speller turns the columns of a record into cells, and lists and maps into JSON.
type speller struct {
	shape   *Shape
	text    []byte
	scalar  []byte
	entries [][]parquetrow.Entry // what is left of each leaf of the current column
	storage []parquetrow.Entry
	leaves  []leaf
}

type splitter struct {
	speller
	cells []table.Cell
}

// NewSplitter implements format.Shape.
func (s *Shape) NewSplitter() format.Splitter {
	return &splitter{speller{shape: s}, make([]table.Cell, len(s.columns))}
}

func (s *splitter) Split(record []byte) []table.Cell {
	s.text = s.text[:0]
	for i, c := range s.shape.columns {
		record = s.cell(&s.cells[i], c, record)
	}
	return s.cells
}

// cell takes a column off the start of a record. Its Raw is its part of the record, for a null too.
func (s *speller) cell(cell *table.Cell, c column, record []byte) (rest []byte) {
	start := len(s.text)
	cell.Kind, cell.Text = table.Null, nil
	if c.isFlat() {
		l := &s.shape.leaves[c.first]
		var e parquetrow.Entry
		if e, rest = l.Next(record); e.Plain != nil {
			s.text, cell.Kind = l.appendText(s.text, l.Value(e.Plain))
		}
	} else if rest = s.unpack(c, record); len(s.entries[0]) > 0 {
		if s.field(c.node, 0); string(s.text[start:]) != "null" {
			cell.Kind = table.JSON
		}
	}
	if cell.Raw = record[:len(record)-len(rest)]; cell.Kind != table.Null {
		cell.Text = s.text[start:]
	}
	return rest
}

func (s *speller) unpack(c column, record []byte) []byte {
	s.leaves, s.entries, s.storage = s.shape.leaves[c.first:c.end], s.entries[:0], s.storage[:0]
	for _, l := range s.leaves {
		start := len(s.storage)
		var count int
		for count, record = l.Count(record); count > 0; count-- {
			var e parquetrow.Entry
			e, record = l.Next(record)
			s.storage = append(s.storage, e)
		}
		s.entries = append(s.entries, s.storage[start:])
	}
	return record
}

// take returns a null once a leaf has run out, as the leaves of a damaged file may.
func (s *speller) take(leaf int) (e parquetrow.Entry) {
	if len(s.entries[leaf]) > 0 {
		e, s.entries[leaf] = s.entries[leaf][0], s.entries[leaf][1:]
	}
	return e
}

// skipIfAbsent passes over a node that is null or empty here.
func (s *speller) skipIfAbsent(node *parquetrow.Node, leaf int, instead string) bool {
	if len(s.entries[leaf]) > 0 && s.entries[leaf][0].Definition >= node.Definition {
		return false
	}
	for i := range node.LeafCount {
		s.take(leaf + i)
	}
	s.text = append(s.text, instead...)
	return true
}

// field writes a node whose first leaf is the given one.
func (s *speller) field(node *parquetrow.Node, leaf int) {
	if node.IsRepeated() {
		s.list(node, leaf, false)
	} else if !s.skipIfAbsent(node, leaf, "null") {
		s.instance(node, leaf)
	}
}

func (s *speller) list(node *parquetrow.Node, leaf int, wrapsItem bool) {
	if s.skipIfAbsent(node, leaf, "[]") {
		return
	}
	for s.text = append(s.text, '['); ; s.text = append(s.text, ',') {
		if wrapsItem {
			s.field(node.Children[0], leaf)
		} else {
			s.instance(node, leaf)
		}
		if len(s.entries[leaf]) == 0 || s.entries[leaf][0].Repetition != node.Repetition {
			s.text = append(s.text, ']')
			return
		}
	}
}

func (s *speller) instance(node *parquetrow.Node, leaf int) {
	if node.IsLeaf() {
		s.value(&s.leaves[leaf], s.take(leaf))
		return
	}
	if inner := node.Children[0]; node.IsCollection() && len(node.Children) == 1 && inner.IsRepeated() {
		s.list(inner, leaf, inner.WrapsItem())
		return
	}
	separator := byte('{')
	for _, child := range node.Children {
		s.text, _ = jsontext.AppendQuote(append(s.text, separator), child.Element.Name)
		s.text, separator = append(s.text, ':'), ','
		s.field(child, leaf)
		leaf += child.LeafCount
	}
	s.text = append(s.text, '}')
}

func (s *speller) value(l *leaf, e parquetrow.Entry) {
	if e.Plain == nil {
		s.text = append(s.text, "null"...)
		return
	}
	var kind table.CellKind
	if s.scalar, kind = l.appendText(s.scalar[:0], l.Value(e.Plain)); kind == table.String || number.IsWord(s.scalar) {
		s.text, _ = jsontext.AppendQuote(s.text, s.scalar) // It fails only for text that is not UTF-8, which it mends.
	} else {
		s.text = append(s.text, s.scalar...)
	}
}
