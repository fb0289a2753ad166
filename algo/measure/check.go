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
	l := &checkLane{columns: c.Columns, keys: lane.Series, findings: c.newFindings()}
	// As an unsigned number, NoGaps is longer than any step.
	l.auditor = auditor{audit: &l.findings.Audit, keys: lane.Series, gap: uint64(c.Gap), from: c.From, to: c.To}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lanes = append(c.lanes, l)
	return l
}

// Findings merges those of the lanes, which must all have finished.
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

type checkLane struct {
	columns  []Column
	keys     algo.Series
	findings *Findings
	auditor  auditor
}

func (l *checkLane) Feed(rows *table.Rows, runs []table.Run) error {
	l.auditor.feed(rows, runs)
	// The columns are summed up over all series, so runs that follow each other are taken in one go.
	for len(runs) > 0 {
		count := 1
		for count < len(runs) && runs[count].From == runs[count-1].To {
			count++
		}
		l.sumUp(rows, runs[:count])
		runs = runs[count:]
	}
	return nil
}

// sumUp takes runs that have no rows between them.
func (l *checkLane) sumUp(rows *table.Rows, runs []table.Run) {
	from, to := int(runs[0].From), int(runs[len(runs)-1].To)
	f := l.findings
	f.Rows += int64(to - from)
	f.widenSpan(slices.Min(rows.Times[from:to]), slices.Max(rows.Times[from:to]))
	for i, column := range l.columns {
		switch {
		case column.IsText && column.IsKey:
			for _, run := range runs {
				f.Ranges[i].addKeyTexts(&rows.Texts[column.Index], int(run.From), int(run.To))
			}
		case column.IsText:
			f.Ranges[i].addTexts(&rows.Texts[column.Index], from, to)
		default:
			values := rows.Numbers[column.Index].Slice(from, to)
			f.Ranges[i].addNumbers(&values)
			l.findNonFinite(&f.NonFinite[i], rows, runs, rows.Numbers[column.Index].Floats)
		}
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
