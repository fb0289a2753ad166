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
		},
		About: `With --max-error, straight lines between the kept rows pass within E of every point, in all value columns at
			once and in exact arithmetic. Close to the fewest rows that can do so are kept. With only COL=E, just those
			are value columns.`,
		Memory:  "with --max-error, a few dozen rows for each series. With a percentage the input is read twice.",
		rank:    35,
		declare: newSimplify,
	})
}

type simplifyCommand struct {
	*call
	maxError  *maxError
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
	c.addValuesFlag(usualValuesHelp)
	c.addGapFlag(&cmd.gap)
	cmd.keep.declare(c)
	c.addRowFlags()
	return cmd
}

func (cmd *simplifyCommand) run() error {
	if !cmd.maxError.flag.IsGiven() {
		return fault.Usage("simplify takes --max-error")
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
	plan := &pipeline.Plan{Results: layout.Results{Values: values, Picks: true, NamedBy: "--values and --by"}}
	var settings simplify.Settings
	for _, column := range values {
		settings.Columns = append(settings.Columns, needColumn(&plan.Needs, column, false))
	}
	settings.Gap, err = longestStep(cmd.gap, input)
	if err != nil {
		return nil, err
	}
	settings.Heartbeat, err = longestStep(cmd.heartbeat, input)
	if err != nil {
		return nil, err
	}
	settings.Forcing, err = cmd.keep.forcing(input, &plan.Needs, true)
	if err != nil {
		return nil, err
	}
	settings.Bounds = simplify.NewBounds(settings.Columns, bounds)
	if settings.Bounds.NeedsSurvey() {
		plan.NewSurvey = settings.Bounds.NewSurvey
	}
	plan.NewReducer = settings.NewReducer
	if cmd.gap.IsGiven() {
		keepGaps(plan, algo.Gaps{Columns: settings.Columns, Step: int64(settings.Gap)})
	}
	return plan, nil
}

func longestStep(duration flags.Duration, input *pipeline.Input) (uint64, error) {
	if !duration.IsGiven() {
		return simplify.Never, nil
	}
	ticks, err := duration.Ticks(input.Axis)
	return uint64(ticks), err
}
