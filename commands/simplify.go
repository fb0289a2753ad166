package commands

import (
	"tsthin/algo"
	"tsthin/algo/simplify"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
)

func init() {
	register(Command{
		Name:      "simplify",
		Summary:   "keep the fewest rows within an error bound, or the best picture in N",
		Arguments: "(--max-error E | -n N) [flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin simplify --max-error temp=0.5 --by device fleet.csv",
				Effect: "Keep each device's temperature within half a degree.",
			},
			{
				Line:   "tsthin simplify --max-error 1% --heartbeat 1h sensor.csv",
				Effect: "Keep each numeric column within 1% of its range, with a row at least every hour.",
			},
			{
				Line:   "tsthin simplify -n 500 sensor.csv",
				Effect: "Keep the 500 points of each numeric column that draw the best picture.",
			},
		},
		About: `With --max-error, straight lines between the kept rows pass within E of every point, in all value columns at
			once and in exact arithmetic. Close to the fewest rows that can do so are kept. With only COL=E, just those
			are value columns.

			With -n, at most N points of each value column are kept, chosen for the least visible error. The first, the last,
			and the lowest and highest of each of N/4 stretches of time are among them, so no burst is drawn as calm.`,
		Memory: `with --max-error, a few dozen rows for each series; a percentage reads the input twice. With -n, a few rows for
			each pixel column of each series.`,
		rank:    35,
		declare: newSimplify,
	})
}

type simplifyCommand struct {
	*call
	maxError  *maxError
	picture   pictureFlags
	heartbeat flags.Duration
	gap       flags.Duration
	keep      keepFlags
}

func newSimplify(c *call) runner {
	cmd := &simplifyCommand{call: c}
	cmd.maxError = c.addMaxErrorFlag("keep every point within E of the line: 0.5, temp=0.5, or 1% of the range")
	c.flags.Add(flags.Flag{
		Name: "heartbeat", Placeholder: "DURATION", Value: flags.Length(&cmd.heartbeat), Needs: cmd.maxError.flag,
		Help: "with --max-error: leave no step longer than this, where the input has none",
	})
	cmd.picture.declare(c)
	c.addValuesFlag(usualValuesHelp)
	c.addGapFlag(&cmd.gap)
	cmd.keep.declare(c)
	c.addRowFlags()
	return cmd
}

func (cmd *simplifyCommand) run() error {
	if err := cmd.requireOne(cmd.maxError.flag, cmd.picture.pointsFlag); err != nil {
		return err
	}
	if cmd.shared.Read.Live && cmd.maxError.amounts.HasPercentage() {
		return fault.Usage("--stream cannot go with a percentage in --max-error" + flags.NeedsWholeInput)
	}
	job := pipeline.Job{Ordered: true, Layout: layout.Rows, Scope: cmd.scope(pipeline.NumericColumns), Plan: cmd.plan}
	return cmd.maxError.reword(cmd.runJob(job))
}

func (cmd *simplifyCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	values, bounds, err := cmd.maxError.columns(input)
	if err != nil {
		return nil, err
	}
	plan := newPointPlan(values)
	var columns []algo.Column
	for _, column := range values {
		columns = append(columns, needColumn(&plan.Needs, column, false))
	}
	gap, err := longestStep(cmd.gap, input)
	if err != nil {
		return nil, err
	}
	if cmd.maxError.flag.IsGiven() {
		err = cmd.planBounded(input, plan, simplify.Settings{Columns: columns, Bounds: simplify.NewBounds(columns, bounds), Gap: gap})
	} else {
		cmd.picture.plan(input, plan, columns)
		err = cmd.keep.addTo(plan, input, rowsHaveTimes)
	}
	if cmd.gap.IsGiven() {
		keepGaps(plan, algo.Gaps{Columns: columns, Step: int64(gap)})
	}
	return plan, err
}

// planBounded gives the plan the reducer for --max-error. That reducer handles --keep itself, instead of being wrapped
// by keepFlags.addTo: a row that is added afterwards would bend the line, which could then break the bound.
func (cmd *simplifyCommand) planBounded(input *pipeline.Input, plan *pipeline.Plan, settings simplify.Settings) error {
	var err error
	settings.Heartbeat, err = longestStep(cmd.heartbeat, input)
	if err != nil {
		return err
	}
	settings.Forcing, err = cmd.keep.forcing(input, &plan.Needs, rowsHaveTimes)
	if err != nil {
		return err
	}
	if settings.Bounds.NeedsSurvey() {
		plan.NewSurvey = settings.Bounds.NewSurvey
	}
	plan.NewReducer = settings.NewReducer
	return nil
}

// longestStep returns the value of --gap or --heartbeat in ticks, or simplify.Never if the flag is not given.
func longestStep(duration flags.Duration, input *pipeline.Input) (uint64, error) {
	if !duration.IsGiven() {
		return simplify.Never, nil
	}
	ticks, err := duration.Ticks(input.Axis)
	return uint64(ticks), err
}
