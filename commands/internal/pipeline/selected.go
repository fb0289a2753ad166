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
		if fields := fieldsBelow(schema, name); len(fields) > 0 && schema.Index(name) < 0 {
			names = append(names, fields...)
		} else {
			names = append(names, name)
		}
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

// fieldsBelow names the columns that lie within a nested object or struct, such as gps.lat and gps.lon for gps.
func fieldsBelow(schema *table.Schema, parent string) []string {
	if !schema.Origin.Format.Nests() {
		return nil
	}
	return slices.DeleteFunc(schema.Names(schema.All()), func(name string) bool { return !strings.HasPrefix(name, parent+".") })
}

// selectsSomeGroup reports whether an argument of --select stands for a group of columns, as a pattern or a nested object does.
func (d *driver) selectsSomeGroup() bool {
	return slices.ContainsFunc(d.selectedNames(), func(name string) bool { return d.selectable().Index(name) < 0 })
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
