package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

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
	marks     []number.Mark // of its first file, by the table's columns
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

	lacksYear bool
	yearDoubt *table.DoubtError // raised only by a job that reads the times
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
		if t.learned.hasValues[c.Name] {
			c.Kind = table.NumberColumn
		}
		c.Numerals = c.Kind == table.TextColumn && p.isNumerals()
		c.Integers, c.Sparse = p.integers == p.numbers, p.nulls+p.nullWords > 0
	}
	for _, column := range named {
		if columns[column].Kind != table.NumberColumn {
			columns[column].Kind, columns[column].Leaf = table.NumberColumn, nil
		}
		t.reading.named[column] = true
	}
	if err := t.decideMarks(ctx); err != nil {
		return err
	}
	if err := t.describeTime(ctx, timeUse); err != nil {
		return err
	}
	if timeUse != table.TimeUnused && !t.mayHaveUnits() && t.keepUnitRows() {
		return t.Describe(ctx, timeUse)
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

// mayHaveUnits reports a table of measurements: one with a time, and a numeric column beside it.
func (t *Table) mayHaveUnits() bool {
	s := t.Schema
	isMeasured := func(column int) bool { return !s.Columns[column].FromPath }
	hasTime := len(s.TimeColumns) > 0 || t.options.NoTime
	return hasTime && slices.ContainsFunc(s.OfKind(table.NumberColumn, s.Except(s.TimeColumns)), isMeasured)
}

// typeFolderKeys gives a kind to the columns that only folders hold, from the first such one on.
// They keep their text, so they are numeric only if each is the usual spelling of an integer.
func (t *Table) typeFolderKeys(first int) {
	for column := first; column < len(t.Schema.Columns); column++ {
		c := &t.Schema.Columns[column]
		c.Kind = table.NumberColumn
		c.Integers = true
		for _, in := range t.parts {
			cell := in.fixed[column]
			value, err := strconv.ParseInt(string(cell.Text), 10, 64)
			c.Sparse = c.Sparse || cell.Kind == table.Null
			if cell.Kind != table.Null && (err != nil || strconv.FormatInt(value, 10) != string(cell.Text)) {
				c.Kind = table.TextColumn
			}
		}
	}
}

// unite matches the inputs' columns by name. Partitions and the file's path come last.
func (t *Table) unite() ([]*binding, error) {
	u := union{schema: t.Schema, index: map[string]int{}}
	var bindings []*binding
	byShape := map[format.Shape]*binding{}
	for _, in := range t.parts {
		if in.file == nil {
			u.add(in.Pruned, false)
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
	t.ownColumns = len(t.Schema.Columns)
	for _, in := range t.parts {
		in.fixed = nil
		for _, partition := range in.Partitions {
			column := u.column(table.Column{Name: partition.Key})
			t.Schema.Columns[column].FromPath = true
			in.fix(column, table.Untyped, partition.Value)
		}
	}
	t.typeFolderKeys(t.ownColumns)
	if name := t.options.FileColumn; name != "" {
		if _, taken := u.index[name]; taken {
			return nil, fault.Usage(fmt.Sprintf("--file-column: there is a column %s already", fault.Quote(name)))
		}
		column := u.column(table.Column{Name: name, Kind: table.TextColumn, FromPath: true})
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
