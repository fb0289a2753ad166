package pipeline

import (
	"tsthin/commands/internal/pipeline/exec"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/table"
	"tsthin/windowing/series"
	"tsthin/writers"
)

// attempt makes any preliminary passes and then the main pass, and commits the results.
func (d *driver) attempt(p *attemptPlan) (jobReport, error) {
	report := jobReport{writesRows: d.output != nil}
	// The output begins first, so that a wrong flag is refused before much is read.
	// The writer needs no defer: it holds nothing until d.reduce hands it to an exec.Reduction, which closes it.
	// Closing the writer does not close writer.Out, which is committed below.
	// If the attempt fails, the next beginOutput or the Abort in Run drops what was written.
	writer, err := d.beginOutput(p)
	if err != nil {
		return report, err
	}
	if err := d.layGroundwork(p); err != nil {
		return report, err
	}
	if err := d.survey(p); err != nil {
		return report, err
	}
	// If the input was sorted, the sorting pass has counted the bad rows.
	// Otherwise the count starts at zero, and the main pass adds to it.
	skipped := d.findings.skipped
	totals, err := d.reduce(p, writer, &skipped)
	if err != nil {
		return report, err
	}
	if p.Done != nil {
		if err := p.Done(Outcome{RowsIn: totals.RowsIn, Remedies: d.newExplainer(p).Remedies}); err != nil {
			return report, err
		}
	}
	report.totals = totals
	report.skipped = skipped.count
	if skipped.count > 0 {
		report.firstSkipped = d.table.SpellPlace(skipped.first)
	}
	report.noteColumns(d.options, d.job.Scope, p)
	if writer == nil {
		return report, nil
	}
	// If a cell did not fit the type of its output column, the job starts over with a wider type.
	if err := writer.CheckTypes(); err != nil {
		return report, err
	}
	if err := d.refuseEmpty(p, &report); err != nil {
		return report, err
	}
	report.rowsOut = writer.Rows()
	notes, err := writer.Out.Commit()
	report.notes = append(report.notes, notes...)
	return report, err
}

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
	decoded := p.layout.Decoded()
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
	chunkInspector := inspector{ctx: d.ctx, options: d.options, layout: &p.layout, schema: schema}
	if d.options.SplitEvery != nil {
		chunkInspector.periods, err = newPeriods(d.options.SplitEvery, p.jobInput.Axis)
		if err != nil {
			return nil, err
		}
		options.Period = chunkInspector.periods.labeller(d.options.Write.Replace, p.jobInput)
	}
	d.output.Inspector = chunkInspector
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
		Columns:   columns,
		SplitOnly: l.SplitOnlyColumns(),
		Axis:      p.jobInput.Axis,
		Origin:    l.Origin(),
		Rows:      l.Kind == layout.Rows,
		Native:    l.Native,
		Reshaped:  l.Reshapes(),
		Selected:  l.Selected != nil,
		Retimed:   l.Retimed(),
	}
	hasTimeColumn := len(l.Input.TimeColumns) > 0
	mayHaveTimes := p.read.Time == table.TimeRequired || p.read.Time == table.TimeOptional && hasTimeColumn
	// Without a time column, rows are numbered. Only --rate, which sets the Cadence, turns those numbers into times.
	areMereRowNumbers := d.options.Read.NoTime && l.Input.Cadence == nil
	if mayHaveTimes && !areMereRowNumbers {
		// If AppendTime is set, an output of chunks notes each chunk's first and last time, and spells them with it.
		schema.AppendTime = l.AppendTime
	}
	return schema
}

// survey reads the whole input through the reducers of Plan.NewSurvey, if that is set. Nothing is written.
func (d *driver) survey(p *attemptPlan) error {
	if p.NewSurvey == nil {
		return nil
	}
	surveyPlan := *p
	surveyPlan.Plan = &Plan{Needs: p.Needs, NewReducer: p.NewSurvey}
	var skipped skippedRows // This count is thrown away: the main pass or the sort counts the same rows.
	_, err := d.reduce(&surveyPlan, nil, &skipped)
	return err
}

// reduce takes the input through the plan's reducers, for the main pass or for a survey. The writer is nil
// if no rows are written. It returns a Restart if the guessed census proves wrong.
func (d *driver) reduce(p *attemptPlan, writer *layout.Writer, skipped *skippedRows) (exec.Totals, error) {
	o := d.options
	f := &d.findings
	if p.Needs.UsesRowLogs {
		// A row log holds on to the batches that its rows came in, so memory is set aside for them.
		forBatches := o.Budget.RetainLimit()
		if err := o.Budget.Require(forBatches, "reading"); err != nil {
			return exec.Totals{}, err
		}
		defer o.Budget.Release(forBatches)
	}
	guessedSpan := p.laneSpan(table.NoTimes)
	if f.guess != nil {
		guessedSpan = p.laneSpan(f.guess.Span())
	}
	reduction := exec.NewReduction(d.ctx, exec.Settings{
		Needs:           p.Needs,
		Hints:           p.Hints,
		NewReducer:      p.NewReducer,
		Directories:     f.directories,
		Shard:           o.Shard,
		Policy:          d.policy(),
		NewRowMerger:    func() series.RowMerger { return d.table.NewRowMerger(p.read, p.layout.Native) },
		Span:            guessedSpan,
		Guess:           f.guess,
		NeighbourSearch: f.neighbours,
		Live:            o.Read.Live,
		Budget:          o.Budget,
		Threads:         o.Read.Threads,
		Thresholds:      o.thresholds(),
		Writer:          writer,
	})
	defer reduction.Close()
	if err := reduction.Read(d.reducingPass(p, skipped)); err != nil {
		return exec.Totals{}, err
	}
	actual, err := reduction.EndInput()
	if err != nil {
		return exec.Totals{}, err
	}
	totals := reduction.Totals()
	if f.sorted != nil {
		totals.RowsIn += f.sorted.siftedOut
	}
	hasSpan := totals.RowsIn > 0
	isSpanWrong := p.Needs.Span && hasSpan && p.laneSpan(actual.Span()) != guessedSpan
	areCountsWrong := p.Needs.Counts && !actual.Confirms(f.guess)
	if isSpanWrong || areCountsWrong {
		f.guess = actual
		return totals, &Restart{Reason: WrongCensus}
	}
	return totals, reduction.Finish()
}

// reducingPass returns the reading that feeds the reducers: of the sorted rows if there are any, and else of the input.
func (d *driver) reducingPass(p *attemptPlan, skipped *skippedRows) exec.Pass {
	f := &d.findings
	if f.sorted != nil {
		return d.sortedPass(f.sorted.source)
	}
	read := p.read
	if d.options.Read.Live && f.neighbours != nil {
		read.Range = nil // Live input is read only once, so this pass must see the neighbours beyond the range too.
	}
	return d.strictPass(p, read, f.directories, skipped)
}
