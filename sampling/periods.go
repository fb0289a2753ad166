package sampling

import (
	"math"
	"slices"

	"tsthin/internal/table"
)

// seriesPeriods holds the groups of one series under Rows.Per, one for each window.
// Rows come in any order of time, so a row may return to any window, and no window is ever forgotten.
type seriesPeriods struct {
	window  table.Range // the times of the current group's window
	current *group      // nil before the first row

	// If the sampler holds rows, it keeps each window's whole group, by the window's start.
	groups map[int64]*group
	// Otherwise it keeps only each window's number of members, from which the group can be made again.
	counts windowCounts
	count  *int64 // the current window's entry in counts, which is brought up to date when the series leaves the window
}

// The memory of a window, in each of the three ways to keep it.
const (
	groupBytes       = 160
	sortedCountBytes = 32
	mappedCountBytes = 64
)

// feedPeriods cuts a run where its rows change window, and samples each piece in its window's group.
func (s *rowSampler) feedPeriods(rows *table.Rows, run table.Run) error {
	periods := s.periods.At(run.Series)
	times := rows.Times[:run.To]
	for lo := int(run.From); lo < len(times); {
		if periods.current == nil || !periods.window.Holds(times[lo]) {
			if err := s.enterWindow(periods, run.Series, rows, lo); err != nil {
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

// enterWindow makes the window of the i-th row the current one.
func (s *rowSampler) enterWindow(periods *seriesPeriods, series int32, rows *table.Rows, i int) error {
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
	newGroup := s.newGroup(series, windowName(s.Axis, s.bounds[0].Label))
	var grown int64
	if s.holdsRows() {
		grown = periods.addGroup(start, newGroup)
	} else {
		grown = periods.resumeCount(start, newGroup)
	}
	return s.budget.Require(grown, "a count for each group of --per")
}

// addGroup stores the group of a new window, and makes it the current group. It returns the bytes that this has taken.
func (p *seriesPeriods) addGroup(start int64, newGroup group) int64 {
	if p.groups == nil {
		p.groups = map[int64]*group{}
	}
	p.current = &newGroup
	p.groups[start] = p.current
	return groupBytes
}

// resumeCount saves the count of the current group, and replaces that group with newGroup.
// The new group goes on counting from the members that its window has had before.
// resumeCount returns the bytes that this has taken.
func (p *seriesPeriods) resumeCount(start int64, newGroup group) int64 {
	if p.current == nil {
		p.current = new(group)
	} else {
		*p.count = p.current.memberCount
	}
	count, grown := p.counts.countOf(start)
	p.count = count
	*p.current = newGroup
	p.current.memberCount = *count
	return grown
}

// windowCounts maps a window's start to its number of members. It is compact for windows that first appear in time order.
type windowCounts struct {
	starts, counts []int64          // sorted by start
	outOfOrder     map[int64]*int64 // the windows that first appeared after a later one
}

// countOf returns a window's count, which starts at zero, and the bytes that a new window has taken.
// The pointer is valid until the next call.
func (c *windowCounts) countOf(start int64) (count *int64, grown int64) {
	if n := len(c.starts); n == 0 || start > c.starts[n-1] {
		c.starts = append(c.starts, start)
		c.counts = append(c.counts, 0)
		return &c.counts[n], sortedCountBytes
	}
	if i, found := slices.BinarySearch(c.starts, start); found {
		return &c.counts[i], 0
	}
	if known := c.outOfOrder[start]; known != nil {
		return known, 0
	}
	if c.outOfOrder == nil {
		c.outOfOrder = map[int64]*int64{}
	}
	c.outOfOrder[start] = new(int64)
	return c.outOfOrder[start], mappedCountBytes
}
