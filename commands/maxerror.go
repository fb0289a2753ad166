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

// maxError is the flag --max-error, which also has a say in the value columns. measure.Bound says what its numbers mean.
type maxError struct {
	call    *call
	flag    *flags.Flag
	amounts flags.Amounts
	// standsForValues is true if its names are read as those of --values, so that no other column is looked at.
	standsForValues bool
}

func (c *call) addMaxErrorFlag(help string) *maxError {
	m := &maxError{call: c}
	m.flag = c.flags.Add(flags.Flag{
		Name: "max-error", Placeholder: "[COL=]E", Value: flags.PerColumnOrPercentage(&m.amounts), Help: help,
	})
	c.checks = append(c.checks, func() error {
		lists := m.amounts.Lists()
		m.standsForValues = len(lists) > 0 && m.amounts.Plain.Digits == nil && !c.namesValues()
		if m.standsForValues {
			c.shared.Read.Numeric = lists
		}
		return nil
	})
	return m
}

// columns returns the value columns and, if the flag is given, the bound of each.
func (m *maxError) columns(input *pipeline.Input) ([]int, []measure.Bound, error) {
	usual, err := m.call.valueColumns(input)
	if err != nil || !m.flag.IsGiven() {
		return usual, nil, err
	}
	candidates := usual
	if !m.call.namesValues() {
		// An id is a value column once it is named.
		for _, column := range input.OfKind(table.NumberColumn, input.Except(input.TimeColumns, input.Keys, usual)) {
			if m.names(input, column) {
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

// names reports whether the flag has a column's own name, and not only a pattern for it.
func (m *maxError) names(input *pipeline.Input, column int) bool {
	list, _ := input.List("", m.amounts.Lists()) // Resolve reports the same faults.
	return slices.ContainsFunc(list, func(entry table.Listed) bool { return !entry.IsPattern && entry.Columns[0] == column })
}

// reword makes the error of a job name this flag, where it stood for --values.
func (m *maxError) reword(err error) error {
	if err == nil || !m.standsForValues {
		return err
	}
	if problem, isOfValues := strings.CutPrefix(err.Error(), "--values: "); isOfValues {
		return fault.Usage(m.flag.String() + ": " + problem)
	}
	return err
}
