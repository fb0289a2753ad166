package layout

import (
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// Kind is how results become rows.
type Kind string

// The kinds.
const (
	Rows     Kind = "rows"     // the input's columns or some of them, then Rest
	Long     Kind = "long"     // a row for each picked point
	Windows  Kind = "windows"  // a table of each window's picks
	Computed Kind = "computed" // Lead, the keys, then Rest
)

// Results describes what a job's reducers give.
type Results struct {
	Values     []int          // the value columns of the input; table.Pick.Column is an index into this list
	Lead, Rest []table.Column // the computed columns at the start and at the end of a row
	Picks      bool           // the reducers pick points, so one row may come several times

	TimedWindows bool // windows have times rather than indexes
	PadsWindows  bool // under Windows, a window with no pick gives a row of nulls

	// NamedBy is what chooses the columns, such as "--agg and --by", for the message about two columns with one name.
	NamedBy string
}

// Layout describes the rows of the output. It does not change once it is set up, so all goroutines may share it.
type Layout struct {
	Kind Kind
	Results
	Input *table.Schema
	Keys  []int // the columns of --by

	Native bool   // the output has the input's format
	Epoch  *Epoch // nil unless times are written as counts

	// These are for Rows, and list columns of the input.
	Selected  []int // those that are written, in order, perhaps with RowTime; nil for all
	SplitOnly []int // those that are not written, but name the folders of chunks
}

// spellsKeys reports whether rows are built around the keys of their series, rather than from a row of the input.
func (l *Layout) spellsKeys() bool { return l.Kind == Windows || l.Kind == Computed }

// RecordedColumns lists the input's columns that records must hold.
func (l *Layout) RecordedColumns() []int {
	switch l.Kind {
	case Rows:
		return distinct(slices.Concat(WithoutRowTime(l.written()), l.SplitOnly, l.Keys, l.Input.TimeColumns))
	case Long, Windows:
		return slices.Concat(l.Keys, l.Values)
	}
	return l.Keys
}

// DecodedColumns lists the input's columns whose cells are taken from records.
func (l *Layout) DecodedColumns() []int {
	decoded := l.RecordedColumns()
	if l.Kind == Rows {
		decoded = WithoutRowTime(slices.Concat(l.sources(), l.SplitOnly))
	}
	return distinct(decoded)
}

func distinct(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }

// AppendTime spells a computed time: as a count if there is an Epoch, and otherwise as the input's axis does.
func (l *Layout) AppendTime(dst []byte, time int64) []byte {
	if l.Epoch != nil {
		return l.Epoch.Append(dst, time)
	}
	return l.Input.Axis.Append(dst, time)
}

// computedTime describes a column of times that AppendTime spells.
func (l *Layout) computedTime(name string) table.Column {
	if l.Epoch != nil {
		return countColumn(name)
	}
	return l.Input.ComputedTime(name)
}

// computedTimes returns a copy of columns, in which each column of computed times is described by computedTime.
func (l *Layout) computedTimes(columns []table.Column) []table.Column {
	columns = slices.Clone(columns)
	for i, c := range columns {
		if c == l.Input.ComputedTime(c.Name) {
			columns[i] = l.computedTime(c.Name)
		}
	}
	return columns
}

// SplitOnlyColumns describes SplitOnly.
func (l *Layout) SplitOnlyColumns() []table.Column { return l.copied(l.SplitOnly) }

// Columns returns the columns of the output.
func (l *Layout) Columns() ([]table.Column, error) {
	lead := l.computedTimes(l.Lead)
	middle := l.copied(l.Keys)
	rest := l.Rest
	switch l.Kind {
	case Rows:
		middle = l.rowColumns()
	case Long:
		lead, rest = l.longColumns()
	case Windows:
		lead, rest = l.windowColumns()
	}
	columns := slices.Concat(lead, middle, rest)
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			return nil, fault.Usage(fmt.Sprintf("the output would have two columns "+
				"named %s; rename one in the input, or leave it out of %s",
				fault.Quote(c.Name), l.NamedBy))
		}
		seen[c.Name] = true
	}
	return columns, nil
}

// copied describes how columns of the input appear in the output. Two sorts become text there:
// date-times outside the time column, and numbers with a unit, such as 5W.
func (l *Layout) copied(columns []int) []table.Column {
	var copies []table.Column
	for _, column := range columns {
		c := l.Input.Columns[column]
		isTime := len(l.Input.TimeColumns) > 0 && column == l.Input.TimeColumns[0]
		if c.Kind == table.TimeColumn && !isTime || c.Unit != "" {
			c.Kind = table.TextColumn
		}
		copies = append(copies, c)
	}
	return copies
}

// longColumns returns the columns of the Long layout before and after the keys.
// The column "value" gets a type that holds the cells of all value columns.
func (l *Layout) longColumns() (lead, rest []table.Column) {
	value := l.Input.Columns[l.Values[0]]
	value.Name = "value"
	for _, c := range l.copied(l.Values) {
		if c.Unit != "" {
			value.Kind = table.TextColumn
		}
		value.Decimals = value.Decimals || c.Decimals
		value.Integers = value.Integers && c.Integers
		if value.Leaf != nil && (c.Leaf == nil || !c.Leaf.SameType(value.Leaf)) {
			value.Leaf = nil
		}
	}
	lead = []table.Column{l.computedTime(l.Input.TimeName())}
	return lead, []table.Column{{Name: "column", Kind: table.TextColumn}, value}
}

// windowColumns returns the columns of the Windows layout before and after the keys.
func (l *Layout) windowColumns() (lead, rest []table.Column) {
	lead = []table.Column{{Name: "window_index", Kind: table.NumberColumn, Integers: true}}
	if l.TimedWindows {
		lead = []table.Column{l.computedTime("window_start"), l.computedTime("window_end")}
	}
	for _, c := range l.copied(l.Values) {
		rest = append(rest, l.computedTime(c.Name+"_time"), c)
	}
	return lead, rest
}
