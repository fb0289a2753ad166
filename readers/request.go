package readers

import (
	"slices"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// request translates a scanSpec into the column numbers of one file.
func (t *Table) request(spec *scanSpec, partIndex int) format.Request {
	plan := &spec.plan
	request := format.Request{
		FewRecords:         plan.FewRecords,
		WillConvertColumns: plan.WillConvertColumns,
		Skim:               plan.Skim,
		MayMiscount:        plan.MayMiscount,
		Probe:              spec.limit != noLimit,
		StopsAtCopyLimit:   spec.isSchemaSearch,
	}
	binding := t.parts[partIndex].binding
	if binding == nil {
		return request // This is a search for JSON keys, which converts no column.
	}
	var timeColumns []int
	if plan.Time != table.TimeUnused {
		timeColumns = t.Schema.TimeColumns
		request.RoundsTimes = t.inferred.Time.Rounds
	}
	columns := slices.Concat(timeColumns, plan.Keys, plan.Numbers, plan.Texts, spec.wordColumns)
	for _, test := range spec.tests {
		columns = append(columns, test.Column)
	}
	request.Columns = binding.fileColumns(columns)
	if plan.Filter == table.DropUnmatched && t.dataset.format.declaresKinds {
		request.GroupTests = t.groupTests(spec.tests, binding)
	}
	request.Recorded = binding.fileColumns(plan.Recorded)
	// Row groups beyond the range can be skipped, if the time is a single column and the file has it.
	hasWholeTimes := len(timeColumns) == 1 && !t.TimesLackYear()
	if plan.Range != nil && hasWholeTimes && binding.columns[timeColumns[0]] >= 0 {
		parser := timeParser{schema: t.inferred}
		request.TimeColumn = binding.columns[timeColumns[0]]
		request.WantsTimeRange = func(least, greatest table.Cell) bool {
			bounds, isTrusted := parser.bounds(least, greatest, t.inferred.Marks[partIndex])
			overlaps := bounds.Last >= plan.Range.From && bounds.From <= plan.Range.Last
			return overlaps || !isTrusted
		}
	}
	return request
}
