// Package windowing lays grids of windows over time, and cuts series into them.
//
// A Spec is the window flags as the user gave them. Laid over a time axis it gives a Grid, which finds
// the windows that hold a time. A Splitter follows each series of a lane along a grid. It hands a reducer
// the series' rows in panes, the stretches between two window bounds, and tells it when a window has closed.
// Where windows overlap, a Slider merges the summaries of a window's panes.
package windowing

import (
	"math"
	"slices"
	"unsafe"

	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// Stretch is rows of one run that lie in the same windows.
type Stretch struct {
	Series int32
	Lo, Hi int
	Row    int64 // the number of the first in its series
	// Pane is the number of the first row that lies in just these windows. A pane may come in several stretches.
	Pane int64
}

// Panes is a reducer as a Splitter sees it. A window holds the panes from its From up to its To.
type Panes interface {
	Add(rows *table.Rows, stretch Stretch)
	// Close is given a window that lasts for the call.
	Close(window *table.Window)
}

// Skipper is Panes that also wants the rows between windows.
type Skipper interface {
	Skip(rows *table.Rows, stretch Stretch)
}

// Splitter cuts the series of one lane into windows.
type Splitter struct {
	Traits
	grid   Grid
	budget *spill.Account

	// Most runs need only a cursor. Kept apart from the rest, those of many series fit the processor's cache.
	cursors table.BySeries[cursor]
	series  table.BySeries[progress]
	later   table.BySeries[laterWindows] // only where windows overlap

	// Series tend to reach a window at about the same time, so the grid's last answer is kept.
	asked      table.Range // the places that it holds for
	bounds     []Bounds
	quietUntil int64
	closing    table.Window
}

// cursor is how far a series has come.
type cursor struct {
	rows int64
	// Rows before this place on the grid's axis lie in the current pane, and close no window.
	// Between windows it is the least int64.
	paneEnd int64
}

// progress tells which windows a series is in.
type progress struct {
	pane       int64
	quietUntil int64 // up to here, no window opens
	oldest     openWindow
}

type openWindow struct {
	label, last int64
	from        int64 // the number of its first row
	firstTime   int64
	position    int64
	rank        uint32
	isOpen      bool // false in place of a window, while a series is in none
}

// laterWindows are a series' open windows after the oldest.
type laterWindows struct {
	windows []openWindow
	gone    int // how many at the front
}

// NewSplitter charges the open windows to a budget, where they overlap.
func NewSplitter(grid Grid, budget *spill.Account) *Splitter {
	return &Splitter{Traits: grid.Traits(), grid: grid, budget: budget, asked: table.NoTimes}
}

// Warm prefetches all that Extend needs of some runs' series.
func (s *Splitter) Warm(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
	}
}

// WarmWindows prefetches all that Feed needs of some runs' series.
func (s *Splitter) WarmWindows(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
		simd.Prefetch(s.series.At(run.Series))
	}
}

// Extend takes a run if all its rows lie in the series' current pane, and reports whether it did. The caller then
// adds them to that pane itself, and otherwise calls Feed. This short cut pays where most runs are a single row.
func (s *Splitter) Extend(rows *table.Rows, run table.Run) bool {
	c := s.cursors.At(run.Series)
	count := c.rows + int64(run.Len())
	last := count - 1
	if !s.CountsRows {
		last = rows.Times[run.To-1]
	}
	if last >= c.paneEnd || c.rows == 0 {
		return false
	}
	c.rows = count
	return true
}

// Feed takes a series' next rows, which are in time order.
func (s *Splitter) Feed(rows *table.Rows, run table.Run, panes Panes) error {
	c := s.cursors.At(run.Series)
	p := s.series.At(run.Series)
	end := int(run.To)
	for lo := int(run.From); lo < end; {
		x := c.rows
		if !s.CountsRows {
			x = rows.Times[lo]
		}
		for p.oldest.isOpen && p.oldest.last < x {
			s.closeOldest(c, p, run.Series, panes)
		}
		if c.rows == 0 || x > p.quietUntil {
			if err := s.open(c, p, run.Series, x, rows, lo); err != nil {
				return err
			}
		}
		last := p.quietUntil
		if p.oldest.isOpen {
			last = min(last, p.oldest.last)
		}
		hi := end
		if s.CountsRows {
			hi = lo + 1 + int(min(last-x, int64(end-lo-1)))
		} else if rows.Times[end-1] > last {
			hi = firstAfter(rows.Times[:end], lo, last)
		}
		stretch := Stretch{Series: run.Series, Lo: lo, Hi: hi, Row: c.rows, Pane: p.pane}
		c.paneEnd = math.MinInt64
		if p.oldest.isOpen {
			c.paneEnd = last
			panes.Add(rows, stretch)
		} else if skipper, ok := panes.(Skipper); ok {
			skipper.Skip(rows, stretch)
		}
		c.rows += int64(hi - lo)
		lo = hi
	}
	// A window of rows is known to be full without waiting for the next row.
	for s.CountsRows && p.oldest.isOpen && p.oldest.last < c.rows {
		s.closeOldest(c, p, run.Series, panes)
	}
	return nil
}

// firstAfter gallops, so that short windows in a long run cost little. Some time after lo is past last.
func firstAfter(times []int64, lo int, last int64) int {
	step := 1
	for lo+step < len(times) && times[lo+step] <= last {
		lo += step
		step *= 2
	}
	found, _ := slices.BinarySearch(times[lo:min(lo+step, len(times))], last+1)
	return lo + found
}

// open adds the windows that the i-th row, at place x, is the first to lie in.
func (s *Splitter) open(c *cursor, p *progress, series int32, x int64, rows *table.Rows, i int) error {
	if err := s.ask(c, p, x); err != nil {
		return rows.ErrorAt(i, err)
	}
	p.quietUntil = s.quietUntil
	p.pane = c.rows
	for rank, bounds := range s.bounds {
		window := &p.oldest
		if window.isOpen {
			var err error
			window, err = s.queue(s.later.At(series))
			if err != nil {
				return err
			}
		}
		// Setting the fields in place is much faster than copying a struct that has only just been written.
		window.label = bounds.Label
		window.last = bounds.Last
		window.from = c.rows
		window.firstTime = rows.Times[i]
		window.position = rows.Position(i)
		window.rank = uint32(rank)
		window.isOpen = true
	}
	return nil
}

// ask has the grid find the windows at x that the series has not opened yet.
func (s *Splitter) ask(c *cursor, p *progress, x int64) error {
	if s.asked.Holds(x) {
		return nil
	}
	from := int64(math.MinInt64)
	if c.rows > 0 {
		from = p.quietUntil + 1
	}
	var err error
	s.bounds, s.quietUntil, err = s.grid.Open(s.bounds[:0], from, x)
	s.asked = table.NoTimes
	// A single window that reaches up to the next one is the answer for any series within it.
	if err == nil && !s.Overlaps && len(s.bounds) == 1 && s.bounds[0].Last == s.quietUntil {
		s.asked = table.Range{From: s.bounds[0].First, Last: s.quietUntil}
	}
	return err
}

// queue adds a window for the caller to fill.
func (s *Splitter) queue(later *laterWindows) (*openWindow, error) {
	if len(later.windows) == cap(later.windows) && 4*later.gone >= len(later.windows) {
		later.windows = later.windows[:copy(later.windows, later.windows[later.gone:])]
		later.gone = 0
	}
	room := cap(later.windows)
	later.windows = append(later.windows, openWindow{})
	grown := int64(cap(later.windows)-room) * int64(unsafe.Sizeof(openWindow{}))
	return &later.windows[len(later.windows)-1], s.budget.Require(grown, "holding the open windows of --slide")
}

func (s *Splitter) closeOldest(c *cursor, p *progress, series int32, panes Panes) {
	w := &p.oldest
	s.closing.Start = w.label
	s.closing.End = w.last + 1
	s.closing.From = w.from
	s.closing.To = c.rows
	s.closing.FirstTime = w.firstTime
	s.closing.Position = w.position
	s.closing.Rank = w.rank
	s.closing.Series = series
	p.pane = c.rows
	p.oldest.isOpen = false
	c.paneEnd = math.MinInt64
	if s.Overlaps {
		if later := s.later.At(series); later.gone < len(later.windows) {
			p.oldest = later.windows[later.gone]
			later.gone++
		}
	}
	panes.Close(&s.closing)
}

// Len is one more than the highest series that the splitter knows.
func (s *Splitter) Len() int32 { return s.series.Len() }

// Finish closes the windows of a series that are still open.
func (s *Splitter) Finish(series int32, panes Panes) {
	p := s.series.At(series)
	for p.oldest.isOpen {
		s.closeOldest(s.cursors.At(series), p, series, panes)
	}
}

// Oldest returns the number and the position of a series' first row in any open window.
func (s *Splitter) Oldest(series int32) (row, position int64) {
	p := s.series.At(series)
	if !p.oldest.isOpen {
		return s.cursors.At(series).rows, table.NothingPending
	}
	return p.oldest.from, p.oldest.position
}
