package measure

import (
	"math"
	"slices"
	"sync"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// NoGaps is the Gap of a check that looks for none.
const NoGaps = -1

// Column is a column that a check sums up.
type Column struct {
	algo.Column
	IsKey bool
}

// Check is one reading of the input for the check command. NewReducer may be called concurrently.
type Check struct {
	Columns  []Column
	Gap      int64  // a longer step is a gap; or NoGaps
	From, To *int64 // if set, each series is expected to reach them

	mutex sync.Mutex
	lanes []*checkLane
}

// Findings is what a check has found.
type Findings struct {
	Rows, Series int64
	Span         table.Range
	Ranges       []Range   // for each column
	NonFinite    []Finding // for each column: its NaN and infinities
	Audit
}

func (c *Check) newFindings() *Findings {
	return &Findings{
		Span:      table.Range{From: math.MaxInt64, Last: math.MinInt64},
		Ranges:    make([]Range, len(c.Columns)),
		NonFinite: make([]Finding, len(c.Columns)),
	}
}

// NewReducer returns the reducer of a lane.
func (c *Check) NewReducer(lane *algo.Lane) algo.Reducer {
	l := &checkLane{
		columns:      c.Columns,
		keys:         lane.Series,
		findings:     c.newFindings(),
		bareKeySizes: algo.NewByColumn[int32](len(c.Columns)),
	}
	// As an unsigned number, NoGaps is longer than any step.
	l.auditor = auditor{audit: &l.findings.Audit, keys: lane.Series, gap: uint64(c.Gap), from: c.From, to: c.To}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lanes = append(c.lanes, l)
	return l
}

// Findings merges the findings of the lanes, which must all have finished.
func (c *Check) Findings() *Findings {
	all := c.newFindings()
	for _, lane := range c.lanes {
		all.merge(lane.findings)
	}
	return all
}

func (f *Findings) merge(other *Findings) {
	f.Rows += other.Rows
	f.Series += other.Series
	f.widenSpan(other.Span.From, other.Span.Last)
	for i := range f.Ranges {
		f.Ranges[i].merge(&other.Ranges[i])
		f.NonFinite[i].merge(other.NonFinite[i])
	}
	f.Audit.merge(&other.Audit)
}

func (f *Findings) widenSpan(from, last int64) {
	f.Span = table.Range{From: min(f.Span.From, from), Last: max(f.Span.Last, last)}
}

// Violations returns the first duplicates and steps back. It prefers
// duplicates whose cells differ, since those may show what tells the rows apart.
func (f *Findings) Violations() []series.Case {
	duplicates := f.Conflicts.First
	if len(duplicates) == 0 {
		duplicates = f.Duplicates.First
	}
	return slices.Concat(duplicates, f.Backward.First)
}

// checkLane is the reducer of a Check in one lane.
type checkLane struct {
	columns  []Column
	keys     algo.Series
	findings *Findings
	auditor  auditor

	bareKeySizes algo.ByColumn[int32] // for Range.addKeyTexts
	gathered     table.Numbers        // reused by sumUpNumbers
}

func (l *checkLane) Feed(rows *table.Rows, runs []table.Run) error {
	l.auditor.feed(rows, runs)
	f := l.findings
	for _, run := range runs {
		f.Rows += int64(run.Len())
		if run.Rising {
			f.widenSpan(rows.Times[run.From], rows.Times[run.To-1])
		} else {
			f.widenSpan(slices.Min(rows.Times[run.From:run.To]), slices.Max(rows.Times[run.From:run.To]))
		}
	}
	for i, column := range l.columns {
		if column.IsText {
			l.sumUpTexts(i, &rows.Texts[column.Index], runs)
		} else {
			l.sumUpNumbers(&f.Ranges[i], &rows.Numbers[column.Index], runs)
			l.findNonFinite(&f.NonFinite[i], rows, runs, rows.Numbers[column.Index].Floats)
		}
	}
	return nil
}

// sumUpTexts takes the cells of the i-th column.
func (l *checkLane) sumUpTexts(i int, texts *table.Texts, runs []table.Run) {
	columnRange := &l.findings.Ranges[i]
	for _, run := range runs {
		if l.columns[i].IsKey {
			columnRange.addKeyTexts(texts, int(run.From), int(run.To), l.bareKeySizes.At(run.Series, i))
		} else {
			columnRange.addTexts(texts, int(run.From), int(run.To))
		}
	}
}

// sumUpNumbers adds the cells of the runs to a column's range. It gathers the cells of all short runs and adds them
// in one call, since a vector kernel is slow to start.
func (l *checkLane) sumUpNumbers(columnRange *Range, numbers *table.Numbers, runs []table.Run) {
	const shortRun = 16
	l.gathered.Reset(0)
	for _, run := range runs {
		if run.Len() > shortRun {
			values := numbers.Slice(int(run.From), int(run.To))
			columnRange.addNumbers(&values)
			continue
		}
		for i := run.From; i < run.To; i++ {
			l.gathered.Push(numbers.At(int(i)))
		}
	}
	if len(l.gathered.Floats) > 0 {
		columnRange.addNumbers(&l.gathered)
	}
}

func (l *checkLane) findNonFinite(finding *Finding, rows *table.Rows, runs []table.Run, values []float64) {
	for _, run := range runs {
		for offset, value := range values[run.From:run.To] {
			if !number.IsFinite(value) && !number.IsNull(value) {
				i := int(run.From) + offset
				finding.add(series.Case{Key: l.keys.Key(run.Series), Place: rows.Place(i), Time: rows.Times[i]})
			}
		}
	}
}

func (l *checkLane) Finish() error {
	l.auditor.finish()
	l.findings.Series = l.auditor.seriesCount
	return nil
}

func (l *checkLane) Pending(int32) int64 { return table.NothingPending }
