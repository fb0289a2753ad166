// Package windowing lays grids of windows over time, and cuts series into them.
package windowing

import (
	"math"
	"slices"

	"tsthin/internal/table"
)

// Stretch is rows of a run that lie in the same windows.
type Stretch struct {
	Lo, Hi int
	Row    int64 // the number of the first in its series
	// Pane is the number of the first row that lies in just these windows. A pane may come in several stretches.
	Pane int64
}

// Panes is an algorithm as a Splitter sees it. A window holds the panes from its From up to its To.
type Panes interface {
	Add(run *table.Rows, rows Stretch)
	Close(window *table.Window)
}

// Skipper is Panes that also wants the rows between windows.
type Skipper interface {
	Skip(run *table.Rows, rows Stretch)
}

// Cutting is what the splitters of all series share.
type Cutting struct {
	Traits
	grid   Grid
	bounds []Bounds
}

// NewCutting is for one goroutine.
func NewCutting(grid Grid) *Cutting { return &Cutting{Traits: grid.Traits(), grid: grid} }

// Splitter cuts one series into windows.
type Splitter struct {
	Series int32

	open       []openWindow
	closed     int // how many at the front of open
	rows, pane int64
	quietUntil int64 // up to here, no window opens
	started    bool
}

type openWindow struct {
	table.Window
	last int64
}

// Feed takes the series' next rows, which are in time order.
func (s *Splitter) Feed(c *Cutting, run *table.Rows, panes Panes) error {
	for lo := 0; lo < run.Len; {
		x := s.rows
		if !c.CountsRows {
			x = run.Times[lo]
		}
		s.closeBefore(x, panes)
		if !s.started || x > s.quietUntil {
			if err := s.openAt(c, x, run, lo); err != nil {
				return run.ErrorAt(lo, err)
			}
		}
		last := s.quietUntil
		if s.closed < len(s.open) {
			last = min(last, s.open[s.closed].last)
		}
		hi := run.Len
		if c.CountsRows {
			hi = lo + 1 + int(min(last-x, int64(run.Len-lo-1)))
		} else if run.Times[hi-1] > last {
			hi = firstAfter(run.Times, lo, last)
		}
		if s.closed < len(s.open) {
			panes.Add(run, Stretch{lo, hi, s.rows, s.pane})
		} else if skipper, ok := panes.(Skipper); ok {
			skipper.Skip(run, Stretch{lo, hi, s.rows, s.pane})
		}
		s.rows, lo = s.rows+int64(hi-lo), hi
	}
	if c.CountsRows {
		s.closeBefore(s.rows, panes)
	}
	return nil
}

// firstAfter gallops, so that short windows in a long run cost little. Some time after lo is past last.
func firstAfter(times []int64, lo int, last int64) int {
	step := 1
	for lo+step < len(times) && times[lo+step] <= last {
		lo, step = lo+step, 2*step
	}
	found, _ := slices.BinarySearch(times[lo:min(lo+step, len(times))], last+1)
	return lo + found
}

func (s *Splitter) openAt(c *Cutting, x int64, run *table.Rows, i int) (err error) {
	from := int64(math.MinInt64)
	if s.started {
		from = s.quietUntil + 1
	}
	if c.bounds, s.quietUntil, err = c.grid.Open(c.bounds[:0], from, x); err != nil {
		return err
	}
	if s.started, s.pane = true, s.rows; 2*s.closed >= len(s.open) {
		s.open, s.closed = s.open[:copy(s.open, s.open[s.closed:])], 0
	}
	for rank, b := range c.bounds {
		s.open = append(s.open, openWindow{table.Window{
			Start: b.Label, End: b.Last + 1, From: s.rows,
			FirstTime: run.Times[i], Position: run.Position(i), Rank: uint32(rank), Series: s.Series,
		}, b.Last})
	}
	return nil
}

func (s *Splitter) closeBefore(x int64, panes Panes) {
	for s.closed < len(s.open) && s.open[s.closed].last < x {
		s.closeOldest(panes)
	}
}

func (s *Splitter) closeOldest(panes Panes) {
	window := &s.open[s.closed].Window
	window.To, s.pane = s.rows, s.rows
	s.closed++
	panes.Close(window)
}

// Finish closes the windows that are still open.
func (s *Splitter) Finish(panes Panes) {
	for s.closed < len(s.open) {
		s.closeOldest(panes)
	}
}

// Oldest returns the number and the position of the first row in any open window.
func (s *Splitter) Oldest() (row, position int64) {
	if s.closed == len(s.open) {
		return s.rows, table.NothingPending
	}
	return s.open[s.closed].From, s.open[s.closed].Position
}
