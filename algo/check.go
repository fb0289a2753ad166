package algo

import (
	"math"
	"slices"

	"tsthin/internal/table"
	"tsthin/windowing"
)

// Check gathers what check reports. If the rows as they come step back, a
// second pass over the sorted rows finds the duplicates and gaps.
type Check struct {
	Columns []Column
	Gap     int64 // negative for none

	Rows, Series int64
	Span         table.Range
	Ranges       []Range
	Backward     windowing.Finding
	Audit        *windowing.Audit

	sorted bool
}

// Start begins a pass.
func (c *Check) Start(sorted bool) {
	if sorted {
		c.Backward = c.Audit.Backward
	} else {
		*c = Check{Columns: c.Columns, Gap: c.Gap, Span: table.Range{From: math.MaxInt64, Last: math.MinInt64}, Ranges: make([]Range, len(c.Columns))}
	}
	c.Audit, c.sorted = &windowing.Audit{Gap: c.Gap}, sorted
}

// NeedsSorting reports whether the second pass is yet to come.
func (c *Check) NeedsSorting() bool { return c.Audit.Backward.Count > 0 }

type checkedSeries struct {
	*Check
	auditor windowing.Auditor
}

// New returns the reducer of one series.
func (c *Check) New(series int32) table.Reducer {
	if !c.sorted {
		c.Series++
	}
	return &checkedSeries{c, windowing.Auditor{Series: series}}
}

func (s *checkedSeries) Feed(run *table.Run) error {
	if s.auditor.Feed(s.Audit, run); s.sorted {
		return nil
	}
	s.Rows += int64(run.Len)
	s.Span = table.Range{From: min(s.Span.From, slices.Min(run.Times)), Last: max(s.Span.Last, slices.Max(run.Times))}
	for i, column := range s.Columns {
		if column.IsText {
			s.Ranges[i].AddTexts(&run.Texts[column.Index])
		} else {
			s.Ranges[i].AddNumbers(&run.Numbers[column.Index])
		}
	}
	return nil
}

func (s *checkedSeries) Finish() error  { return nil }
func (s *checkedSeries) Pending() int64 { return table.NothingPending }
