package commands

import (
	"tsthin/algo"
	"tsthin/algo/lttb"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/windowing"
)

func init() {
	register(Command{
		Name:      "lttb",
		Summary:   "keep the points that best preserve a line's shape",
		Arguments: "(-n N | --size SIZE) [flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin lttb -n 500 sensor.csv",
				Effect: "Keep 500 points of each numeric column.",
			},
			{
				Line:   "tsthin lttb --size 1h --by device -y temp fleet.csv -o small.parquet",
				Effect: "Keep one temperature per hour and device, as Parquet.",
			},
		},
		About: `Largest-Triangle-Three-Buckets cuts each value column of each series into buckets. From each it keeps the point
			that spans the largest triangle with the point kept before it and the mean of the next bucket. Areas are
			compared exactly, and a tie goes to the earliest point.

			A row is written if any column keeps it, so with several columns there can be more than N rows.`,
		Memory: `two buckets of rows for each series, on disk past --memory. With -n the input is read twice, first only to
			count.`,
		rank:    10,
		declare: newLTTB,
	})
}

type lttbCommand struct {
	pointCommand
	targetFlag *flags.Flag
	target     int64
	endpoints  bool
}

func newLTTB(c *call) runner {
	cmd := &lttbCommand{}
	cmd.pointCommand = pointCommand{call: c, planPoints: cmd.planLTTB, numbersOnly: true}
	cmd.targetFlag = c.flags.Add(flags.Flag{
		Name: "n", Placeholder: "N", Value: flags.AtLeast(&cmd.target, 3), NotLive: flags.NeedsWholeInput,
		Help: "keep this many points of each value column, the first and last among them",
	})
	endpoints := c.flags.Add(flags.Flag{
		Name: "endpoints", Value: flags.Switch(&cmd.endpoints),
		Help: "with --size: also keep each column's first and last point",
	})
	cmd.addPointFlags()
	endpoints.Needs = cmd.windows.sizeFlag
	return cmd
}

func (cmd *lttbCommand) run() error { return cmd.runPoints(cmd.targetFlag, cmd.windows.sizeFlag) }

func (cmd *lttbCommand) planLTTB(_ *pipeline.Input, plan *pipeline.Plan, columns []algo.Column, grid windowing.Grid) {
	plan.Needs.UsesRowLogs = true
	plan.Needs.Counts = grid == nil
	plan.Results.PadsWindows = !cmd.endpoints
	plan.NewReducer = lttb.Settings{
		Columns:   columns,
		Target:    cmd.target,
		Grid:      grid,
		Endpoints: cmd.endpoints,
		ByWindow:  cmd.layout == layout.Windows,
		Live:      cmd.shared.Read.Live,
	}.NewReducer
}
