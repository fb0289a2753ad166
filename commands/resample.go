package commands

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/aggregate"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/internal/fault"
	"tsthin/internal/table"
)

func resampleCommand() Command {
	return Command{
		Name: "resample", Summary: "write one row of aggregates per window", Arguments: "--size SIZE [-a SPEC]... [flags] [INPUT...]",
		Examples: []Example{
			{"tsthin resample --size 1h --by device fleet.csv", "Take the hourly mean of each numeric column."},
			{"tsthin resample --size 1d --tz Europe/Berlin -a temp:min,temp:max,temp:p95 sensor.csv", "Sum up each local day."},
			{"tsthin resample --size 15m -a last --fill previous sensor.csv", "Put readings on a regular grid."},
		},
		About: "A SPEC is FUNC, for every value column, or COL:FUNC. FUNC is mean, sum, min, max, first, last, count, stddev, median, " +
			"pNN (such as p99.9), twmean (weighted by how long each value held) or ohlc. With one plain FUNC the columns keep their names; " +
			"otherwise they are COL_FUNC.\n\nNulls and NaN are left out. Where nothing is left the result is null, never 0.\n\n" +
			"--fill previous and linear work column by column, wherever a column has no value. There count and sum are 0, twmean and ohlc are " +
			"the value that holds, and any other result is repeated or interpolated.\n\n" +
			"twmean also uses the nearest points beyond --from and --to, and reads the whole input to find them.",
		Memory: "a few numbers for each series and aggregate. median and pNN hold a window's values, and twmean and --fill the windows " +
			"that wait for a column's next value, within --memory.",
		Flags: rowFlags(append(windowFlags(),
			Flag{Name: "agg", Short: "a", Value: "SPEC", Repeats: true, Help: "the aggregates, separated by commas (default: mean)"},
			valuesFlag(),
			Flag{Name: "fill", Value: "null|previous|linear", Help: "also write the empty windows within a series, and fill where a column has no value"},
			Flag{Name: "fill-limit", Value: "K", Help: "do not fill runs of more than K windows"},
		)...),
		run: runResample,
	}
}

// aggregateSpec is one FUNC or COL:FUNC.
type aggregateSpec struct {
	column    string // empty for every value column
	functions []*aggregate.Function
}

// aggregateSpecs lets a column's name hold commas and colons: a SPEC ends at the first comma after a function's name.
func (c *call) aggregateSpecs() (specs []aggregateSpec) {
	arguments := c.list("agg")
	if arguments == nil {
		arguments = []string{"mean"}
	}
	for _, argument := range arguments {
		pieces := strings.Split(argument, ",")
		for start, end := 0, 1; end <= len(pieces); end++ {
			text := strings.Join(pieces[start:end], ",")
			colon := strings.LastIndexByte(text, ':')
			if functions := aggregate.FindFunctions(text[colon+1:]); functions != nil && colon != 0 {
				specs, start = append(specs, aggregateSpec{text[:max(colon, 0)], functions}), end
			} else if end == len(pieces) {
				name, _, _ := strings.Cut(text[colon+1:], ",")
				c.refuse(fmt.Sprintf("--agg: %s is no function; there are %s", fault.Quote(name), strings.Join(aggregate.FunctionNames(), ", ")))
			}
		}
	}
	return specs
}

// looksBeyondRange reports whether an aggregate needs points from outside --from and --to, which may be in any file.
func (c *call) looksBeyondRange() bool {
	if !c.has("from") && !c.has("to") {
		return false
	}
	return slices.ContainsFunc(c.aggregateSpecs(), func(spec aggregateSpec) bool { return spec.functions[0].LooksBeyond })
}

func runResample(c *call) error {
	shape, specs := c.shape(), c.aggregateSpecs()
	fill := aggregate.Fill{Method: aggregate.FillMethod(c.choice("fill")), Limit: -1}
	if c.needs("fill", "fill-limit"); c.has("fill-limit") {
		fill.Limit = c.integer("fill-limit", 0, math.MaxInt64)
	}
	if shape == nil {
		c.refuse("resample needs --size, such as --size 1h")
	} else if c.has("fill") && (shape.CountsRows() || shape.Slides()) {
		c.refuse("--fill needs --size to be a duration, and no --slide")
	}
	job := pipeline.Job{Ordered: true, Layout: layout.Computed}
	if !c.has("values") && slices.ContainsFunc(specs, func(spec aggregateSpec) bool { return spec.column == "" }) {
		job.Scope = pipeline.NumericColumns
	}
	job.Plan = func(s *pipeline.Input) (_ *pipeline.Plan, err error) {
		if fill.Grid, err = shape.Grid(s.Axis); err != nil {
			return nil, err
		}
		task := &pipeline.Plan{Needs: algo.Needs{Neighbours: c.looksBeyondRange()}}
		task.Results = layout.Results{Lead: []table.Column{s.ComputedTime(s.TimeName())}, TimedWindows: fill.Grid.Traits().Timed, NamedBy: "--agg and --by"}
		carriesOver := fill.Method != "" || slices.ContainsFunc(specs, func(spec aggregateSpec) bool { return spec.functions[0].LooksBeyond })
		if !carriesOver && !shape.CountsRows() && !shape.Slides() {
			task.Hints.Windows = fill.Grid
		}
		outputs, err := c.planAggregates(s, task, specs, fill.Method == aggregate.FillLinear)
		// The pipeline names the columns that read as numbers.
		left := slices.DeleteFunc(s.Except(s.TimeColumns, s.Keys, task.Results.Values), func(column int) bool { return s.Columns[column].ReadsAsNumbers() })
		if job.Scope == pipeline.NumericColumns && len(left) > 0 {
			task.Notes = []string{"left out what is not numeric: " + fault.List(s.Names(left)) + " (see --by, and --agg COL:first)"}
		}
		fill.Axis = s.Axis
		task.NewReducer = aggregate.Resample{Grid: fill.Grid, Outputs: outputs, Fill: fill}.NewReducer
		return task, err
	}
	return c.runJob(job)
}

func (c *call) specColumns(s *pipeline.Input, spec aggregateSpec) ([]int, error) {
	if spec.column == "" {
		return c.valueColumns(s)
	}
	columns, err := s.Find("--agg", []string{spec.column})
	for _, column := range columns {
		if own := s.Columns[column]; own.Kind != table.NumberColumn && !spec.functions[0].TakesText || len(spec.functions) > 1 && own.Kind != table.NumberColumn {
			return nil, fault.Usage(fmt.Sprintf("--agg: column %s is not numeric, and only first, last and count take text; --values %s reads it as numbers",
				fault.Quote(own.Name), fault.Argument(own.Name)))
		}
	}
	return columns, err
}

func (c *call) planAggregates(s *pipeline.Input, task *pipeline.Plan, specs []aggregateSpec, interpolates bool) (outputs []aggregate.Output, err error) {
	keepsNames := len(specs) == 1 && specs[0].column == "" && len(specs[0].functions) == 1
	for _, spec := range specs {
		columns, err := c.specColumns(s, spec)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			if !slices.Contains(task.Results.Values, column) {
				task.Results.Values = append(task.Results.Values, column)
			}
			source := s.Columns[column]
			// Text declares no types: a column that has only whole numbers tonight may have a fraction tomorrow.
			keepsIntegers := source.Integers && s.Origin.Format == table.Parquet && !interpolates
			for _, f := range spec.functions {
				result, kind := table.Column{Name: source.Name, Kind: table.NumberColumn}, table.String
				result.Integers = f.Counts || f.KeepsType && keepsIntegers
				if !keepsNames {
					result.Name += "_" + f.Name
				}
				switch {
				case f.Counts || source.Kind == table.NumberColumn:
				case source.Kind == table.BoolColumn:
					result.Kind, kind = table.BoolColumn, table.Bool
				default:
					result.Kind = table.TextColumn
				}
				task.Results.Rest = append(task.Results.Rest, result)
				outputs = append(outputs, aggregate.Output{Column: addColumn(task, column, source.Kind != table.NumberColumn), Function: f, TextKind: kind})
			}
		}
	}
	return outputs, nil
}
