package readers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Pruning must not change a result, yet a pruned file may hold the rows that decide how the other files are read, such as
// the one date that shows the order of day and month. So an index records how each column was read. If the open files alone
// lead to another reading, the pruned files are opened after all.

// columnFacts returns the columns of the files with a binding, as an index records them.
func (t *Table) columnFacts(b *binding) []table.Column {
	var facts []table.Column
	for _, declared := range b.schema.Columns() {
		column := t.Schema.Index(declared.Name)
		c := t.Schema.Columns[column]
		facts = append(facts, table.Column{Name: c.Name, Kind: c.Kind, Reading: t.readingOf(b, column, declared)})
	}
	return facts
}

// readingOf sums up how a column is read in the files with a binding, such as "delimiter=59 comma". declared is the column
// as those files have it. The result is compared with stored indexes, so its words must not change.
func (t *Table) readingOf(b *binding, column int, declared table.Column) string {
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
	add(t.inferred.Time.IsGuessedPair && slices.Contains(t.Schema.TimeColumns, column), "joined")
	if declared.Leaf != nil {
		m := declared.Leaf.Meaning()
		traits = append(traits, fmt.Sprintf("parquet=%d,%d,%d,%d,%t", declared.Leaf.Width(), m.Class, m.Unit, m.Scale, m.UTC))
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
		if p.Pruned != nil && !t.hasTimeOf(p.PrunedTimes) {
			return false
		}
		for _, recorded := range p.Pruned {
			if c, isRead := current[recorded.Name]; isRead && (c.Kind != recorded.Kind || c.Reading != recorded.Reading) {
				return false
			}
		}
	}
	return true
}

// hasTimeOf reports whether the table takes its time from the same column, and in the same unit, as an index did.
func (t *Table) hasTimeOf(recorded *table.TimeSpan) bool {
	if recorded == nil || len(t.Schema.TimeColumns) == 0 {
		return true
	}
	return recorded.Column == t.Schema.TimeName() && recorded.Axis(nil).Unit == t.Schema.Axis.Unit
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
