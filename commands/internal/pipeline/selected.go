package pipeline

import (
	"slices"
	"strings"

	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// How --select and --output-time shape the output.

// findSelected returns the input's columns that --select names, or nil without that flag.
// The time that --rate adds is returned as layout.RowTime.
func (d *driver) findSelected() ([]int, error) {
	if len(d.options.Select) == 0 {
		return nil, nil
	}
	if d.job.Layout != layout.Rows {
		return nil, fault.Usage("--select chooses among the columns of kept rows, which this job does not write; " +
			"choose its value columns with --values")
	}
	schema := d.selectable()
	var names []string
	for _, name := range d.selectedNames() {
		names = append(names, expandObject(schema, name)...)
	}
	columns, err := schema.Find("--select", names)
	if schema.Cadence != nil {
		// The added time is column 0 of this schema. Adding RowTime, which is -1, gives the input's own numbering.
		for i := range columns {
			columns[i] += layout.RowTime
		}
	}
	return columns, err
}

// selectable returns the schema that --select chooses from: the input's, with the time in front under --rate.
func (d *driver) selectable() *table.Schema {
	schema := *d.table.Schema
	if schema.Cadence != nil {
		schema.Columns = slices.Concat([]table.Column{schema.ComputedTime(table.AddedTime)}, schema.Columns)
	}
	return &schema
}

// selectedNames splits the arguments of --select at their commas. An argument that is itself a column's name stays whole.
func (d *driver) selectedNames() []string {
	var names []string
	for _, argument := range d.options.Select {
		if d.table.Schema.Index(argument) >= 0 {
			names = append(names, argument)
		} else {
			names = append(names, strings.Split(argument, ",")...)
		}
	}
	return names
}

// expandObject returns the names of the columns that a name stands for: its own, or those of the fields of a nested object.
func expandObject(schema *table.Schema, name string) []string {
	fields := schema.FieldsOf(name)
	if len(fields) == 0 || !schema.Origin.Format.Nests() {
		return []string{name}
	}
	column := schema.Index(name)
	if column < 0 {
		return fields
	}
	// A Parquet column with a type of its own merely has a similar name.
	if leaf := schema.Columns[column].Leaf; leaf != nil && !leaf.IsAlwaysNull() {
		return []string{name}
	}
	// Some rows have null or a single value in the object's place.
	return append([]string{name}, fields...)
}

// maySelect reports whether --select may take a column that the schema lacks so far.
func (d *driver) maySelect(newName string) bool {
	return slices.ContainsFunc(d.selectedNames(), func(name string) bool {
		isGroup := d.selectable().Index(name) < 0 // a pattern or a nested object
		return isGroup || table.IsFieldOf(newName, name)
	})
}

// planLayout says how the job's results become rows of the output.
func (d *driver) planLayout(p *attemptPlan) (layout.Layout, error) {
	in := p.jobInput
	l := layout.Layout{Kind: d.job.Layout, Results: p.Results, Input: in.Schema, Keys: in.Keys, Selected: p.selectedForOutput}
	if d.output == nil {
		return l, nil
	}
	l.Native = d.isNative()
	if in.selected != nil {
		// An error is ignored here, since --split-by may also name a computed column. The output checks the names.
		splitBy, _ := in.Find("--split-by", d.options.Write.SplitBy)
		l.SplitOnly = slices.DeleteFunc(splitBy, in.IsSelected)
	}
	unit := d.options.Write.TimeUnit
	if unit == "" {
		return l, nil
	}
	var err error
	l.Epoch, err = layout.NewEpoch(in.Axis, timestamp.Units[unit])
	if err != nil {
		return l, fault.InFlag("--output-time", unit, err)
	}
	return l, nil
}
