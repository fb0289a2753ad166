package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tsthin/algo"
	"tsthin/algo/aggregate"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
	"tsthin/writers"
)

func init() {
	register(Command{
		Name:      "resample",
		Summary:   "write one row of aggregates per window",
		Arguments: "--size SIZE [-a SPEC]... [flags] [INPUT...]",
		Examples: []Example{
			{
				Line:   "tsthin resample --size 1h --by device fleet.csv",
				Effect: "Take the hourly mean of each numeric column.",
			},
			{
				Line:   "tsthin resample --size 1d --tz Europe/Berlin -a temp:min,temp:max,temp:p95 sensor.csv",
				Effect: "Sum up each local day.",
			},
			{
				Line:   "tsthin resample --size 15m -a last --fill previous sensor.csv",
				Effect: "Put readings on a regular grid.",
			},
			{
				Line:   "tsthin resample --size 1h --by device --closed right -a 'peak=temp:max,usual=temp:wmean(rpm)' fleet.csv",
				Effect: "Name the results, for the hour that ends at each row's time.",
			},
		},
		About: `A SPEC is FUNC, for every value column, or COL:FUNC. With one plain FUNC the columns keep their names;
			otherwise they are COL_FUNC. NAME=COL:FUNC chooses the name.

			FUNC is mean, sum, min, max, first, last, count, stddev, rms, median, pNN (such as p99.9), ohlc, twmean (weighted
			by how long each value held), wmean(COL) (weighted by COL), angle (the mean direction in degrees), increase (of a
			counter that may restart from 0) or rate (its increase per second).

			Nulls and NaN are left out. Where nothing is left the result is null, never 0.

			--fill previous and linear work column by column, wherever a column has no value. There count, sum, increase and
			rate are 0, twmean and ohlc are the value that holds, and any other result is repeated or interpolated.

			twmean, increase and rate also use the nearest points beyond --from and --to, and read the whole input to find them.`,
		Memory: `a few numbers for each series and aggregate. median and pNN hold a window's values, and twmean and --fill the
			windows that wait for a column's next value, within --memory.`,
		rank:    40,
		declare: newResample,
	})
}

type resampleCommand struct {
	*call
	windows    windowFlags
	spec       *windowing.Spec
	aggregates []aggregateSpec
	fill       aggregate.Fill // only the settings that do not depend on the input
	label      windowing.Edge // empty unless it was given
	roundFlag  *flags.Flag
	places     int // the value of --round
}

func newResample(c *call) runner {
	cmd := &resampleCommand{
		call:       c,
		aggregates: []aggregateSpec{{functions: aggregate.FindFunctions("mean")}},
		fill:       aggregate.Fill{Limit: -1},
	}
	cmd.windows.declare(&c.flags)
	c.flags.Add(flags.Flag{
		Name: "agg", Short: "a", Placeholder: "SPEC", Value: flags.ParsedList(&cmd.aggregates, parseAggregates),
		Help: "the aggregates, separated by commas (default: mean)",
	})
	c.addValuesFlag(usualValuesHelp)
	fill := c.flags.Add(flags.Flag{
		Name: "fill", Value: flags.Choice(&cmd.fill.Method, aggregate.FillNull, aggregate.FillPrevious, aggregate.FillLinear),
		Help: "also write the empty windows within a series, and fill where a column has no value",
	})
	c.flags.Add(flags.Flag{
		Name: "fill-limit", Placeholder: "K", Value: flags.AtLeast(&cmd.fill.Limit, 0), Needs: fill,
		Help: "do not fill runs of more than K windows",
	})
	c.flags.Add(flags.Flag{
		Name: "label", Value: flags.Choice(&cmd.label, windowing.Left, windowing.Right),
		Help: "the bound of a time window that is its row's time (default: --closed)",
	})
	const maxPlaces = 324 // No float64 needs more decimal places.
	cmd.roundFlag = c.flags.Add(flags.Flag{
		Name: "round", Placeholder: "N", Value: flags.Between(&cmd.places, 0, maxPlaces),
		Help: "round the aggregates to at most N decimals",
	})
	c.addRowFlags()
	return cmd
}

func (cmd *resampleCommand) run() error {
	var err error
	cmd.spec, err = cmd.windows.spec()
	switch {
	case err != nil:
		return err
	case cmd.spec == nil:
		return fault.Usage("resample needs --size, such as --size 1h")
	case cmd.fill.Method != "" && !tilesTime(cmd.spec):
		return fault.Usage("--fill needs --size to be a duration, and no --slide")
	case cmd.label != "" && cmd.spec.CountsRows():
		return needsDuration("--label")
	}
	job := pipeline.Job{Ordered: true, Layout: layout.Computed, Plan: cmd.plan}
	if cmd.takesAllNumbers() {
		job.Scope = pipeline.NumericColumns
	}
	looksBeyondRange := cmd.needsPointsBeyondWindows() || cmd.replacesShiftedWindows()
	o, err := cmd.findWantedInputs(cmd.arguments, narrowing{looksBeyondRange: looksBeyondRange})
	if err != nil {
		return err
	}
	return pipeline.Run(cmd.ctx, o, job)
}

// takesAllNumbers reports whether some SPEC applies to all numeric columns, since neither it nor --values names any.
func (cmd *resampleCommand) takesAllNumbers() bool {
	return !cmd.namesValues() && slices.ContainsFunc(cmd.aggregates, aggregateSpec.takesEveryValue)
}

func (cmd *resampleCommand) needsPointsBeyondWindows() bool {
	return slices.ContainsFunc(cmd.aggregates, aggregateSpec.needsPointsBeyondWindows)
}

func (cmd *resampleCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	grid, err := cmd.spec.Grid(input.Axis)
	if err != nil {
		return nil, err
	}
	plan := &pipeline.Plan{
		Needs: algo.Needs{Neighbours: cmd.hasRange() && cmd.needsPointsBeyondWindows()},
		Results: layout.Results{
			Lead:         []table.Column{input.ComputedTime(input.TimeName())},
			TimedWindows: grid.Traits().Timed,
			NamedBy:      "--agg and --by",
		},
	}
	if cmd.replacesShiftedWindows() {
		plan.TimesToRead = rowsToReplace(grid, cmd.labelledEdge(), *input.From, *input.To)
	}
	windowsStandAlone := cmd.fill.Method == "" && !cmd.needsPointsBeyondWindows()
	if windowsStandAlone && tilesTime(cmd.spec) {
		plan.Hints.Windows = func(table.Range) windowing.Grid { return grid }
	}
	var outputs []aggregate.Output
	for _, spec := range cmd.aggregates {
		more, err := cmd.planAggregate(input, plan, spec)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, more...)
	}
	if cmd.takesAllNumbers() {
		plan.Notes = leftOutNotes(input, plan.Results.Values)
	}
	fill := cmd.fill
	fill.Grid = grid
	fill.Axis = input.Axis
	settings := aggregate.Resample{Grid: grid, Outputs: outputs, Fill: fill, Axis: input.Axis, Label: cmd.labelledEdge()}
	if cmd.roundFlag.IsGiven() {
		settings.Places = &cmd.places
	}
	plan.NewReducer = settings.NewReducer
	return plan, nil
}

// labelledEdge returns the bound of a window that becomes the time of its result. Empty means the left one.
func (cmd *resampleCommand) labelledEdge() windowing.Edge {
	return cmp.Or(cmd.label, cmd.windows.closed)
}

// replacesShiftedWindows reports whether the results that --replace range deletes may come from rows outside that range.
// For example, with right labels the result at --from comes from the window that ends there.
func (cmd *resampleCommand) replacesShiftedWindows() bool {
	isShifted := cmd.windows.closed == windowing.Right || cmd.label == windowing.Right
	return isShifted && cmd.shared.Write.Replace == writers.ReplaceRange
}

// rowsToReplace returns the times of the rows to read, so that every window with a label in [from, to) is complete.
// It is for the case of replacesShiftedWindows.
func rowsToReplace(grid windowing.Grid, label windowing.Edge, from, to int64) *table.Range {
	if label == windowing.Left {
		// The windows are closed on the right, so they hold the times in (from, to].
		return &table.Range{From: from + 1, Last: to}
	}
	// The rows just before to are read as well, although their window's label is to, and so outside the range.
	// The output then refuses that result. Otherwise those rows would be lost without notice.
	rows := table.Range{From: from, Last: to - 1}
	lastTimeOfFirstWindow := from - 1 + grid.Traits().Lag
	// The error can be ignored here, since the output refuses a bound whose windows do not fit 64 bits.
	if windows, _, _ := grid.Open(nil, math.MinInt64, lastTimeOfFirstWindow); len(windows) > 0 {
		rows.From = windows[0].First
	}
	return &rows
}

// planAggregate adds the results of one SPEC to the plan.
func (cmd *resampleCommand) planAggregate(
	input *pipeline.Input, plan *pipeline.Plan, spec aggregateSpec,
) ([]aggregate.Output, error) {
	columns, err := cmd.columnsOf(input, &spec)
	switch {
	case err != nil:
		return nil, err
	case spec.name != "" && len(columns) > 1:
		const problem = "gives one name to the results of %s; name each, as in high=price:max"
		return nil, spec.refuse(fmt.Sprintf(problem, fault.List(input.Names(columns))))
	case spec.functions[0].PerSecond && input.Axis.Unit == 0 && len(input.TimeColumns) == 0:
		return nil, spec.refuse("is per second, so it needs a time column or --rate")
	case spec.functions[0].PerSecond && input.Axis.Unit == 0:
		return nil, spec.refuse(timestamp.ErrNoUnit.Error())
	}
	var weight algo.Column
	if spec.functions[0].Weighted {
		column, err := spec.findWeight(input)
		if err != nil {
			return nil, err
		}
		weight = needValues(plan, column, false)
	}
	var outputs []aggregate.Output
	for _, column := range columns {
		for _, function := range spec.functions {
			name := cmd.resultName(spec, input.Columns[column].Name, function)
			output := cmd.planOutput(input, plan, column, function, name)
			output.Weight = weight
			outputs = append(outputs, output)
		}
	}
	return outputs, nil
}

// columnsOf returns the columns that a SPEC applies to. It may set the SPEC's name, as findColumns explains.
func (cmd *resampleCommand) columnsOf(input *pipeline.Input, spec *aggregateSpec) ([]int, error) {
	if spec.takesEveryValue() {
		return cmd.valueColumns(input)
	}
	columns, err := spec.findColumns(input)
	takesText := len(spec.functions) == 1 && spec.functions[0].TakesText
	if err != nil || takesText {
		return columns, err
	}
	return columns, refuseText(input, columns)
}

func refuseText(input *pipeline.Input, columns []int) error {
	for _, index := range columns {
		if column := input.Columns[index]; column.Kind != table.NumberColumn {
			const problem = "--agg: column %s is not numeric, and only first, last and count take text; --values %s reads it as numbers"
			return fault.Usage(fmt.Sprintf(problem, fault.Quote(column.Name), fault.Argument(column.Name)))
		}
	}
	return nil
}

// needValues is like needColumn, but also lists the column among the plan's value columns.
func needValues(plan *pipeline.Plan, column int, isText bool) algo.Column {
	if !slices.Contains(plan.Results.Values, column) {
		plan.Results.Values = append(plan.Results.Values, column)
	}
	return needColumn(&plan.Needs, column, isText)
}

// planOutput adds the result of one function of one column to the plan.
func (cmd *resampleCommand) planOutput(
	input *pipeline.Input, plan *pipeline.Plan, column int, f *aggregate.Function, name string,
) aggregate.Output {
	source := input.Columns[column]
	isText := source.Kind != table.NumberColumn
	output := aggregate.Output{Column: needValues(plan, column, isText), Function: f, TextKind: table.String}
	// Only Parquet declares integers. In CSV or JSON, a column of whole numbers may have a fraction in the next run's input.
	keepsIntegers := source.Integers && input.Origin.Format == table.Parquet && cmd.fill.Method != aggregate.FillLinear
	result := table.Column{Name: name, Kind: table.NumberColumn, Integers: f.Counts || f.KeepsType && keepsIntegers}
	switch {
	case f.Counts || !isText: // The result is a number.
	case source.Kind == table.BoolColumn:
		result.Kind = table.BoolColumn
		output.TextKind = table.Bool
	default:
		result.Kind = table.TextColumn
	}
	plan.Results.Rest = append(plan.Results.Rest, result)
	return output
}

func (cmd *resampleCommand) resultName(spec aggregateSpec, column string, f *aggregate.Function) string {
	isSingle := len(spec.functions) == 1
	switch {
	case isSingle && spec.name != "":
		return spec.name
	case isSingle && spec.takesEveryValue() && len(cmd.aggregates) == 1:
		return column
	}
	return cmp.Or(spec.name, column) + "_" + f.Name
}

// leftOutNotes returns a note that names the text columns which no aggregate takes.
// It omits the columns that read as numbers, since the pipeline has a note of its own for those.
func leftOutNotes(input *pipeline.Input, values []int) []string {
	readsAsNumbers := func(column int) bool { return input.Columns[column].ReadsAsNumbers() }
	leftOut := slices.DeleteFunc(input.Except(input.TimeColumns, input.Keys, values), readsAsNumbers)
	if len(leftOut) == 0 {
		return nil
	}
	return []string{"left out what is not numeric: " + fault.List(input.Names(leftOut)) + " (see --by, and --agg COL:first)"}
}
