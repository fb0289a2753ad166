package commands

import (
	"fmt"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// pointCommand is the shared part of lttb, m4 and minmax, which keep some of each value column's points.
type pointCommand struct {
	*call
	// planPoints gives the plan its reducer, with the reducer's needs and hints. The grid is nil without --size.
	planPoints  func(*pipeline.Input, *pipeline.Plan, []algo.Column, windowing.Grid)
	numbersOnly bool // the algorithm cannot reduce text

	windows windowFlags
	spec    *windowing.Spec // nil without --size
	gap     flags.Duration
	keep    keepFlags
	layout  layout.Kind
}

// addPointFlags adds the flags that these commands share. A command calls it after declaring its own.
func (p *pointCommand) addPointFlags() {
	p.windows.declare(&p.flags)
	p.addValuesFlag(usualValuesHelp)
	p.addGapFlag(&p.gap)
	p.keep.declare(p.call)
	p.layout = layout.Rows
	p.flags.Add(flags.Flag{
		Name: "layout", Value: flags.Choice(&p.layout, layout.Rows, layout.Long, layout.Windows),
		Help: "write the kept rows (the default), a row per point, or a table of windows",
	})
	p.addRowFlags()
}

func (c *call) addGapFlag(gap *flags.Duration) {
	c.flags.Add(flags.Flag{
		Name: "gap", Placeholder: "DURATION", Value: flags.Length(gap),
		Help: "also keep the rows around each step longer than this, so that outages show",
	})
}

// runPoints checks the flags and runs the job. amountFlags are the ways to say how many points are kept,
// such as -n and --size. Exactly one must be given.
func (p *pointCommand) runPoints(amountFlags ...*flags.Flag) error {
	var err error
	p.spec, err = p.windows.spec()
	if err != nil {
		return err
	}
	if err := p.requireOne(amountFlags...); err != nil {
		return err
	}
	if p.gap.IsGiven() && p.layout != layout.Rows {
		return fault.Usage("--gap goes with --layout rows")
	}
	if p.keep.isGiven() && p.layout != layout.Rows {
		return p.keep.refuse("goes with --layout rows")
	}
	scope := p.scope(pipeline.NumericColumns)
	if p.takesEveryColumn() {
		scope = pipeline.AllColumns
	}
	return p.runJob(pipeline.Job{Ordered: true, Layout: p.layout, Scope: scope, Plan: p.plan})
}

func (p *pointCommand) takesEveryColumn() bool { return p.layout == layout.Windows && !p.namesValues() }

func (p *pointCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	values, err := p.pointColumns(input)
	if err != nil {
		return nil, err
	}
	gap, err := p.gap.Ticks(input.Axis)
	if err != nil {
		return nil, err
	}
	plan := newPointPlan(values)
	var columns []algo.Column
	for _, column := range values {
		columns = append(columns, needColumn(&plan.Needs, column, input.Columns[column].Kind == table.TextColumn))
	}
	var grid windowing.Grid
	if p.spec != nil {
		grid, err = p.spec.Grid(input.Axis)
		if err != nil {
			return nil, err
		}
		plan.Results.TimedWindows = grid.Traits().Timed
	}
	p.planPoints(input, plan, columns, grid)
	if p.gap.IsGiven() {
		keepGaps(plan, algo.Gaps{Columns: columns, Step: gap})
	}
	return plan, p.keep.addTo(plan, input, rowsHaveTimes)
}

// newPointPlan returns a plan for picking points from the value columns. It has no needs and no reducer yet.
func newPointPlan(values []int) *pipeline.Plan {
	return &pipeline.Plan{Results: layout.Results{Values: values, Picks: true, NamedBy: "--values and --by"}}
}

// keepGaps applies --gap. Beside the plan's reducer it runs a second one, which keeps the rows around each gap.
func keepGaps(plan *pipeline.Plan, gaps algo.Gaps) {
	newPoints := plan.NewReducer
	plan.NewReducer = func(lane *algo.Lane) algo.Reducer { return algo.Both{newPoints(lane), gaps.NewReducer(lane)} }
	// A gap may lie between any two rows, so windows cannot be reduced separately, and a sieve must drop no row.
	plan.Hints.Windows = nil
	plan.Hints.NewSieve = nil
}

// pointColumns returns the value columns. Under --layout windows without --values, those include the columns of text.
func (p *pointCommand) pointColumns(input *pipeline.Input) ([]int, error) {
	all := measuredColumns(input)
	if !p.takesEveryColumn() || len(all) == 0 {
		return p.valueColumns(input)
	}
	numeric := input.OfKind(table.NumberColumn, all)
	others := input.Measured(input.Except(input.TimeColumns, input.Keys, numeric))
	if p.numbersOnly && len(others) > 0 {
		const problem = "--layout windows takes every column, and %s cannot reduce %s; name the numeric ones with --values"
		return nil, fault.Usage(fmt.Sprintf(problem, p.command.Name, fault.List(input.Names(others))))
	}
	return all, nil
}
