package commands

import (
	"slices"
	"strings"

	"tsthin/algo/measure"
	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// maxError is the flag --max-error. It also helps to choose the value columns: --max-error temp=0.5 alone implies --values temp.
// measure.Bound says what its numbers mean.
type maxError struct {
	call    *call
	flag    *flags.Flag
	amounts flags.Amounts
	// standsForValues is true if the flag has only COL=E entries and --values is not given. Its columns then serve as --values.
	standsForValues bool
}

func (c *call) addMaxErrorFlag(help string) *maxError {
	m := &maxError{call: c}
	m.flag = c.flags.Add(flags.Flag{
		Name: "max-error", Placeholder: "[COL=]E", Value: flags.PerColumnOrPercentage(&m.amounts), Help: help,
	})
	c.afterParsing = append(c.afterParsing, func() error {
		lists := m.amounts.Lists()
		m.standsForValues = len(lists) > 0 && !m.amounts.HasPlain() && !c.namesValues()
		if m.standsForValues {
			c.shared.Read.Numeric = lists
		}
		return nil
	})
	return m
}

// columns returns the value columns and, if the flag is given, the bound of each.
func (m *maxError) columns(input *pipeline.Input) ([]int, []measure.Bound, error) {
	defaults, err := m.call.valueColumns(input)
	if err != nil || !m.flag.IsGiven() {
		return defaults, nil, err
	}
	candidates := defaults
	if !m.call.namesValues() {
		// An id column is not a value column by default, but becomes one if this flag names it.
		for _, column := range input.OfKind(table.NumberColumn, input.Except(input.TimeColumns, input.Keys, defaults)) {
			if m.namesExactly(input, column) {
				candidates = append(candidates, column)
			}
		}
	}
	amounts, err := m.amounts.Resolve(input.Schema, candidates, "value column")
	if err != nil {
		return nil, nil, err
	}
	var values []int
	var bounds []measure.Bound
	for _, column := range candidates {
		if amount, hasOne := amounts[column]; hasOne {
			exact, _ := number.Parse(amount.Digits) // The flag has checked it.
			values = append(values, column)
			bounds = append(bounds, measure.Bound{Amount: exact, IsPercentage: amount.IsPercentage})
		}
	}
	return values, bounds, nil
}

// namesExactly reports whether the flag lists a column by its name, rather than by a pattern.
func (m *maxError) namesExactly(input *pipeline.Input, column int) bool {
	list, _ := input.List("", m.amounts.Lists()) // Resolve reports the same faults.
	return slices.ContainsFunc(list, func(entry table.ListEntry) bool { return !entry.IsPattern && entry.Columns[0] == column })
}

// reword replaces "--values" in a job's error by "--max-error", if the columns came from this flag.
func (m *maxError) reword(err error) error {
	if err == nil || !m.standsForValues {
		return err
	}
	if problem, isOfValues := strings.CutPrefix(err.Error(), "--values: "); isOfValues {
		return fault.Usage(m.flag.String() + ": " + problem)
	}
	return err
}
