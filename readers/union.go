package readers

import (
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// union is the columns of all inputs, matched by name. Partitions and the file's path come last.
type union struct {
	columns    []table.Column
	ownColumns int // those that come from the files, before any from their paths
	parts      []part
	bindings   []*binding // in the order of their first files

	byName map[string]int
	isRead map[int]bool // by column: some file that is not pruned has it
}

func unite(inputs []input, fileColumn string) (*union, error) {
	u := &union{parts: make([]part, len(inputs)), byName: map[string]int{}, isRead: map[int]bool{}}
	for i, in := range inputs {
		u.parts[i].input = in
	}
	u.addOwnColumns()
	u.addPartitions()
	if err := u.addFileColumn(fileColumn); err != nil {
		return nil, err
	}
	if len(u.columns) > table.MaxColumns {
		return nil, fault.Data(format.TooManyColumns)
	}
	for _, b := range u.bindings {
		u.bind(b)
	}
	u.untypeCellsFromPaths()
	return u, nil
}

// place returns the number of the column with c's name, and adds c if there is none.
func (u *union) place(c table.Column) int {
	column, isKnown := u.byName[c.Name]
	if !isKnown {
		column = len(u.columns)
		u.byName[c.Name] = column
		u.columns = append(u.columns, c)
	}
	return column
}

func (u *union) addOwnColumns() {
	bySchema := map[format.FileSchema]*binding{}
	for i := range u.parts {
		p := &u.parts[i]
		if p.file == nil {
			for _, c := range p.Pruned {
				u.place(c)
			}
			continue
		}
		schema := p.file.Schema()
		if bySchema[schema] == nil {
			bySchema[schema] = &binding{schema: schema, delimiter: schema.Origin().Delimiter, firstPart: i}
			u.bindings = append(u.bindings, bySchema[schema])
			for _, c := range schema.Columns() {
				u.merge(c)
			}
		}
		p.binding = bySchema[schema]
	}
	u.ownColumns = len(u.columns)
}

// merge adds a column of a file that is read. A declared type is kept only while all such files agree on it.
func (u *union) merge(c table.Column) {
	column := u.place(c)
	known := &u.columns[column]
	if !u.isRead[column] {
		*known = c // It replaces what an index has said.
		u.isRead[column] = true
		return
	}
	// A column of the null type takes the type of the other files, though its field cannot be copied whole.
	if known.Leaf != nil && c.Leaf != nil && known.Leaf.IsAlwaysNull() != c.Leaf.IsAlwaysNull() {
		if known.Leaf.IsAlwaysNull() {
			*known = c
		}
		known.Field = nil
		return
	}
	known.Decimals = known.Decimals || c.Decimals
	if known.Leaf != nil && (c.Leaf == nil || !known.Leaf.SameType(c.Leaf)) {
		known.Leaf = nil
		known.Integers = known.Integers && c.Integers
	}
	if known.Field != nil && !known.Field.Equal(c.Field) {
		known.Field = nil
	}
	if known.Kind != c.Kind {
		known.Kind = ""
	}
}

func (u *union) addPartitions() {
	for i := range u.parts {
		p := &u.parts[i]
		for _, partition := range p.Partitions {
			column := u.place(table.Column{Name: partition.Key})
			u.columns[column].FromPath = true
			p.setFromPath(column, table.Untyped, partition.Value)
		}
	}
	for column := u.ownColumns; column < len(u.columns); column++ {
		values := make([]string, len(u.parts))
		for i := range u.parts {
			values[i] = string(u.parts[i].fromPath[column].Text)
		}
		u.columns[column] = infer.FolderColumn(u.columns[column].Name, values)
	}
}

func (u *union) addFileColumn(name string) error {
	if name == "" {
		return nil
	}
	if _, isTaken := u.byName[name]; isTaken {
		return fault.Usage(fmt.Sprintf("--file-column: there is a column %s already", fault.Quote(name)))
	}
	column := u.place(table.Column{Name: name, Kind: table.TextColumn, FromPath: true})
	for i := range u.parts {
		u.parts[i].setFromPath(column, table.String, u.parts[i].Path)
	}
	return nil
}

func (p *part) setFromPath(column int, kind table.CellKind, text string) {
	if p.fromPath == nil {
		p.fromPath = map[int]table.Cell{}
	}
	if text == "" {
		kind = table.Null
	}
	p.fromPath[column] = table.Cell{Kind: kind, Text: []byte(text)}
}

// bind fills in a binding, once all columns are known.
func (u *union) bind(b *binding) {
	b.columns = slices.Repeat([]int{-1}, len(u.columns))
	for own, c := range b.schema.Columns() {
		b.columns[u.byName[c.Name]] = own
	}
	for column, own := range b.columns {
		// A field that must be present cannot stand for an input that lacks it.
		if c := &u.columns[column]; own < 0 && c.Field != nil && !c.Field.IsOptional() {
			c.Field = nil
		}
	}
}

// untypeCellsFromPaths drops the declared type of a column that some file gets from its path, as text.
func (u *union) untypeCellsFromPaths() {
	for _, p := range u.parts {
		for column := range p.fromPath {
			if p.binding != nil && p.binding.columns[column] < 0 {
				u.columns[column].Leaf = nil
				u.columns[column].Field = nil
			}
		}
	}
}
