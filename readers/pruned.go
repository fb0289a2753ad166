package readers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// A pruned file may hold the rows that decide how the others are read. So an index records how each column
// was read, and a run that comes to another reading opens all files after all.

// columnFacts returns the columns of some files as an index records them.
func (t *Table) columnFacts(b *binding) []table.Column {
	var facts []table.Column
	for _, own := range b.schema.Columns() {
		column := t.Schema.Index(own.Name)
		c := t.Schema.Columns[column]
		facts = append(facts, table.Column{Name: c.Name, Kind: c.Kind, Reading: t.readingOf(b, column, own)})
	}
	return facts
}

// readingOf sums up how a column of some files is read. Stored indexes are compared with it, so its words must stay.
func (t *Table) readingOf(b *binding, column int, own table.Column) string {
	var traits []string
	add := func(applies bool, trait string) {
		if applies {
			traits = append(traits, trait)
		}
	}
	c := t.Schema.Columns[column]
	order := t.inferred.Spellings[column].Order
	add(b.delimiter != 0, fmt.Sprintf("delimiter=%d", b.delimiter))
	add(c.Kind == table.NumberColumn && t.marksOf(b)[column].IsComma(), "comma")
	add(c.Kind == table.NumberColumn && c.Integers, "integers")
	add(c.Unit != "", "unit="+c.Unit)
	add(order == timestamp.MonthFirst, "mdy")
	add(order == timestamp.DayFirst, "dmy")
	add(t.Schema.Axis.Offsets && slices.Contains(t.Schema.TimeColumns, column), "offsets")
	if own.Leaf != nil {
		m := own.Leaf.Meaning()
		traits = append(traits, fmt.Sprintf("parquet=%d,%d,%d,%d,%t", own.Leaf.Width(), m.Class, m.Unit, m.Scale, m.UTC))
	}
	return strings.Join(traits, " ")
}

// agreesWithPruned reports whether the open files are read as the pruned ones were when they were indexed.
func (t *Table) agreesWithPruned(bindings []*binding) bool {
	if !t.dataset.hasPruned() {
		return true
	}
	current := map[string]table.Column{}
	for _, b := range bindings {
		for _, c := range t.columnFacts(b) {
			current[c.Name] = c
		}
	}
	for _, p := range t.parts {
		for _, recorded := range p.Pruned {
			if c, isRead := current[recorded.Name]; isRead && (c.Kind != recorded.Kind || c.Reading != recorded.Reading) {
				return false
			}
		}
	}
	return true
}

func (d *Dataset) hasPruned() bool {
	return slices.ContainsFunc(d.inputs, func(in input) bool { return in.file == nil && !in.isSpared })
}

// openPruned opens the pruned files after all.
func (d *Dataset) openPruned(ctx context.Context) error {
	for i := range d.inputs {
		d.inputs[i].Pruned = nil
	}
	return d.openAll(ctx, d.inputs)
}
