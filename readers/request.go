package readers

import (
	"slices"

	"tsthin/internal/table"
	"tsthin/readers/internal/format"
)

// request puts the plan in the terms of one input.
func (s *scan) request(in *part) format.Request {
	plan := &s.plan
	request := format.Request{Sparse: plan.Sparse, Skim: plan.Skim, Guess: plan.Guess, Probe: s.probe || s.firstBlocks, StopAtCap: s.stopAtCap}
	if s.unbound {
		return request
	}
	var times []int
	if plan.Time != table.TimeUnused {
		times = s.reading.schema.TimeColumns
	}
	request.Columns = in.binding.own(slices.Concat(times, plan.Keys, plan.Numbers, plan.Texts, s.watched))
	request.Recorded = in.binding.own(plan.Recorded)
	if own := in.binding.own(times); plan.Range != nil && len(times) == 1 && len(own) == 1 {
		c := converter{reading: s.reading}
		request.TimeColumn = own[0]
		request.Wanted = func(least, greatest table.Cell) bool {
			from, last, ok := c.bounds(least, greatest, in.marks)
			return !ok || last >= plan.Range.From && from <= plan.Range.Last
		}
	}
	return request
}

// own returns the shape's numbers for those of the table's columns that it has.
func (b *binding) own(columns []int) []int {
	var own []int
	for _, column := range columns {
		if b.columns[column] >= 0 {
			own = append(own, b.columns[column])
		}
	}
	return own
}

// bounds reads the statistics of the time column. Those near a clock change are not trusted.
func (c *converter) bounds(least, greatest table.Cell, marks *marks) (from, last int64, ok bool) {
	from, fromRepeat, fromFault := c.time(least, marks)
	last, lastRepeat, lastFault := c.time(greatest, marks)
	return from, last, fromFault == nil && lastFault == nil && fromRepeat+lastRepeat == 0 && from <= last
}
