package sampling

import (
	"math"
	"slices"

	"tsthin/internal/table"
)

// seriesPeriods is the groups of one series under Rows.Per. A row may return to any window, so none is ever forgotten.
type seriesPeriods struct {
	window  table.Range // of the current group
	current *group      // nil before the first row

	groups map[int64]*group // by the window's start, where rows are held
	// Where no rows are held, a window's count is all that has to be kept of it.
	counts windowCounts
	count  *int64 // the current window's, which is brought up to date when the series leaves it
}

// What a window takes, in each of the three ways to keep it.
const (
	groupSize       = 160
	sortedCountSize = 32
	mappedCountSize = 64
)

func (s *rowSampler) feedPeriods(rows *table.Rows, run table.Run) error {
	periods := s.periods.At(run.Series)
	times := rows.Times[:run.To]
	for lo := int(run.From); lo < len(times); {
		if periods.current == nil || !periods.window.Holds(times[lo]) {
			if err := s.enter(periods, run.Series, rows, lo); err != nil {
				return err
			}
		}
		hi := lo + 1
		for hi < len(times) && periods.window.Holds(times[hi]) {
			hi++
		}
		if err := s.take(periods.current, rows, lo, hi); err != nil {
			return err
		}
		lo = hi
	}
	return nil
}

// enter makes the window of the i-th row the current one.
func (s *rowSampler) enter(periods *seriesPeriods, series int32, rows *table.Rows, i int) error {
	var err error
	s.bounds, _, err = s.Per.Open(s.bounds[:0], math.MinInt64, rows.Times[i])
	if err != nil {
		return rows.ErrorAt(i, err)
	}
	start := s.bounds[0].First
	periods.window = table.Range{From: start, Last: s.bounds[0].Last}
	if known := periods.groups[start]; known != nil {
		periods.current = known
		return nil
	}
	fresh := s.newGroup(series, windowName(s.Axis, s.bounds[0].Label))
	var grown int64
	if s.holdsRows() {
		grown = periods.addGroup(start, fresh)
	} else {
		grown = periods.resumeCount(start, fresh)
	}
	return s.budget.Require(grown, "a count for each group of --per")
}

// addGroup returns the memory that it has taken.
func (p *seriesPeriods) addGroup(start int64, fresh group) int64 {
	if p.groups == nil {
		p.groups = map[int64]*group{}
	}
	p.current = &fresh
	p.groups[start] = p.current
	return groupSize
}

// resumeCount makes fresh the current group, with the rows that its window has had. It returns the memory that it has taken.
func (p *seriesPeriods) resumeCount(start int64, fresh group) int64 {
	if p.current == nil {
		p.current = new(group)
	} else {
		*p.count = p.current.rows
	}
	count, grown := p.counts.of(start)
	p.count = count
	*p.current = fresh
	p.current.rows = *count
	return grown
}

// windowCounts is a count for each window's start. It is compact for windows that first appear in time order.
type windowCounts struct {
	starts, rows []int64
	others       map[int64]*int64
}

// of returns a count that is valid until the next call, and the memory that it has newly taken.
func (c *windowCounts) of(start int64) (count *int64, grown int64) {
	if n := len(c.starts); n == 0 || start > c.starts[n-1] {
		c.starts = append(c.starts, start)
		c.rows = append(c.rows, 0)
		return &c.rows[n], sortedCountSize
	}
	if i, found := slices.BinarySearch(c.starts, start); found {
		return &c.rows[i], 0
	}
	if known := c.others[start]; known != nil {
		return known, 0
	}
	if c.others == nil {
		c.others = map[int64]*int64{}
	}
	c.others[start] = new(int64)
	return c.others[start], mappedCountSize
}
