package infer

import (
	"slices"

	"tsthin/internal/table"
)

// mayHaveUnits reports whether a row of words below the header may give the columns' units. That is so only in a table of
// measurements, which has a time and a numeric column that does not come from the path.
func (in *inference) mayHaveUnits(use table.TimeUse) bool {
	if use == table.TimeUnused {
		return true // No time column was looked for, so the lack of one says nothing.
	}
	s := in.schema
	hasTime := len(s.TimeColumns) > 0 || in.flags.NoTime
	numeric := s.OfKind(table.NumberColumn, s.Except(s.TimeColumns))
	return hasTime && slices.ContainsFunc(numeric, func(column int) bool { return !s.Columns[column].FromPath })
}
