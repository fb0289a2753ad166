package commands

import (
	"math"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/windowing"
)

const (
	extremesArguments = "(--size SIZE | --width W | -n N) [flags] [INPUT...]"
	extremesMemory    = "a few rows for each series and column. --width and -n read the input again if its ends are not its first and last times."
)

func extremesFlags(perWindow string) []Flag {
	return pointFlags(
		Flag{Name: "width", Value: "W", Help: "cut the whole time range into this many windows, one per pixel column"},
		Flag{Name: "n", Value: "N", Help: "keep at most this many points of each column: --width N/" + perWindow},
	)
}

func m4Command() Command {
	return Command{
		Name: "m4", Summary: "keep each window's first, last, lowest and highest point", Arguments: extremesArguments,
		Examples: []Example{
			{"tsthin m4 --width 1000 --by device fleet.csv -o chart.csv", "Keep all that a chart 1,000 pixels wide can show."},
			{"tsthin m4 --size 1d --tz Europe/Berlin --layout windows sensor.csv", "List the four points of each local day."},
		},
		About: "With one window per pixel column, a line through these points inks the same pixels as a line through all of them. " +
			"No spike is lost. A tie goes to the earliest point, and NaN is never lowest or highest.",
		Memory: extremesMemory,
		Flags:  extremesFlags("4"),
		run:    func(c *call) error { return runExtremes(c, true) },
	}
}

func runExtremes(c *call, ends bool) error {
	shape, perWindow := c.shape(), int64(2)
	if ends {
		perWindow = 4
	}
	c.oneOf("size", "width", "n")
	width := int(c.count("width") + c.integer("n", perWindow, math.MaxInt64)/perWindow)
	return c.runPoints(pointAlgorithm{plan: func(s *pipeline.Input, task *pipeline.Plan) (_ startPoints, err error) {
		var grid windowing.Grid
		if shape != nil {
			if grid, err = shape.Grid(s.Axis); err != nil {
				return nil, err
			}
			task.Results.TimedWindows = grid.Traits().Timed
		}
		task.Needs.Span = shape == nil && (s.From == nil || s.To == nil)
		if shape != nil && !shape.CountsRows() && !shape.Slides() {
			task.Hints.Windows = grid
		}
		return func(lane *algo.Lane, columns []algo.Column) algo.Reducer {
			return algo.M4{Columns: columns, Grid: grid, Width: width, Ends: ends}.NewReducer(lane)
		}, nil
	}})
}
