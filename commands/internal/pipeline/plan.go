package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/writers"
)

func (r *runner) isOrdered() bool { return r.job.Ordered || r.Sort || r.Policy != "" }

func (r *runner) needsTime() bool {
	return r.job.NeedsTime || r.isOrdered() || r.From != "" || r.To != "" || r.SplitEvery != nil
}

// isNative reports whether cells can go out as they came in.
func (r *runner) isNative() bool { return r.format == r.input.Format() && r.input.Schema.Origin.Alike }

// scope widens the job's when whole rows are written cell by cell.
func (r *runner) scope() Scope {
	if r.output != nil && r.job.Layout == Rows && !r.isNative() {
		return AllColumns
	}
	return r.job.Scope
}

func (r *runner) plan() (err error) {
	use := table.TimeOptional
	if r.needsTime() {
		use = table.TimeRequired
	}
	for news := true; news; {
		if err := r.input.Describe(r.ctx, use); err != nil {
			return err
		}
		if news, err = r.lookAhead(); err != nil {
			return err
		}
	}
	r.setting = &Setting{Schema: r.input.Schema, Keys: r.input.Keys, Where: r.input.Where, series: &r.series}
	if err := r.planRange(); err != nil {
		return err
	}
	if r.task, err = r.job.Plan(r.setting); err != nil {
		return err
	}
	// A sample may stop reading before the cell that shows the decimal mark.
	if r.task.Sparse && r.changesFormat() && r.input.MayHideComma() {
		r.task = nil
		r.input.SettleMarks()
		return r.plan()
	}
	switch {
	case r.Read.Live:
		r.input.KeepNoMore()
	case r.task.needsCensus() || r.task.Rereads:
		r.input.KeepAll()
	}
	return nil
}

// lookAhead settles what the probe leaves open and the run itself would not come upon.
func (r *runner) lookAhead() (news bool, err error) {
	if r.scope() != NamedColumns {
		news, err = r.input.SettleKinds(r.ctx)
	}
	if news || err != nil {
		return news, err
	}
	if r.job.Scope == NumericColumns {
		return false, r.input.FindNumerals(r.ctx)
	}
	return false, nil
}

func (r *runner) changesFormat() bool { return r.output != nil && !r.isNative() }

func (r *runner) planRange() error {
	s, span := r.setting, table.AllTime
	for _, bound := range []struct {
		flag, text string
		into       **int64
	}{{"--from", r.From, &s.From}, {"--to", r.To, &s.To}} {
		if bound.text == "" {
			continue
		}
		t, err := s.Axis.Point(bound.text)
		if err != nil {
			return windowing.FlagError(bound.flag, bound.text, err)
		}
		*bound.into, r.span = &t, &span
	}
	if s.From != nil {
		span.From = *s.From
	}
	if s.To != nil {
		if span.Last = *s.To - 1; *s.To < span.From {
			return fault.Usage(fmt.Sprintf("--from %s is after --to %s", r.From, r.To))
		} else if *s.To == span.From {
			span = table.Range{From: 1}
		}
	}
	return nil
}

// readPlan is the plan of a full pass.
func (r *runner) readPlan() table.Plan {
	t, s := r.task, r.setting
	plan := table.Plan{
		Keys: s.Keys, Numbers: t.Numbers, Texts: t.Texts, Canonical: t.Canonical, Paired: t.Paired,
		Sparse: t.Sparse && !r.isOrdered(), Range: r.span,
		Interpreted: r.changesFormat(), AllValues: r.job.Scope == NumericColumns,
	}
	switch {
	case r.needsTime():
		plan.Time = table.TimeRequired
	case r.output != nil && (!r.isNative() || r.format == table.Parquet && s.Origin.Verbatim == 0):
		plan.Time = table.TimeOptional
	}
	switch {
	case r.output != nil && r.job.Layout == Rows:
		plan.Recorded = s.All()
	case r.job.Layout == Long || r.job.Layout == Windows:
		plan.Recorded = slices.Concat(s.Keys, t.Values)
	default:
		plan.Recorded = s.Keys
	}
	return plan
}

// TimeColumn describes a column of computed times.
func (s *Setting) TimeColumn(name string) table.Column {
	if s.Axis.Numeric {
		return table.Column{Name: name, Kind: table.NumberColumn, Integers: s.Axis.Scale == 0}
	}
	return table.Column{Name: name, Kind: table.TimeColumn}
}

// copied describes input columns in the output, where only the time column's date-times are timestamps.
func (s *Setting) copied(columns []int) []table.Column {
	var copies []table.Column
	for _, column := range columns {
		c := s.Columns[column]
		if c.Kind == table.TimeColumn && (len(s.TimeColumns) == 0 || column != s.TimeColumns[0]) {
			c.Kind = table.TextColumn
		}
		copies = append(copies, c)
	}
	return copies
}

func (r *runner) shape() (writers.Schema, error) {
	s, t := r.setting, r.task
	shape := writers.Schema{Axis: s.Axis, Origin: s.Origin, Rows: r.job.Layout == Rows, Native: r.isNative()}
	lead, middle, rest := t.Lead, s.Keys, t.Rest
	switch r.job.Layout {
	case Rows:
		middle = s.All()
	case Long:
		lead, rest = longColumns(s, t)
	case Windows:
		lead, rest = windowColumns(s, t)
	}
	shape.Columns = slices.Concat(lead, s.copied(middle), rest)
	seen := map[string]bool{}
	for _, c := range shape.Columns {
		if seen[c.Name] {
			return shape, fault.Usage(fmt.Sprintf("the output would have two columns named %s; rename one in the input, or leave it out of %s",
				fault.Quote(c.Name), cmp.Or(map[Layout]string{Computed: "--agg and --by", Rows: "the input"}[r.job.Layout], "--values and --by")))
		}
		seen[c.Name] = true
	}
	return shape, nil
}
