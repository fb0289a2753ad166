package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/readers/internal/format"
)

// binding maps the table's columns to those of a shape.
type binding struct {
	shape     format.Shape
	delimiter byte
	columns   []int         // -1 where the shape lacks one
	marks     []number.Mark // by the table's columns
}

// reading is how cells are read under the current schema. It never changes, so workers can share it.
type reading struct {
	schema    *table.Schema
	nulls     *nulls
	spellings []timestamp.Spelling // by column
	named     []bool               // by column: --values makes it numeric
	zone      *timestamp.Zone
	needsZone bool
	ambiguous Ambiguous
	rounds    bool // numeric times with more places than the scale are rounded
	mayRefine bool // or else call for a finer scale

	unclearTime error // stops only a job that reads the times
}

// Describe works out the schema from the probe and all that was learnt since.
func (t *Table) Describe(ctx context.Context, timeUse table.TimeUse) error {
	t.Schema = &table.Schema{}
	bindings, err := t.unite()
	if err != nil {
		return err
	}
	columns := t.Schema.Columns
	t.profiles = make([]*profile, len(columns))
	t.reading = &reading{
		schema: t.Schema, nulls: &t.nulls, spellings: make([]timestamp.Spelling, len(columns)), named: make([]bool, len(columns)),
		zone: t.options.InputZone, needsZone: t.options.Zone != nil && t.options.InputZone == nil, ambiguous: t.options.Ambiguous,
	}
	if t.Keys, err = t.Schema.Find("--by", t.options.Keys); err != nil {
		return err
	}
	named, err := t.Schema.Find("--values", t.options.Numeric)
	if err != nil {
		return err
	}
	untyped := t.Schema.OfKind("", t.Schema.All())
	if err := t.probe(ctx, slices.Concat(untyped, t.Schema.OfKind(table.TextColumn, named))); err != nil {
		return err
	}
	for _, column := range untyped {
		c, p := &columns[column], t.profiles[column]
		if c.Kind = p.kind(); p.cells == 0 {
			c.Kind = cmp.Or(t.learned.kinds[c.Name], table.NumberColumn)
		}
		c.Integers, c.Sparse = p.integers == p.numbers, p.nulls+p.nullWords > 0
	}
	for _, column := range named {
		if columns[column].Kind != table.NumberColumn {
			columns[column].Kind, columns[column].Leaf = table.NumberColumn, nil
		}
		t.reading.named[column] = true
	}
	t.decideMarks(bindings)
	if err := t.describeTime(ctx, timeUse); err != nil {
		return err
	}
	for column, p := range t.profiles {
		if p != nil {
			t.reading.spellings[column].Order = cmp.Or(t.options.DateOrder, p.order, t.learned.orders[columns[column].Name])
		}
	}
	if len(t.Schema.TimeColumns) > 0 {
		t.Schema.DateOrder = t.reading.spellings[t.Schema.TimeColumns[0]].Order
	}
	if err := t.describeOrigin(bindings); err != nil {
		return err
	}
	if t.agreesWithSpared(bindings) {
		return nil
	}
	if err := t.unspare(ctx); err != nil {
		return err
	}
	return t.Describe(ctx, timeUse)
}

// unite matches the inputs' columns by name. Partitions and the file's path come last.
func (t *Table) unite() ([]*binding, error) {
	u := union{schema: t.Schema, index: map[string]int{}}
	var bindings []*binding
	byShape := map[format.Shape]*binding{}
	for _, in := range t.parts {
		if in.file == nil {
			u.add(in.Spared, false)
			continue
		}
		shape := in.file.Shape()
		if byShape[shape] == nil {
			byShape[shape] = &binding{shape: shape, delimiter: shape.Origin().Delimiter}
			bindings = append(bindings, byShape[shape])
			u.add(shape.Columns(), true)
		}
		in.binding = byShape[shape]
	}
	for _, in := range t.parts {
		in.fixed = nil
		for _, partition := range in.Partitions {
			in.fix(u.column(table.Column{Name: partition.Key}), table.Untyped, partition.Value)
		}
	}
	if name := t.options.FileColumn; name != "" {
		if _, taken := u.index[name]; taken {
			return nil, fault.Usage(fmt.Sprintf("--file-column: there is a column %s already", fault.Quote(name)))
		}
		column := u.column(table.Column{Name: name, Kind: table.TextColumn})
		for _, in := range t.parts {
			in.fix(column, table.String, in.Path)
		}
	}
	if len(t.Schema.Columns) > table.MaxColumns {
		return nil, fault.Data(format.TooManyColumns)
	}
	for _, b := range bindings {
		u.bind(b)
	}
	for _, in := range t.parts {
		for column := range in.fixed {
			if in.binding != nil && in.binding.columns[column] < 0 {
				t.Schema.Columns[column].Leaf, t.Schema.Columns[column].Field = nil, nil
			}
		}
	}
	return bindings, nil
}

func (p *part) fix(column int, kind table.CellKind, text string) {
	if p.fixed == nil {
		p.fixed = map[int]table.Cell{}
	}
	if text == "" {
		kind = table.Null
	}
	p.fixed[column] = table.Cell{Kind: kind, Text: []byte(text)}
}

// decideMarks gives each column the mark that its own cells show, or else the one that those of its dialect show.
func (t *Table) decideMarks(bindings []*binding) {
	for _, b := range bindings {
		var all evidence
		for column, p := range t.profiles {
			if p == nil || p.evidence[b.delimiter] == nil {
				continue
			}
			b.marks[column] = p.evidence[b.delimiter].mark()
			for shows, count := range p.evidence[b.delimiter] {
				if t.Schema.Columns[column].Kind == table.NumberColumn {
					all[shows] += count
				}
			}
		}
		for column, own := range b.marks {
			b.marks[column] = cmp.Or(t.options.Decimal, own, all.mark(), t.learned.marks[b.delimiter])
		}
	}
}
