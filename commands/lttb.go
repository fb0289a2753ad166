package commands

import (
	"math"

	"tsthin/algo"
	"tsthin/algo/lttb"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/windowing"
)

func lttbCommand() Command {
	return Command{
		Name: "lttb", Summary: "keep the points that best preserve a line's shape", Arguments: "(-n N | --size SIZE) [flags] [INPUT...]",
		Examples: []Example{
			{"tsthin lttb -n 500 sensor.csv", "Keep 500 points of each numeric column."},
			{"tsthin lttb --size 1h --by device -y temp fleet.csv -o small.parquet", "Keep one temperature per hour and device, as Parquet."},
		},
		About: "Largest-Triangle-Three-Buckets cuts each value column of each series into buckets. From each it keeps the point " +
			"that spans the largest triangle with the point kept before it and the mean of the next bucket. " +
			"Areas are compared exactly, and a tie goes to the earliest point.\n\n" +
			"A row is written if any column keeps it, so with several columns there can be more than N rows.",
		Memory: "two buckets of rows for each series, on disk past --memory. With -n the input is read twice, first only to count.",
		Flags: pointFlags(
			Flag{Name: "n", Value: "N", Help: "keep this many points of each value column, the first and last among them"},
			Flag{Name: "endpoints", Help: "with --size: also keep each column's first and last point"},
		),
		run: runLTTB,
	}
}

func runLTTB(c *call) error {
	shape := c.shape()
	c.oneOf("n", "size")
	c.needs("size", "endpoints")
	target, endpoints := c.integer("n", 3, math.MaxInt64), c.has("endpoints")
	return c.runPoints(pointAlgorithm{numbersOnly: true, plan: func(s *pipeline.Input, task *pipeline.Plan) (_ startPoints, err error) {
		task.Needs.RetainsBatches = true
		task.Needs.Counts = shape == nil
		task.Results.PadsWindows = !endpoints
		byWindow := c.layout() == layout.Windows
		var grid windowing.Grid
		if shape != nil {
			if grid, err = shape.Grid(s.Axis); err != nil {
				return nil, err
			}
			task.Results.TimedWindows = grid.Traits().Timed
		}
		return func(lane *algo.Lane, columns []algo.Column) algo.Reducer {
			return lttb.Settings{Columns: columns, Target: target, Grid: grid, Endpoints: endpoints, ByWindow: byWindow}.NewReducer(lane)
		}, nil
	}})
}
