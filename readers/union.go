package readers

import (
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/readers/parquet"
)

type union struct {
	schema *table.Schema
	index  map[string]int
	opened map[int]bool // some file that is read has the column
}

func (u *union) column(c table.Column) int {
	if _, known := u.index[c.Name]; !known {
		u.index[c.Name], u.schema.Columns = len(u.schema.Columns), append(u.schema.Columns, c)
	}
	return u.index[c.Name]
}

// add keeps a Parquet type only while it holds the values of all inputs.
func (u *union) add(columns []table.Column, opened bool) {
	if u.opened == nil {
		u.opened = map[int]bool{}
	}
	for _, c := range columns {
		column := u.column(c)
		known := &u.schema.Columns[column]
		switch {
		case !opened:
			continue
		case !u.opened[column]:
			*known, u.opened[column] = c, true
			continue
		}
		widen(known, c)
	}
}

// widen makes a column hold the cells of another input too.
func widen(known *table.Column, other table.Column) {
	known.Decimals = known.Decimals || other.Decimals
	if known.Field != nil && !known.Field.Equal(other.Field) {
		known.Field = nil
	}
	areFlat := known.Leaf != nil && other.Leaf != nil
	switch {
	case areFlat && known.Leaf.Holds(other.Leaf):
		return
	case areFlat && other.Leaf.Holds(known.Leaf):
		known.Leaf = other.Leaf
		known.Kind = other.Kind
		known.Integers = other.Integers
	case known.Leaf != nil:
		known.Leaf = nil
		known.Integers = known.Integers && other.Integers
	}
	if known.Kind != other.Kind {
		known.Kind = ""
	}
}

func (u *union) bind(b *binding) {
	b.columns = slices.Repeat([]int{-1}, len(u.schema.Columns))
	b.marks = make([]number.Mark, len(b.columns))
	for own, c := range b.shape.Columns() {
		b.columns[u.index[c.Name]] = own
	}
	for column, own := range b.columns {
		// A field that must be present cannot stand for an input that lacks it.
		if c := &u.schema.Columns[column]; own < 0 && c.Field != nil && !c.Field.IsOptional() {
			c.Field = nil
		}
	}
}

func (t *Table) describeOrigin(bindings []*binding) error {
	if len(bindings) == 0 {
		return nil
	}
	first := bindings[0]
	origin := first.shape.Origin()
	origin.Alike = !slices.ContainsFunc(bindings, func(b *binding) bool { return b.delimiter != first.delimiter })
	origin.Headless = !slices.ContainsFunc(bindings, func(b *binding) bool { return !b.shape.Origin().Headless })
	if origin.Alike {
		origin.DecimalComma = origin.Format == table.CSV && slices.ContainsFunc(first.marks, number.Mark.IsComma)
	} else {
		origin.Delimiter = ','
	}
	own := len(first.shape.Columns())
	leads := len(bindings) == 1
	for column := range own {
		leads = leads && first.columns[column] == column
	}
	if leads {
		origin.Verbatim = own
	}
	t.Schema.Origin = origin
	if origin.Format == table.Parquet {
		return t.uniteFooters()
	}
	return nil
}

func (t *Table) uniteFooters() (err error) {
	var files []*parquet.File
	for _, in := range t.parts {
		file, isOpen := in.file.(*parquet.File)
		if !isOpen {
			continue
		}
		var supplied []string
		for column := range in.fixed {
			if in.binding.columns[column] < 0 {
				supplied = append(supplied, t.Schema.Columns[column].Name)
			}
		}
		file.Supply(supplied)
		files = append(files, file)
	}
	t.Schema.Origin.Parquet, err = parquet.Unite(files)
	return err
}
