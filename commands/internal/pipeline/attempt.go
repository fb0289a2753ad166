package pipeline

import (
	"tsthin/commands/internal/pipeline/exec"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// attempt makes any preliminary passes and then the main pass, and commits the results.
func (d *driver) attempt(p *attemptPlan) (jobReport, error) {
	d.setPipeCopying(p)
	// The output begins before any pass, so that a flag that does not suit its columns is refused before much is read.
	writer, err := d.beginOutput(p)
	if err != nil {
		return jobReport{}, err
	}
	if err := d.layGroundwork(p); err != nil {
		return jobReport{}, err
	}
	if err := d.survey(p); err != nil {
		return jobReport{}, err
	}
	counts, err := d.reduce(p, writer)
	if err != nil {
		return jobReport{}, err
	}
	report := d.newReport(p, counts)
	if p.Done != nil {
		outcome := Outcome{RowsIn: counts.RowsIn, Skipped: counts.skipped, Remedies: d.newExplainer(p).Remedies}
		if err := p.Done(outcome); err != nil {
			return jobReport{}, err
		}
	}
	if writer != nil {
		err = d.commit(p, writer, &report)
	}
	return report, err
}

// setPipeCopying sets how much of a pipe is copied, so that it can be read again: none if the input is live,
// and all if a second reading is planned. Otherwise the default limit stays.
func (d *driver) setPipeCopying(p *attemptPlan) {
	plansSecondReading := d.mustSort || p.needsCensus() || p.Needs.Rereads || p.needsNeighbours() || p.NewSurvey != nil
	switch {
	case d.options.Read.Live:
		d.dataset.StopCopyingPipes()
	case plansSecondReading:
		d.dataset.CopyWholePipes()
	}
}

// survey reads the whole input through the reducers of Plan.NewSurvey, if that is set. Nothing is written.
func (d *driver) survey(p *attemptPlan) error {
	if p.NewSurvey == nil {
		return nil
	}
	// The survey reads the same rows as the main pass. Its reducers get no Hints, which describe the main ones.
	surveyPlan := *p
	surveyPlan.Plan = &Plan{Needs: p.Needs, NewReducer: p.NewSurvey}
	_, err := d.reduce(&surveyPlan, nil)
	return err
}

// rowCounts is what a pass through the reducers has counted.
type rowCounts struct {
	exec.Totals
	skipped SkippedRows
}

// reduce takes the input through the plan's reducers, for the main pass or for a survey. The writer is nil
// if no rows are written. It returns a Restart if the guessed census proves wrong.
func (d *driver) reduce(p *attemptPlan, writer *layout.Writer) (rowCounts, error) {
	if p.Needs.UsesRowLogs {
		// A row log holds on to the batches that its rows came in, so memory is set aside for them.
		budget := d.options.Budget
		forBatches := budget.RetainLimit()
		if err := budget.Require(forBatches, "reading"); err != nil {
			return rowCounts{}, err
		}
		defer budget.Release(forBatches)
	}
	reduction := exec.NewReduction(d.ctx, d.reductionSettings(p, writer))
	defer reduction.Close()
	pass, skipped := d.reducingPass(p)
	if err := reduction.Read(pass); err != nil {
		return rowCounts{}, err
	}
	actual, err := reduction.EndInput()
	if err != nil {
		return rowCounts{}, err
	}
	counts := rowCounts{Totals: reduction.Totals(), skipped: *skipped}
	if sorted := d.findings.sorted; sorted != nil {
		counts.RowsIn += sorted.siftedOut // Those rows were read, but never reached the reducers.
	}
	if !d.confirmsCensus(p, actual) {
		return rowCounts{}, &Restart{Reason: WrongCensus, census: actual}
	}
	return counts, reduction.Finish()
}

func (d *driver) reductionSettings(p *attemptPlan, writer *layout.Writer) exec.Settings {
	o := d.options
	f := &d.findings
	rowSpan := table.NoTimes
	if f.census != nil {
		rowSpan = f.census.Span()
	}
	return exec.Settings{
		Needs:           p.Needs,
		Hints:           p.Hints,
		NewReducer:      p.NewReducer,
		Directories:     f.directories,
		Shard:           o.Shard,
		Policy:          d.policy(),
		NewRowMerger:    func() series.RowMerger { return d.table.NewRowMerger(p.read, p.layout.Native) },
		Span:            p.jobInput.gridSpan(rowSpan),
		Guess:           f.census,
		NeighbourSearch: f.neighbours,
		Live:            o.Read.Live,
		Budget:          o.Budget,
		Threads:         o.Read.Threads,
		Thresholds:      o.thresholds(),
		Writer:          writer,
	}
}

// reducingPass returns the reading that feeds the reducers: of the sorted rows if there are any, and else of the input.
// The tally of skipped rows is complete once that pass has run.
func (d *driver) reducingPass(p *attemptPlan) (exec.Pass, *SkippedRows) {
	f := &d.findings
	if f.sorted != nil {
		return d.sortedPass(f.sorted.source), &f.sorted.skipped
	}
	read := p.read
	if d.options.Read.Live && f.neighbours != nil {
		read.Range = nil // Live input is read only once, so this pass must see the neighbours beyond the range too.
	}
	return d.strictPass(p, read, f.directories)
}

// confirmsCensus reports whether the guess was right in what the plan needs: the span, the counts or both.
func (d *driver) confirmsCensus(p *attemptPlan, actual *exec.Census) bool {
	guess := d.findings.census
	if guess == nil {
		return true
	}
	in := p.jobInput
	isSpanWrong := p.Needs.Span && in.gridSpan(actual.Span()) != in.gridSpan(guess.Span())
	areCountsWrong := p.Needs.Counts && !actual.Confirms(guess)
	return !isSpanWrong && !areCountsWrong
}
