package commands

import (
	"tsthin/algo"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
)

func init() {
	register(Command{
		Name:      "convert",
		Summary:   "change the format, sort, cut a range or chunk, keeping every row",
		Arguments: "[flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin convert fleet.csv -o fleet.parquet",
				Effect: "Turn CSV into Parquet, with types that hold every cell.",
			},
			{
				Line:   "tsthin convert --from 2026-03-02 --to 2026-03-03 -f ndjson sensor.csv",
				Effect: "Cut out one day as NDJSON.",
			},
			{
				Line:   "tsthin convert --split-by device --chunk-bytes 5MB fleet.csv -o parts/",
				Effect: "Write a folder for each device, in files of at most 5 MB.",
			},
		},
		About: `Rows pass through in input order. A time column is needed only by the flags that use one. With --sort or
			--on-duplicate, each series is put in time order and checked for duplicate times.`,
		Memory:  "a few blocks of rows. Sorting and splitting use --memory, and then the disk.",
		rank:    90,
		declare: newConvert,
	})
}

type convertCommand struct{ *call }

func newConvert(c *call) runner {
	c.addRowFlags()
	return convertCommand{call: c}
}

func (cmd convertCommand) run() error { return cmd.runJob(keepAllJob()) }

func keepAllJob() pipeline.Job { return pipeline.Job{Layout: layout.Rows, Plan: planKeepAll} }

func planKeepAll(*pipeline.Input) (*pipeline.Plan, error) {
	newReducer := func(lane *algo.Lane) algo.Reducer { return algo.KeepAll{Out: lane.Output} }
	return &pipeline.Plan{Hints: algo.Hints{DecidesInFeed: true}, NewReducer: newReducer}, nil
}
