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

// PaneRows is rows of one run that lie in the same windows.
type PaneRows struct {
	Series int32
	Lo, Hi int
	Row    int64 // the number of the row at Lo within its series, counted from 0
	// PaneStart is the number of its pane's first row. A pane may come in several PaneRows, which all have the same.
	// It need not be set unless windows overlap.
	PaneStart int64
}

// Panes is a reducer as a Splitter sees it. A window holds the panes from its From up to its To.
type Panes interface {
	Add(rows *table.Rows, paneRows PaneRows)
	// Close is given a window that lasts for the call.
	Close(window *table.Window)
}

// Skipper is Panes that also wants the rows between windows.
type Skipper interface {
	Skip(rows *table.Rows, paneRows PaneRows)
}

// Splitter cuts the series of one lane into windows. A row's x is where it lies on the grid's axis:
// its time or, if the grid counts rows, its number in its series.
type Splitter struct {
	Traits
	grid   Grid
	budget *spill.Account

	// Most runs need only a cursor. Kept apart from the rest, those of many series fit the processor's cache.
	cursors table.BySeries[cursor]
	series  table.BySeries[progress]
	later   table.BySeries[laterWindows] // only where windows overlap

	answer  gridAnswer
	closing table.Window // reused for each call of Panes.Close

	// These are reused for the results of ExtendAll.
	extended []PaneRows
	declined []table.Run
}

// gridAnswer is what Grid.Open last returned. It is kept since series tend to reach a window at about the same time.
type gridAnswer struct {
	validFor   table.Range // each x that has the same answer, whatever its series
	windows    []Bounds
	quietUntil int64
}

// cursor is how far a series has come.
type cursor struct {
	rows int64 // how many it has had
	// A row whose x is below this lies in the current pane, and closes no window. Between windows it is math.MinInt64.
	paneEnd int64
}

// progress tells which windows a series is in.
type progress struct {
	paneStart  int64 // the number of the current pane's first row
	quietUntil int64 // no further window opens up to and including this x
	oldest     openWindow
}

// openWindow is a window that has had a row of a series, and may get more.
type openWindow struct {
	label, last int64  // its start time or index, and the last x within it
	from        int64  // the number of its first row
	firstTime   int64  // the time of that row
	position    int64  // its position in the input
	rank        uint32 // the order among the windows that this row opened
	isOpen      bool   // false in place of a window, while a series is in none
}

// laterWindows are a series' open windows after the oldest.
type laterWindows struct {
	windows []openWindow
	gone    int // how many at the front have moved on to progress.oldest
}

// NewSplitter charges the open windows to a budget, where they overlap.
func NewSplitter(grid Grid, budget *spill.Account) *Splitter {
	return &Splitter{Traits: grid.Traits(), grid: grid, budget: budget, answer: gridAnswer{validFor: table.NoTimes}}
}

// Prefetch brings all that Extend needs of some runs' series into the cache.
func (s *Splitter) Prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
	}
}

// PrefetchWindows brings all that Feed needs of some runs' series into the cache.
func (s *Splitter) PrefetchWindows(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
		simd.Prefetch(s.series.At(run.Series))
	}
}

// xOf returns the x of the i-th row, which has the given number in its series.
func (s *Splitter) xOf(rows *table.Rows, i int, number int64) int64 {
	if s.CountsRows {
		return number
	}
	return rows.Times[i]
}

// Extend takes a run if all its rows lie in the series' current pane, and reports whether it did. The caller then
// adds them to that pane itself, and otherwise calls Feed. This short cut pays where most runs are a single row.
func (s *Splitter) Extend(rows *table.Rows, run table.Run) bool {
	c := s.cursors.At(run.Series)
	count := c.rows + int64(run.Len())
	lastX := s.xOf(rows, int(run.To-1), count-1)
	if lastX >= c.paneEnd || c.rows == 0 {
		return false
	}
	c.rows = count
	return true
}

// ExtendAll is Extend for many runs. The caller adds the extended ones to their panes, and then calls Feed for
// the declined ones. That keeps each series' rows in order. Both lists last until the next call.
func (s *Splitter) ExtendAll(rows *table.Rows, runs []table.Run) (extended []PaneRows, declined []table.Run) {
	s.extended = table.Resize(s.extended, len(runs))
	s.declined = s.declined[:0]
	extended = s.extended
	count := 0
	for i := range runs {
		run := &runs[i]
		c := s.cursors.At(run.Series)
		rowsAfter := c.rows + int64(run.Len())
		if c.rows == 0 || run.Len() == 0 || s.xOf(rows, int(run.To-1), rowsAfter-1) >= c.paneEnd {
			c.paneEnd = math.MinInt64 // The series' later runs have to wait for this one.
			s.declined = append(s.declined, *run)
			continue
		}
		own := &extended[count]
		own.Series = run.Series
		own.Lo = int(run.From)
		own.Hi = int(run.To)
		own.Row = c.rows
		if s.Overlaps {
			own.PaneStart = s.series.At(run.Series).paneStart
		}
		count++
		c.rows = rowsAfter
	}
	return extended[:count], s.declined
}

// Feed takes a series' next rows, which are in time order.
func (s *Splitter) Feed(rows *table.Rows, run table.Run, panes Panes) error {
	c := s.cursors.At(run.Series)
	p := s.series.At(run.Series)
	end := int(run.To)
	for lo := int(run.From); lo < end; {
		x := s.xOf(rows, lo, c.rows)
		for p.oldest.isOpen && p.oldest.last < x {
			s.closeOldest(c, p, run.Series, panes)
		}
		if c.rows == 0 || x > p.quietUntil {
			if err := s.open(c, p, run.Series, x, rows, lo); err != nil {
				return err
			}
		}
		// The pane reaches to where the next window opens or the oldest one closes.
		lastX := p.quietUntil
		if p.oldest.isOpen {
			lastX = min(lastX, p.oldest.last)
		}
		hi := end
		if s.CountsRows {
			hi = lo + 1 + int(min(lastX-x, int64(end-lo-1)))
		} else if rows.Times[end-1] > lastX {
			hi = firstAfter(rows.Times[:end], lo, lastX)
		}
		paneRows := PaneRows{Series: run.Series, Lo: lo, Hi: hi, Row: c.rows, PaneStart: p.paneStart}
		c.paneEnd = math.MinInt64
		if p.oldest.isOpen {
			c.paneEnd = lastX
			panes.Add(rows, paneRows)
		} else if skipper, ok := panes.(Skipper); ok {
			skipper.Skip(rows, paneRows)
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

// firstAfter returns the index of the first time that is greater than last. There must be one after lo.
// It searches in doubling steps, so that short windows in a long run cost little.
func firstAfter(times []int64, lo int, last int64) int {
	step := 1
	for lo+step < len(times) && times[lo+step] <= last {
		lo += step
		step *= 2
	}
	found, _ := slices.BinarySearch(times[lo:min(lo+step, len(times))], last+1)
	return lo + found
}

// open adds the windows that the i-th row, which lies at x, is the first to lie in.
func (s *Splitter) open(c *cursor, p *progress, series int32, x int64, rows *table.Rows, i int) error {
	if err := s.ask(c, p, x); err != nil {
		return rows.ErrorAt(i, err)
	}
	p.quietUntil = s.answer.quietUntil
	p.paneStart = c.rows
	for rank, bounds := range s.answer.windows {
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

// ask sets the answer to the windows at x that the series has not opened yet.
func (s *Splitter) ask(c *cursor, p *progress, x int64) error {
	if s.answer.validFor.Holds(x) {
		return nil
	}
	from := int64(math.MinInt64)
	if c.rows > 0 {
		from = p.quietUntil + 1
	}
	answer := &s.answer
	answer.validFor = table.NoTimes
	var err error
	answer.windows, answer.quietUntil, err = s.grid.Open(answer.windows[:0], from, x)
	if err != nil {
		return err
	}
	// A single window that reaches up to the next one is the answer for any series within it.
	if !s.Overlaps && len(answer.windows) == 1 && answer.windows[0].Last == answer.quietUntil {
		answer.validFor = table.Range{From: answer.windows[0].First, Last: answer.quietUntil}
	}
	return nil
}

// queue adds a window for the caller to fill. Rather than grow the slice, it reuses its front if a quarter of it is gone.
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
	s.closing.End = w.last + 1 - s.Lag
	s.closing.From = w.from
	s.closing.To = c.rows
	s.closing.FirstTime = w.firstTime
	s.closing.Position = w.position
	s.closing.Rank = w.rank
	s.closing.Series = series
	p.paneStart = c.rows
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
