package pipeline

import (
	"cmp"
	"fmt"

	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/readers/infer"
	"tsthin/windowing"
	"tsthin/windowing/series"
)

// attemptPlan is a job's plan, and all that follows from it for one attempt.
type attemptPlan struct {
	*Plan
	jobInput          *Input       // what Job.Plan was given
	timeRange         *table.Range // the times to read: TimesToRead if set, else --from and --to; nil for all
	selectedForOutput []int        // the output's columns under --select, else nil; layout.RowTime stands for the time
	layout            layout.Layout
	read              table.ReadPlan // what a full pass asks the scanner for

	badRowsReported int // how many bad rows went to OnBadRow, over all passes of this attempt
}

func (p *attemptPlan) needsCensus() bool { return p.Needs.Counts || p.Needs.Span }

// policy returns what to do with duplicate times (--on-duplicate). It is empty if the order of the times is not checked.
func (d *driver) policy() series.Policy {
	if d.job.Ordered || d.options.Sort {
		return cmp.Or(d.options.Policy, series.Refuse)
	}
	return d.options.Policy
}

func (d *driver) needsTime() bool {
	o := d.options
	checksOrder := d.policy() != ""
	hasTimeRange := o.From != "" || o.To != ""
	setsOutputTimeUnit := o.Write != nil && o.Write.TimeUnit != ""
	outputNeedsTime := o.Read.Rate != nil || setsOutputTimeUnit || o.SplitEvery != nil // --rate adds a column of times.
	return d.job.NeedsTime || checksOrder || hasTimeRange || outputNeedsTime
}

// isNative reports whether cells can be copied as they are: all inputs and the output have one format and dialect.
func (d *driver) isNative() bool {
	return d.format == d.table.Schema.Origin.Format && d.table.Schema.Origin.Alike
}

func (d *driver) changesFormat() bool { return d.output != nil && !d.isNative() }

// typedScope says which columns, beyond those that flags name, must have a known kind (number, text and so on).
// These are the columns that the job looks at, or all columns if rows are converted to another format.
func (d *driver) typedScope() Scope {
	if d.job.Layout == layout.Rows && d.changesFormat() {
		return AllColumns
	}
	return d.job.Scope
}

// plan asks the job for its plan, under the schema as it is now known.
func (d *driver) plan() (*attemptPlan, error) {
	if d.typedScope() != NamedColumns {
		// A column that is empty in the probe has no kind yet. WithAllKinds reads on until the column
		// has a cell, at worst to the input's end.
		if _, err := d.revise(d.table.WithAllKinds); err != nil {
			return nil, err
		}
	}
	p := &attemptPlan{jobInput: &Input{
		Schema:     d.table.Schema,
		Keys:       d.table.Keys,
		Sorted:     d.sorting,
		SpellPlace: d.table.SpellPlace,
		UnitsOf:    d.table.UnitsOf,
		KeepTests:  d.table.KeepTests,
	}}
	if err := p.parseTimeRange(d.options.From, d.options.To); err != nil {
		return nil, err
	}
	var err error
	p.selectedForOutput, err = d.findSelected()
	if err != nil {
		return nil, err
	}
	p.jobInput.selected = layout.WithoutRowTime(p.selectedForOutput)
	p.Plan, err = d.job.Plan(p.jobInput)
	if err != nil {
		return nil, err
	}
	p.timeRange = cmp.Or(p.TimesToRead, p.timeRange)
	isRevised, err := d.settleDecimalMarks(p)
	if err != nil {
		return nil, err
	}
	if isRevised {
		return d.plan()
	}
	p.layout, err = d.planLayout(p)
	if err != nil {
		return nil, err
	}
	p.read = d.planReading(p)
	// A pipe can be read twice only through a copy, which normally has a size limit. (A sort lifts that limit by itself.)
	plansSecondReading := p.needsCensus() || p.Needs.Rereads || p.Needs.Neighbours || p.NewSurvey != nil
	switch {
	case d.options.Read.Live:
		d.dataset.StopCopyingPipes()
	case plansSecondReading:
		d.dataset.CopyWholePipes()
	}
	return p, nil
}

// settleDecimalMarks decides the decimal marks in advance, if a sampler writes another format.
// It reports whether the schema has changed.
//
// To write 1.234 in another format, the job must know whether the dot is a decimal mark or groups thousands.
// If the probe leaves that open, other jobs learn it in the main pass, from a later cell such as 1,5.
// A sampler may stop before that cell, so the cell is searched for now.
func (d *driver) settleDecimalMarks(p *attemptPlan) (bool, error) {
	if !p.Hints.FewRecords || !d.changesFormat() {
		return false, nil
	}
	return d.revise(d.table.WithSettledDecimalMarks)
}

// describe infers the first schema from the probe.
func (d *driver) describe() error {
	needs := infer.Needs{Time: table.TimeOptional, AllNumericColumns: d.job.Scope == NumericColumns}
	if d.needsTime() {
		needs.Time = table.TimeRequired
	}
	var err error
	d.table, err = d.dataset.Describe(d.ctx, needs)
	// Very long records may have lowered the number of threads. All later steps use the lower number.
	d.options.Read.Threads = d.dataset.Threads()
	return err
}

// parseTimeRange sets p.timeRange, and the job's From and To. The range leaves out --to itself.
func (p *attemptPlan) parseTimeRange(from, to string) error {
	in := p.jobInput
	var err error
	in.From, err = parseBound(in, "--from", from)
	if err != nil {
		return err
	}
	in.To, err = parseBound(in, "--to", to)
	if err != nil {
		return err
	}
	if in.From == nil && in.To == nil {
		return nil
	}
	timeRange := table.AllTime
	if in.From != nil {
		timeRange.From = *in.From
	}
	switch {
	case in.To == nil:
	case *in.To < timeRange.From:
		return fault.Usage(fmt.Sprintf("--from %s is after --to %s", from, to))
	case *in.To == timeRange.From:
		timeRange = table.NoTimes
	default:
		timeRange.Last = *in.To - 1
	}
	p.timeRange = &timeRange
	return nil
}

// parseBound returns nil for a flag that is not given.
func parseBound(in *Input, flag, text string) (*int64, error) {
	if text == "" {
		return nil, nil
	}
	t, err := in.Axis.Point(text)
	if err != nil {
		return nil, windowing.FlagError(flag, text, err)
	}
	return &t, nil
}

// laneSpan returns the value for algo.Lane.Span. It is the span of the rows' times, but --from and --to replace its ends.
// The span places the edges of a grid and filters no rows, so it ends at --to itself.
func (p *attemptPlan) laneSpan(ofRows table.Range) table.Range {
	span := ofRows
	if p.jobInput.From != nil {
		span.From = *p.jobInput.From
	}
	if p.jobInput.To != nil {
		span.Last = *p.jobInput.To
	}
	return span
}

// planReading says what a full pass needs from the reader.
func (d *driver) planReading(p *attemptPlan) table.ReadPlan {
	in := p.jobInput
	// A job on all numeric columns must also take in a text column that later proves to hold numbers.
	// Under --select, that goes only for the selected columns.
	selectsAll := in.selected == nil
	mayGainNumericColumn := selectsAll || len(in.OfKind(table.TextColumn, in.selected)) > 0
	read := table.ReadPlan{
		Keys:               p.jobInput.Keys,
		Numbers:            p.Needs.Numbers,
		Texts:              p.Needs.Texts,
		Recorded:           p.layout.Recorded(),
		WillConvertColumns: p.Hints.KeepsAtOnce && !p.Hints.FewRecords && d.changesFormat(),
		Canonical:          p.Needs.Canonical,
		Paired:             p.Needs.Paired,
		Weights:            p.Needs.Weights,
		KeepFlagColumns:    p.Needs.KeepFlagColumns,
		WillParseRecords:   d.changesFormat(),
		AllNumericColumns:  d.job.Scope == NumericColumns && mayGainNumericColumn,
		FewRecords:         p.Hints.FewRecords && d.policy() == "", // The gate may copy many records to settle duplicates.
		Range:              p.timeRange,
	}
	// Where the time cells cannot be copied as they are, the output spells them from the parsed times.
	writesTimesAnew := d.changesFormat() || d.output != nil && d.table.RespellsTimes()
	switch {
	case d.needsTime():
		read.Time = table.TimeRequired
	case writesTimesAnew:
		read.Time = table.TimeOptional
	}
	return read
}

// laneCount gives the lanes about half of the threads, and leaves the rest for reading.
// More lanes would cost more in waking goroutines than they gain.
func (d *driver) laneCount(p *attemptPlan) int {
	const maxLanes = 16
	o := &d.options.Read
	hasOneSeries := len(p.jobInput.Keys) == 0
	// Live output follows the order in which the rows came. A missing year is worked out from the earlier rows of all series.
	needsInputOrder := o.Live || d.stamping(p.read).LacksYear()
	if o.Threads == 1 || hasOneSeries || needsInputOrder || p.Needs.OneLane {
		return 1
	}
	return min(max(o.Threads/2, 2), maxLanes)
}
