package measure

import (
	"math"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Check gathers what check reports. If the rows as they come step back, a
// second pass over the sorted rows finds the duplicates and gaps.
type Check struct {
	Columns  []algo.Column
	Gap      int64 // negative for none
	From, To *int64

	Rows, Series int64
	Span         table.Range
	Ranges       []Range
	Backward     series.Finding
	NonFinite    []series.Finding // for each column: its NaN and infinities
	Audit        *series.Audit

	sorted bool
}

// Start begins a pass.
func (c *Check) Start(sorted bool) {
	if sorted {
		c.Backward = c.Audit.Backward
	} else {
		*c = Check{
			Columns: c.Columns, Gap: c.Gap, From: c.From, To: c.To,
			Span:   table.Range{From: math.MaxInt64, Last: math.MinInt64},
			Ranges: make([]Range, len(c.Columns)), NonFinite: make([]series.Finding, len(c.Columns)),
		}
	}
	c.Audit = &series.Audit{Gap: c.Gap, From: c.From, To: c.To}
	c.sorted = sorted
}

// NeedsSorting reports whether the second pass is yet to come.
func (c *Check) NeedsSorting() bool { return c.Audit.Backward.Count > 0 }

// Clashes returns the first duplicates and steps back. Rows that differ show more than exact repeats.
func (c *Check) Clashes() []series.Case {
	repeats := c.Audit.Conflicts.First
	if len(repeats) == 0 {
		repeats = c.Audit.Duplicates.First
	}
	return slices.Concat(repeats, c.Backward.First)
}

type checkedSeries struct {
	*Check
	auditor series.Auditor
}

// New returns the reducer of one series.
func (c *Check) New(key []byte) algo.SeriesReducer {
	if !c.sorted {
		c.Series++
	}
	return &checkedSeries{Check: c, auditor: series.Auditor{Key: key}}
}

func (s *checkedSeries) Feed(run *table.Rows) error {
	s.auditor.Feed(s.Audit, run)
	if s.sorted {
		return nil
	}
	s.Rows += int64(run.Len)
	s.Span = table.Range{From: min(s.Span.From, slices.Min(run.Times)), Last: max(s.Span.Last, slices.Max(run.Times))}
	for i, column := range s.Columns {
		if column.IsText {
			s.Ranges[i].AddTexts(&run.Texts[column.Index])
		} else {
			s.Ranges[i].AddNumbers(&run.Numbers[column.Index])
			s.findNonFinite(&s.NonFinite[i], run, run.Numbers[column.Index].Floats)
		}
	}
	return nil
}

func (s *checkedSeries) findNonFinite(finding *series.Finding, run *table.Rows, values []float64) {
	for i, value := range values {
		if !number.IsFinite(value) && !number.IsNull(value) {
			finding.Add(series.Case{Key: s.auditor.Key, Place: run.Place(i), Time: run.Times[i]})
		}
	}
}

func (s *checkedSeries) Finish() error {
	s.auditor.Finish(s.Audit)
	return nil
}

func (s *checkedSeries) Pending() int64 { return table.NothingPending }
