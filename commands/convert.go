package commands

import (
	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
)

func convertCommand() Command {
	return Command{
		Name: "convert", Summary: "change the format, sort, cut a range or chunk, keeping every row", Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{"tsthin convert fleet.csv -o fleet.parquet", "Turn CSV into Parquet, with types that hold every cell."},
			{"tsthin convert --from 2026-03-02 --to 2026-03-03 -f ndjson sensor.csv", "Cut out one day as NDJSON."},
			{"tsthin convert --split-by device --chunk-bytes 5MB fleet.csv -o parts/", "Write a folder for each device, in files of at most 5 MB."},
		},
		About: "Rows pass through in input order. A time column is needed only by the flags that use one. " +
			"With --sort or --on-duplicate, each series is put in time order and checked for duplicate times.",
		Memory: "a few blocks of rows. Sorting and splitting use --memory, and then the disk.",
		Flags:  rowFlags(),
		run:    func(c *call) error { return c.runJob(convertJob()) },
	}
}

func convertJob() pipeline.Job {
	return pipeline.Job{Layout: layout.Rows, Plan: func(*pipeline.Input) (*pipeline.Plan, error) {
		newReducer := func(lane *algo.Lane) algo.Reducer { return algo.KeepAll{Out: lane.Output} }
		return &pipeline.Plan{Hints: algo.Hints{KeepsAtOnce: true}, NewReducer: newReducer}, nil
	}}
}
