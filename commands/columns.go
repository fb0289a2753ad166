package commands

import (
	"cmp"
	"fmt"
	"slices"

	"tsthin/algo"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// How commands choose the columns that they work on.

const usualValuesHelp = "the value columns (default: all numeric ones but time, keys and ids)"

func (c *call) addValuesFlag(help string) {
	c.flags.Add(flags.Flag{Name: "values", Short: "y", Placeholder: "COLS", Value: flags.List(&c.shared.Read.Numeric), Help: help})
}

// namesValues reports whether the user has named the value columns.
func (c *call) namesValues() bool { return len(c.shared.Read.Numeric) > 0 }

// scope returns the job's scope: only the named columns if --values is given, and otherwise withoutValues.
func (c *call) scope(withoutValues pipeline.Scope) pipeline.Scope {
	if c.namesValues() {
		return pipeline.NamedColumns
	}
	return withoutValues
}

// namedValues returns the columns of --values, if any.
func (c *call) namedValues(input *pipeline.Input) ([]int, error) {
	return input.FindValues("--values", c.shared.Read.Numeric, input.Keys)
}

// valueColumns returns the columns of --values. Without that flag, it returns the numeric ones among measuredColumns.
func (c *call) valueColumns(input *pipeline.Input) ([]int, error) {
	if c.namesValues() {
		values, err := c.namedValues(input)
		return values, cmp.Or(err, refuseTimeAndKeys(input, values))
	}
	values := input.OfKind(table.NumberColumn, measuredColumns(input))
	// These errors are of the kind that makes the pipeline look past the first rows, where a JSON key may yet appear.
	if len(input.Columns) == 0 {
		return nil, table.UnknownColumn("the input has no columns, since none of its lines is a JSON object with a key")
	}
	if len(values) == 0 {
		const problem = "there is no numeric column beside the time, the keys and ids among %s; name one with --values"
		return nil, table.UnknownColumn(fmt.Sprintf(problem, fault.List(input.Names(input.Except(input.Unselected())))))
	}
	return values, nil
}

// measuredColumns returns the selected columns that hold measurements: all except the time, the keys and ids.
func measuredColumns(input *pipeline.Input) []int {
	return input.Measured(input.Except(input.TimeColumns, input.Keys, input.Unselected()))
}

// needsSpan reports whether the time range of a picture has to come from the rows, because --from or --to is missing.
func needsSpan(input *pipeline.Input) bool { return input.From == nil || input.To == nil }

func refuseTimeAndKeys(input *pipeline.Input, values []int) error {
	for _, column := range values {
		name := fault.Quote(input.Columns[column].Name)
		switch {
		case slices.Contains(input.TimeColumns, column):
			return fault.Usage(fmt.Sprintf("--values: %s is the time column (--time chooses another, and --no-time none)", name))
		case slices.Contains(input.Keys, column):
			return fault.Usage(fmt.Sprintf("--values: %s is a key of --by", name))
		}
	}
	return nil
}

// needColumn adds a column to needs.Texts or needs.Numbers, unless it is listed there already.
// It returns where the reducer will find the column in its rows.
func needColumn(needs *algo.Needs, column int, isText bool) algo.Column {
	list := &needs.Numbers
	if isText {
		list = &needs.Texts
	}
	if !slices.Contains(*list, column) {
		*list = append(*list, column)
	}
	return algo.Column{Index: slices.Index(*list, column), IsText: isText}
}
