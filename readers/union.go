package readers

import (
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/readers/internal/format"
)

// union is the columns of all inputs, matched by name. The columns of key=value folders and of --file-column come last.
type union struct {
	columns    []table.Column
	ownColumns int // how many of the columns come from the files, rather than from their paths
	parts      []part
	bindings   []*binding // in the order of their first files

	byName       map[string]int
	isInOpenFile map[int]bool // by column: an open file has it, and not only the index of a pruned one
}

// unite matches the columns of all inputs, and makes a part of each input. pathColumnName is the value of --file-column.
func unite(inputs []input, pathColumnName string) (*union, error) {
	u := &union{parts: make([]part, len(inputs)), byName: map[string]int{}, isInOpenFile: map[int]bool{}}
	for i, in := range inputs {
		u.parts[i].input = in
	}
	u.addOwnColumns()
	u.addPartitions()
	if err := u.addFileColumn(pathColumnName); err != nil {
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

// findOrAdd returns the number of the column with c's name, and adds c if there is none.
func (u *union) findOrAdd(c table.Column) int {
	column, isKnown := u.byName[c.Name]
	if !isKnown {
		column = len(u.columns)
		u.byName[c.Name] = column
		u.columns = append(u.columns, c)
	}
	return column
}

// addOwnColumns adds the columns of the files themselves, and gives each open file its binding.
func (u *union) addOwnColumns() {
	bySchema := map[format.FileSchema]*binding{}
	for i := range u.parts {
		p := &u.parts[i]
		if p.file == nil {
			for _, c := range p.Pruned {
				u.findOrAdd(c)
			}
			continue
		}
		schema := p.file.Schema()
		if bySchema[schema] == nil {
			origin := schema.Origin()
			bySchema[schema] = &binding{schema: schema, delimiter: origin.Delimiter, namesCells: origin.Format.NamesCells(), firstPart: i}
			u.bindings = append(u.bindings, bySchema[schema])
			for _, c := range schema.Columns() {
				u.merge(c)
			}
		}
		p.binding = bySchema[schema]
	}
	u.ownColumns = len(u.columns)
}

// merge adds a column of an open file. A declared type is kept only while all open files agree on it.
func (u *union) merge(c table.Column) {
	column := u.findOrAdd(c)
	known := &u.columns[column]
	if !u.isInOpenFile[column] {
		*known = c // It replaces what an index has said.
		u.isInOpenFile[column] = true
		return
	}
	// A Parquet column of the null type takes the type that the other files give it. Its Field is dropped, since the files'
	// fields differ and so cannot be copied whole.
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

// addPartitions adds the columns of key=value folders. A column that no file has itself gets its kind from the folders' values.
func (u *union) addPartitions() {
	for i := range u.parts {
		p := &u.parts[i]
		for _, partition := range p.Partitions {
			column := u.findOrAdd(table.Column{Name: partition.Key})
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
	column := u.findOrAdd(table.Column{Name: name, Kind: table.TextColumn, FromPath: true})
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
	for fileColumn, c := range b.schema.Columns() {
		b.columns[u.byName[c.Name]] = fileColumn
	}
	for column, fileColumn := range b.columns {
		// A required Parquet field cannot hold the nulls of an input that lacks the column.
		if c := &u.columns[column]; fileColumn < 0 && c.Field != nil && !c.Field.IsOptional() {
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
