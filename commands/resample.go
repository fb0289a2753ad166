package commands

import (
	"fmt"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/aggregate"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/windowing"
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
		},
		About: `A SPEC is FUNC, for every value column, or COL:FUNC. FUNC is mean, sum, min, max, first, last, count, stddev,
			median, pNN (such as p99.9), twmean (weighted by how long each value held) or ohlc. With one plain FUNC the
			columns keep their names; otherwise they are COL_FUNC.

			Nulls and NaN are left out. Where nothing is left the result is null, never 0.

			--fill previous and linear work column by column, wherever a column has no value. There count and sum are 0,
			twmean and ohlc are the value that holds, and any other result is repeated or interpolated.

			twmean also uses the nearest points beyond --from and --to, and reads the whole input to find them.`,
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
	fill       aggregate.Fill // as far as it does not depend on the input
}

// aggregateSpec is one FUNC or COL:FUNC of --agg.
type aggregateSpec struct {
	column    string                // empty for every value column
	functions []*aggregate.Function // several for ohlc
}

func (a aggregateSpec) takesEveryValue() bool { return a.column == "" }

// looksBeyond reports whether a window's result depends on points outside it.
func (a aggregateSpec) looksBeyond() bool { return a.functions[0].LooksBeyond }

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
	c.addRowFlags()
	return cmd
}

// parseAggregates lets a column's name hold commas and colons: a SPEC ends at the first comma after a function's name.
func parseAggregates(lists []string) ([]aggregateSpec, error) {
	var specs []aggregateSpec
	for _, list := range lists {
		var unread []string // the pieces between commas since the last SPEC
		for piece := range strings.SplitSeq(list, ",") {
			unread = append(unread, piece)
			if spec, ok := parseAggregate(strings.Join(unread, ",")); ok {
				specs = append(specs, spec)
				unread = nil
			}
		}
		if unread != nil {
			return nil, unknownFunction(strings.Join(unread, ","))
		}
	}
	return specs, nil
}

func parseAggregate(text string) (aggregateSpec, bool) {
	colon := strings.LastIndexByte(text, ':')
	spec := aggregateSpec{column: text[:max(colon, 0)], functions: aggregate.FindFunctions(text[colon+1:])}
	return spec, spec.functions != nil && colon != 0
}

func unknownFunction(text string) error {
	afterColumn := text[strings.LastIndexByte(text, ':')+1:]
	name, _, _ := strings.Cut(afterColumn, ",")
	known := strings.Join(aggregate.FunctionNames(), ", ")
	return fault.Usage(fmt.Sprintf("--agg: %s is no function; there are %s", fault.Quote(name), known))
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
	}
	job := pipeline.Job{Ordered: true, Layout: layout.Computed, Plan: cmd.plan}
	if cmd.takesAllNumbers() {
		job.Scope = pipeline.NumericColumns
	}
	o, err := cmd.inputs(cmd.arguments, narrowing{looksBeyondRange: cmd.looksBeyond()})
	if err != nil {
		return err
	}
	return pipeline.Run(cmd.ctx, o, job)
}

func (cmd *resampleCommand) takesAllNumbers() bool {
	return !cmd.namesValues() && slices.ContainsFunc(cmd.aggregates, aggregateSpec.takesEveryValue)
}

func (cmd *resampleCommand) looksBeyond() bool {
	return slices.ContainsFunc(cmd.aggregates, aggregateSpec.looksBeyond)
}

func (cmd *resampleCommand) plan(input *pipeline.Input) (*pipeline.Plan, error) {
	grid, err := cmd.spec.Grid(input.Axis)
	if err != nil {
		return nil, err
	}
	plan := &pipeline.Plan{
		Needs: algo.Needs{Neighbours: cmd.hasRange() && cmd.looksBeyond()},
		Results: layout.Results{
			Lead:         []table.Column{input.ComputedTime(input.TimeName())},
			TimedWindows: grid.Traits().Timed,
			NamedBy:      "--agg and --by",
		},
	}
	windowsStandAlone := cmd.fill.Method == "" && !cmd.looksBeyond()
	if windowsStandAlone && tilesTime(cmd.spec) {
		plan.Hints.Windows = func(table.Range) windowing.Grid { return grid }
	}
	var outputs []aggregate.Output
	for _, spec := range cmd.aggregates {
		columns, err := cmd.columnsOf(input, spec)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			for _, function := range spec.functions {
				outputs = append(outputs, cmd.planOutput(input, plan, column, function))
			}
		}
	}
	if cmd.takesAllNumbers() {
		plan.Notes = leftOutNotes(input, plan.Results.Values)
	}
	fill := cmd.fill
	fill.Grid = grid
	fill.Axis = input.Axis
	plan.NewReducer = aggregate.Resample{Grid: grid, Outputs: outputs, Fill: fill}.NewReducer
	return plan, nil
}

func (cmd *resampleCommand) columnsOf(input *pipeline.Input, spec aggregateSpec) ([]int, error) {
	if spec.takesEveryValue() {
		return cmd.valueColumns(input)
	}
	columns, err := input.Find("--agg", []string{spec.column})
	takesText := len(spec.functions) == 1 && spec.functions[0].TakesText
	for _, index := range columns {
		if column := input.Columns[index]; column.Kind != table.NumberColumn && !takesText {
			const problem = "--agg: column %s is not numeric, and only first, last and count take text; --values %s reads it as numbers"
			return nil, fault.Usage(fmt.Sprintf(problem, fault.Quote(column.Name), fault.Argument(column.Name)))
		}
	}
	return columns, err
}

// planOutput adds the result of one function of one column to the plan.
func (cmd *resampleCommand) planOutput(
	input *pipeline.Input, plan *pipeline.Plan, column int, f *aggregate.Function,
) aggregate.Output {
	source := input.Columns[column]
	isText := source.Kind != table.NumberColumn
	output := aggregate.Output{Column: needColumn(&plan.Needs, column, isText), Function: f, TextKind: table.String}
	// Text declares no types: a column that has only whole numbers tonight may have a fraction tomorrow.
	keepsIntegers := source.Integers && input.Origin.Format == table.Parquet && cmd.fill.Method != aggregate.FillLinear
	result := table.Column{Name: source.Name, Kind: table.NumberColumn, Integers: f.Counts || f.KeepsType && keepsIntegers}
	if !cmd.keepsNames() {
		result.Name += "_" + f.Name
	}
	switch {
	case f.Counts || !isText:
	case source.Kind == table.BoolColumn:
		result.Kind = table.BoolColumn
		output.TextKind = table.Bool
	default:
		result.Kind = table.TextColumn
	}
	plan.Results.Rest = append(plan.Results.Rest, result)
	if !slices.Contains(plan.Results.Values, column) {
		plan.Results.Values = append(plan.Results.Values, column)
	}
	return output
}

// keepsNames reports whether there is one plain FUNC, so that each column has a single result.
func (cmd *resampleCommand) keepsNames() bool {
	first := cmd.aggregates[0]
	return len(cmd.aggregates) == 1 && first.takesEveryValue() && len(first.functions) == 1
}

// leftOutNotes names the columns of text that no aggregate takes. The pipeline itself names those that read as numbers.
func leftOutNotes(input *pipeline.Input, values []int) []string {
	readsAsNumbers := func(column int) bool { return input.Columns[column].ReadsAsNumbers() }
	left := slices.DeleteFunc(input.Except(input.TimeColumns, input.Keys, values), readsAsNumbers)
	if len(left) == 0 {
		return nil
	}
	return []string{"left out what is not numeric: " + fault.List(input.Names(left)) + " (see --by, and --agg COL:first)"}
}
