package pipeline

import (
	"cmp"

	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/table"
	"tsthin/readers/infer"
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
}

func (p *attemptPlan) needsCensus() bool { return p.Needs.Counts || p.Needs.Span }

func (p *attemptPlan) needsNeighbours() bool { return p.Needs.Neighbours && p.timeRange != nil }

// policy returns what to do with duplicate times (--on-duplicate). It is empty if the order of the times is not checked.
func (d *driver) policy() series.Policy {
	if d.job.Ordered || d.options.Sort {
		return cmp.Or(d.options.Policy, series.Refuse)
	}
	return d.options.Policy
}

func (d *driver) checksOrder() bool { return d.policy() != "" }

func (d *driver) needsTime() bool {
	o := d.options
	filtersByTime := o.From != "" || o.To != "" || o.Read.Hours != nil
	setsOutputTimeUnit := o.Write != nil && o.Write.TimeUnit != ""
	outputNeedsTime := o.Read.Rate != nil || setsOutputTimeUnit || o.SplitEvery != nil // --rate adds a column of times.
	return d.job.NeedsTime || d.checksOrder() || filtersByTime || outputNeedsTime
}

// isNative reports whether cells can be copied as they are: all inputs and the output have one format and dialect.
func (d *driver) isNative() bool {
	return d.format == d.table.Schema.Origin.Format && d.table.Schema.Origin.HasOneDialect
}

func (d *driver) changesFormat() bool { return d.output != nil && !d.isNative() }

// usedScope says which columns are used, beyond those that flags name. That is the job's own scope,
// unless whole rows are converted to another format, which takes every column.
func (d *driver) usedScope() Scope {
	if d.job.Layout == layout.Rows && d.changesFormat() {
		return AllColumns
	}
	return d.job.Scope
}

// plan makes the plan of an attempt. If the probe has left something open that the job must know, it first reads further.
func (d *driver) plan() (*attemptPlan, error) {
	if d.usedScope() != NamedColumns {
		// A column that is empty in the probe has no kind yet (number, text and so on).
		// Read on until each such column has shown a cell.
		if _, err := d.revise(d.table.WithAllKinds); err != nil {
			return nil, err
		}
	}
	p, err := d.planForSchema()
	if err != nil {
		return nil, err
	}
	if d.mustSearchForDecimalMarks(p) {
		hasSchemaChanged, err := d.revise(d.table.WithSettledDecimalMarks)
		if err != nil {
			return nil, err
		}
		if hasSchemaChanged {
			return d.plan()
		}
	}
	return p, nil
}

// mustSearchForDecimalMarks reports whether the decimal marks have to be settled before the attempt.
//
// If the probe has only numbers like 1.234, the dot is taken for a decimal mark. A later cell such as 1,5 proves that wrong.
// Most jobs come across that cell, and start over. A job that may miss it sets Needs.SettledMarks.
func (d *driver) mustSearchForDecimalMarks(p *attemptPlan) bool {
	return p.Needs.SettledMarks && d.interpretsNumbers(p)
}

// interpretsNumbers reports whether the job needs the values of any numbers, and does not just copy their text.
func (d *driver) interpretsNumbers(p *attemptPlan) bool {
	feedsNumbers := len(p.Needs.Numbers) > 0
	testsCells := len(d.options.Read.Where) > 0
	readsNumericTimes := d.needsTime() && d.table.Schema.Axis.Numeric
	return feedsNumbers || testsCells || readsNumericTimes || d.changesFormat()
}

// planForSchema asks the job for its plan under the schema as it is now known, and works out what follows from that.
func (d *driver) planForSchema() (*attemptPlan, error) {
	in := &Input{
		Schema:     d.table.Schema,
		Keys:       d.table.Keys,
		Sorted:     d.mustSort,
		SpellPlace: d.table.SpellPlace,
		UnitsOf:    d.table.UnitsOf,
		KeepTests:  d.table.KeepTests,
	}
	if err := in.parseBounds(d.options.From, d.options.To); err != nil {
		return nil, err
	}
	selected, err := d.findSelected()
	if err != nil {
		return nil, err
	}
	in.selected = layout.WithoutRowTime(selected)
	jobPlan, err := d.job.Plan(in)
	if err != nil {
		return nil, err
	}
	p := &attemptPlan{
		Plan:              jobPlan,
		jobInput:          in,
		timeRange:         cmp.Or(jobPlan.TimesToRead, in.wantedTimes()),
		selectedForOutput: selected,
	}
	p.layout, err = d.planLayout(p)
	if err != nil {
		return nil, err
	}
	p.read = d.planReading(p)
	return p, nil
}

// inferSchema infers the first schema from the probe.
func (d *driver) inferSchema() error {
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

// chooseLaneCount gives the lanes about half of the threads, and leaves the rest for reading.
// More lanes would cost more in waking goroutines than they gain.
func (d *driver) chooseLaneCount(p *attemptPlan) int {
	const maxLanes = 16
	o := &d.options.Read
	hasOneSeries := len(p.jobInput.Keys) == 0
	// Two cases need all rows in input order, and so one lane. Live output follows the order in which the rows came.
	// If the time format has no year, a row's year is worked out from the earlier rows of all series.
	needsInputOrder := o.Live || d.stamping(p.read).LacksYear()
	if o.Threads == 1 || hasOneSeries || needsInputOrder || p.Needs.OneLane {
		return 1
	}
	return min(max(o.Threads/2, 2), maxLanes)
}
