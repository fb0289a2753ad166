package commands

import (
	"math"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/table"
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
	return c.runPoints(pointAlgorithm{numbersOnly: true, plan: func(s *pipeline.Setting, task *pipeline.Task) (_ startPoints, err error) {
		task.Borrows, task.PadsWindows, task.NeedsCounts = true, !endpoints, shape == nil
		var grid windowing.Grid
		if shape != nil {
			if grid, err = shape.Grid(s.Axis); err != nil {
				return nil, err
			}
			task.TimedWindows = grid.Traits().Timed
		}
		return func(stage *pipeline.Stage, selector algo.Selector) func(pipeline.Series) table.Reducer {
			lttb := &algo.LTTB{Selector: selector, Shelf: stage.Shelf, ByWindow: c.layout() == pipeline.Windows}
			if shape == nil {
				return func(series pipeline.Series) table.Reducer { return lttb.NewCounted(series.ID, target, series.Points) }
			}
			cutting := windowing.NewCutting(grid)
			return func(series pipeline.Series) table.Reducer { return lttb.NewWindowed(series.ID, cutting, endpoints) }
		}, nil
	}})
}
