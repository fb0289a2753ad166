package infer

import (
	"slices"

	"tsthin/internal/table"
)

// mayHaveUnits reports a table of measurements: one with a time, and a numeric column of its own beside it.
// In any other table, a row of words below the header is data.
func (in *inference) mayHaveUnits(use table.TimeUse) bool {
	if use == table.TimeUnused {
		return true // No time column was looked for, so the lack of one says nothing.
	}
	s := in.schema
	hasTime := len(s.TimeColumns) > 0 || in.flags.NoTime
	numeric := s.OfKind(table.NumberColumn, s.Except(s.TimeColumns))
	return hasTime && slices.ContainsFunc(numeric, func(column int) bool { return !s.Columns[column].FromPath })
}
