package parquet

import (
	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// schema maps the leaves of a file to the columns of a table. It never changes, so files and goroutines share it.
type schema struct {
	firstFile *parquetmeta.Input // the first file that has this schema
	leaves    []leaf
	columns   []column
}

// leaf is what Parquet calls a column: a field that holds values rather than other fields.
type leaf struct {
	parquetrow.Leaf
	parquetrow.Meaning
	physicalType pq.Type
	name         string
	sparePages   *pagePool
}

// column is a leaf outside any list, or a whole list or map.
type column struct {
	node               *parquetrow.Node
	field              *parquetrow.Node // the top-level field that it belongs to
	firstLeaf, endLeaf int
}

func newSchema(file *parquetmeta.Input) *schema {
	s := &schema{firstFile: file}
	for _, field := range file.Root.Children {
		for _, node := range field.Columns() {
			firstLeaf := len(s.leaves)
			for _, leafNode := range node.Leaves() {
				s.leaves = append(s.leaves, newLeaf(leafNode))
			}
			s.columns = append(s.columns, column{node: node, field: field, firstLeaf: firstLeaf, endLeaf: len(s.leaves)})
		}
	}
	return s
}

func newLeaf(node *parquetrow.Node) leaf {
	return leaf{
		Leaf:         node.Leaf(),
		Meaning:      node.Meaning(),
		physicalType: node.Element.Type.V,
		name:         node.DottedPath(),
		sparePages:   new(pagePool),
	}
}

// Columns implements format.FileSchema.
func (s *schema) Columns() []table.Column {
	names := make([]string, len(s.columns))
	for i, c := range s.columns {
		names[i] = c.node.DottedPath()
	}
	columns := make([]table.Column, len(names))
	for i, name := range format.UniqueNames(names) {
		c := s.columns[i]
		columns[i] = table.Column{Name: name, Kind: table.TextColumn, Field: c.field}
		if c.node.IsFlat() {
			l := s.leaves[c.firstLeaf]
			columns[i].Leaf = c.node
			columns[i].Kind = l.kind()
			columns[i].Decimals = l.Class == parquetrow.Decimal
			columns[i].Integers = l.Class == parquetrow.Signed || l.Class == parquetrow.Unsigned
		}
	}
	return columns
}

// Origin implements format.FileSchema.
func (s *schema) Origin() table.Origin {
	return table.Origin{Format: table.Parquet}
}

func (l *leaf) kind() table.Kind {
	switch l.Class {
	case parquetrow.Signed, parquetrow.Unsigned, parquetrow.Float, parquetrow.Decimal, parquetrow.Duration:
		return table.NumberColumn
	case parquetrow.Date, parquetrow.Timestamp:
		return table.TimeColumn
	case parquetrow.Boolean:
		return table.BoolColumn
	}
	return table.TextColumn
}
