package pipeline

import (
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/table"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// beginOutput starts this attempt's output, and drops what earlier attempts wrote.
// It returns nil for a job that writes no rows.
func (d *driver) beginOutput(p *attemptPlan) (*layout.Writer, error) {
	if d.output == nil {
		return nil, nil
	}
	columns, err := p.layout.Columns()
	if err != nil {
		return nil, err
	}
	schema := d.outputSchema(p, columns)
	decoded := p.layout.DecodedColumns()
	options := layout.WriterOptions{
		Layout:     &p.layout,
		CanRetract: d.output.CanRetract,
		NewDecoder: func() table.Decoder { return d.newDecoder(decoded, schema.Native) },
		SpellPlace: d.table.SpellPlace,
		Threads:    d.options.Read.Threads,
		Memory:     d.options.Budget.Limit,
		Live:       d.options.Read.Live,
		PieceSize:  d.options.thresholds().PieceBytes,
	}
	var splitPeriods *periods
	if d.options.SplitEvery != nil {
		splitPeriods, err = newPeriods(d.options.SplitEvery, p.jobInput.Axis)
		if err != nil {
			return nil, err
		}
		options.Period = splitPeriods.labeller(d.options.Write.Replace, p.jobInput)
	}
	// Chunked output uses the inspector to read back the chunks that are already in its folder.
	d.output.Inspector = inspector{ctx: d.ctx, options: d.options, layout: &p.layout, schema: schema, periods: splitPeriods}
	options.Out, err = d.output.Begin(schema)
	if err != nil {
		return nil, err
	}
	return layout.NewWriter(options), nil
}

func (d *driver) newDecoder(columns []int, isNative bool) table.Decoder {
	if d.policy() == series.Merge {
		return d.table.NewMergedDecoder(columns, isNative)
	}
	return d.table.NewDecoderOf(columns, isNative)
}

func (d *driver) outputSchema(p *attemptPlan, columns []table.Column) writers.Schema {
	l := &p.layout
	schema := writers.Schema{
		Columns:    columns,
		SplitOnly:  l.SplitOnlyColumns(),
		Axis:       p.jobInput.Axis,
		Origin:     l.Origin(),
		HasRecords: l.Kind == layout.Rows,
		Native:     l.Native,
		Reshaped:   l.Reshapes(),
		Selected:   l.Selected != nil,
		Retimed:    l.Retimed(),
	}
	hasTimeColumn := len(l.Input.TimeColumns) > 0
	mayHaveTimes := p.read.Time == table.TimeRequired || (p.read.Time == table.TimeOptional && hasTimeColumn)
	// Under --no-time, rows are numbered. Only --rate, which sets the Cadence, turns those numbers into times.
	areMereRowNumbers := d.options.Read.NoTime && l.Input.Cadence == nil
	if mayHaveTimes && !areMereRowNumbers {
		// Chunked output spells times with this function, to record each chunk's first and last time.
		schema.AppendTime = l.AppendTime
	}
	return schema
}

// commit makes the last checks, publishes what the writer has written, and completes the report.
func (d *driver) commit(p *attemptPlan, writer *layout.Writer, report *jobReport) error {
	// If a cell did not fit the type of its output column, the job starts over with a wider type.
	if err := writer.CheckTypes(); err != nil {
		return err
	}
	if err := d.refuseEmpty(p, report); err != nil {
		return err
	}
	report.rowsOut = writer.Rows()
	notes, err := writer.Out.Commit()
	report.notes = append(report.notes, notes...)
	return err
}
