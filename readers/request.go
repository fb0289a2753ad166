package readers

import (
	"slices"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// request puts what a scan reads in the terms of one file.
func (t *Table) request(spec *scanSpec, partIndex int) format.Request {
	plan := &spec.plan
	request := format.Request{
		FewRecords:         plan.FewRecords,
		WillConvertColumns: plan.WillConvertColumns,
		Skim:               plan.Skim,
		MayMiscount:        plan.MayMiscount,
		Probe:              spec.limit != noLimit,
		StopAtCap:          spec.isSchemaSearch,
	}
	binding := t.parts[partIndex].binding
	if binding == nil {
		return request // Only the keys are looked for.
	}
	var times []int
	if plan.Time != table.TimeUnused {
		times = t.Schema.TimeColumns
		request.RoundsTimes = t.inferred.Time.Rounds
	}
	columns := slices.Concat(times, plan.Keys, plan.Numbers, plan.Texts, spec.wordColumns)
	for _, test := range spec.tests {
		columns = append(columns, test.Column)
	}
	request.Columns = binding.fileColumns(columns)
	if plan.Filter == table.DropUnmatched && t.dataset.format.declaresKinds {
		request.GroupTests = t.groupTests(spec.tests, binding)
	}
	request.Recorded = binding.fileColumns(plan.Recorded)
	if own := binding.fileColumns(times); plan.Range != nil && len(times) == 1 && len(own) == 1 {
		parser := timeParser{schema: t.inferred}
		request.TimeColumn = own[0]
		request.Wanted = func(least, greatest table.Cell) bool {
			bounds, isSound := parser.bounds(least, greatest, t.inferred.Marks[partIndex])
			overlaps := bounds.Last >= plan.Range.From && bounds.From <= plan.Range.Last
			return overlaps || !isSound
		}
	}
	return request
}
