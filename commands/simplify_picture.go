package commands

import (
	"tsthin/algo"
	"tsthin/algo/picture"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
)

// pictureFlags are the flags of simplify -n, which keeps the N points that draw the best picture.
type pictureFlags struct {
	call       *call
	pointsFlag *flags.Flag
	settings   picture.Settings // only the settings that do not depend on the input
}

func (p *pictureFlags) declare(c *call) {
	p.call = c
	p.settings = picture.Settings{Width: defaultWidth, Height: defaultHeight}
	p.pointsFlag = c.flags.Add(flags.Flag{
		Name: "n", Placeholder: "N", Value: flags.AtLeast(&p.settings.Points, picture.LeastPoints), NotLive: flags.NeedsWholeInput,
		Help: "keep at most this many points of each value column, those that draw the best picture",
	})
	c.flags.Add(flags.Flag{
		Name: "width", Placeholder: "W", Value: flags.Between(&p.settings.Width, 1, maxPictureSide), Needs: p.pointsFlag,
		Help: "with -n: the width of that picture in pixels (default: 1000)",
	})
	c.flags.Add(flags.Flag{
		Name: "height", Placeholder: "H", Value: flags.Between(&p.settings.Height, 1, maxPictureSide), Needs: p.pointsFlag,
		Help: "with -n: its height (default: 400)",
	})
}

// plan gives a plan the reducer for -n, which picks points. The columns must already be in plan.Needs.Numbers.
func (p *pictureFlags) plan(input *pipeline.Input, plan *pipeline.Plan, columns []algo.Column) {
	settings := p.settings
	settings.Columns = columns
	settings.Threads = p.call.shared.Read.Threads
	plan.NewReducer = settings.Reducers()
	plan.Needs.Span = needsSpan(input)
}
