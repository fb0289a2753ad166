package commands

import (
	"fmt"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/windowing"
)

const (
	extremesArguments = "(--size SIZE | --width W | -n N) [flags] [INPUT...]"
	extremesMemory    = `a few rows for each series and column.
		--width and -n read the input again if its ends are not its first and last times.`
)

// extremesCommand is m4 or minmax, which differ only in whether they keep the first and last point of each window.
type extremesCommand struct {
	pointCommand
	keepsEnds bool

	widthFlag, pointsFlag *flags.Flag
	width, points         int64
}

func newExtremes(c *call, keepsEnds bool) runner {
	cmd := &extremesCommand{keepsEnds: keepsEnds}
	cmd.pointCommand = pointCommand{call: c, planPoints: cmd.planExtremes}
	cmd.widthFlag = c.flags.Add(flags.Flag{
		Name: "width", Placeholder: "W", Value: flags.AtLeast(&cmd.width, 1), NotLive: flags.NeedsWholeInput,
		Help: "cut the whole time range into this many windows, one per pixel column",
	})
	cmd.pointsFlag = c.flags.Add(flags.Flag{
		Name: "n", Placeholder: "N", Value: flags.AtLeast(&cmd.points, cmd.pointsPerWindow()), NotLive: flags.NeedsWholeInput,
		Help: fmt.Sprintf("keep at most this many points of each column: --width N/%d", cmd.pointsPerWindow()),
	})
	cmd.addPointFlags()
	return cmd
}

func (cmd *extremesCommand) pointsPerWindow() int64 {
	if cmd.keepsEnds {
		return 4
	}
	return 2
}

func (cmd *extremesCommand) run() error {
	return cmd.runPoints(cmd.windows.sizeFlag, cmd.widthFlag, cmd.pointsFlag)
}

func (cmd *extremesCommand) planExtremes(input *pipeline.Input, plan *pipeline.Plan, columns []algo.Column, grid windowing.Grid) {
	width := cmd.width
	if cmd.pointsFlag.IsGiven() {
		width = cmd.points / cmd.pointsPerWindow()
	}
	m4 := algo.M4{Columns: columns, Grid: grid, Width: int(width), Ends: cmd.keepsEnds}
	plan.NewReducer = m4.NewReducer
	plan.Needs.Span = grid == nil && needsSpan(input)
	if grid == nil || tilesTime(cmd.spec) {
		plan.Hints.Windows = m4.GridFor
		if len(plan.Needs.Texts) == 0 {
			plan.Hints.NewSieve = m4.NewSieve
		}
	}
}
