package readers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// An index spares files, but those may hold the rows that decide how the others are read.
// So it records each column's reading, and a run that comes to another one opens all files after all.

func (t *Table) columnFacts(b *binding) []table.Column {
	var facts []table.Column
	for _, own := range b.shape.Columns() {
		column := t.Schema.Index(own.Name)
		c, traits := t.Schema.Columns[column], []string{}
		add := func(has bool, trait string) {
			if has {
				traits = append(traits, trait)
			}
		}
		add(b.delimiter != 0, fmt.Sprintf("delimiter=%d", b.delimiter))
		add(c.Kind == table.NumberColumn && b.marks[column].IsComma(), "comma")
		add(c.Kind == table.NumberColumn && c.Integers, "integers")
		add(t.reading.spellings[column].Order == timestamp.MonthFirst, "mdy")
		add(t.reading.spellings[column].Order == timestamp.DayFirst, "dmy")
		if slices.Contains(t.Schema.TimeColumns, column) {
			add(t.Schema.Axis.Offsets, "offsets")
		}
		if own.Leaf != nil {
			meaning := own.Leaf.Meaning()
			add(true, fmt.Sprintf("parquet=%d,%d,%d,%d,%t", own.Leaf.Width(), meaning.Class, meaning.Unit, meaning.Scale, meaning.UTC))
		}
		facts = append(facts, table.Column{Name: c.Name, Kind: c.Kind, Reading: strings.Join(traits, " ")})
	}
	return facts
}

func (t *Table) agreesWithSpared(bindings []*binding) bool {
	if !t.hasSpared() {
		return true
	}
	readings := map[string]table.Column{}
	for _, b := range bindings {
		for _, c := range t.columnFacts(b) {
			readings[c.Name] = c
		}
	}
	for _, in := range t.parts {
		for _, recorded := range in.Pruned {
			if c, opened := readings[recorded.Name]; opened && (c.Kind != recorded.Kind || c.Reading != recorded.Reading) {
				return false
			}
		}
	}
	return true
}

func (t *Table) hasSpared() bool {
	return slices.ContainsFunc(t.parts, func(in *part) bool { return in.file == nil })
}

func (t *Table) unspare(ctx context.Context) error {
	for _, in := range t.parts {
		in.Pruned = nil
	}
	return t.opener.addAll(ctx, t.parts)
}
