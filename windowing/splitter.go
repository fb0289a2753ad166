// Package windowing lays grids of windows over time, and cuts series into those windows.
//
//  1. A Spec holds the window flags as the user gave them.
//  2. Once the time axis is known, the Spec gives a Grid, which finds the windows that hold a time.
//  3. A Splitter follows each series of a lane along the grid. It hands the reducer the series' rows in panes, and tells
//     the reducer when a window has closed. A pane is the rows between two adjacent window bounds.
//  4. Where windows overlap, the reducer may use a Slider to merge the summaries of a window's panes.
package windowing

import (
	"math"
	"slices"
	"unsafe"

	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// PaneRows is the rows of a run that belong to one pane. They are a batch's rows from Lo up to Hi.
type PaneRows struct {
	Series int32
	Lo, Hi int
	Row    int64 // the number of the row at Lo within its series, counted from 0
	// PaneStart is the number of the pane's first row. A pane may come in several PaneRows, all with the same PaneStart.
	// It need not be set unless windows overlap.
	PaneStart int64
}

// Panes is a reducer as a Splitter sees it. A window holds the panes from its From up to its To.
type Panes interface {
	Add(rows *table.Rows, paneRows PaneRows)
	// Close is called once a window has all its rows. The window is valid only during the call.
	Close(window *table.Window)
}

// Skipper may be implemented by Panes that also want the rows that lie in no window.
type Skipper interface {
	Skip(rows *table.Rows, paneRows PaneRows)
}

// Splitter cuts the series of one lane into windows. It belongs to the lane's goroutine.
//
// A row's x is where the row lies on the grid's axis: its time or, if the grid counts rows, its number in its series.
type Splitter struct {
	Traits
	grid   Grid
	budget *spill.Account

	// Most runs need only their series' cursor. The cursors are stored apart, so that many fit the processor's cache.
	cursors  table.BySeries[cursor]
	progress table.BySeries[progress]
	later    table.BySeries[laterWindows] // only where windows overlap

	answer  gridAnswer
	closing table.Window // reused for each call of Panes.Close

	// These are reused for the results of ExtendAll.
	extended []PaneRows
	declined []table.Run
}

// gridAnswer is what Grid.Open last returned. It is cached, since series tend to reach a window at about the same time.
type gridAnswer struct {
	validFor   table.Range // the values of x for which any series would get this answer
	windows    []Bounds
	quietUntil int64
}

// cursor is how far a series has come.
type cursor struct {
	rowCount int64 // how many rows the series has had
	// A row whose x is below paneEnd lies in the current pane, and closes no window.
	// paneEnd is noPane if the next row has to go through Feed, for example while the series is between windows.
	paneEnd int64
}

// noPane is a cursor.paneEnd that no row lies below.
const noPane = math.MinInt64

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
	position    int64  // the position of that row in the input
	rank        uint32 // the window's index among the windows that its first row opened
	isOpen      bool   // if false, the series is in no window, and the other fields mean nothing
}

// laterWindows are a series' open windows after the oldest.
type laterWindows struct {
	windows    []openWindow
	movedCount int // how many at the front have moved on to progress.oldest
}

// NewSplitter returns a splitter. If the grid's windows overlap, the memory of the open windows is charged to the budget.
func NewSplitter(grid Grid, budget *spill.Account) *Splitter {
	return &Splitter{Traits: grid.Traits(), grid: grid, budget: budget, answer: gridAnswer{validFor: table.NoTimes}}
}

// PrefetchForExtend brings the state that Extend will need for these runs into the processor's cache.
func (s *Splitter) PrefetchForExtend(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
	}
}

// PrefetchForFeed brings the state that Feed will need for these runs into the processor's cache.
func (s *Splitter) PrefetchForFeed(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(s.cursors.At(run.Series))
		simd.Prefetch(s.progress.At(run.Series))
	}
}

// xOf returns the x of the i-th row, which has the given number in its series.
func (s *Splitter) xOf(rows *table.Rows, i int, number int64) int64 {
	if s.CountsRows {
		return number
	}
	return rows.Times[i]
}

// Extend accepts a run if all its rows lie in the series' current pane, and reports whether it did.
// If so, the caller adds the rows to that pane itself. If not, the caller calls Feed.
// This short cut pays where most runs are a single row.
func (s *Splitter) Extend(rows *table.Rows, run table.Run) bool {
	c := s.cursors.At(run.Series)
	count := c.rowCount + int64(run.Len())
	lastX := s.xOf(rows, int(run.To-1), count-1)
	if lastX >= c.paneEnd || c.rowCount == 0 {
		return false
	}
	c.rowCount = count
	return true
}

// ExtendAll is Extend for many runs. To keep each series' rows in order, the caller must first add the extended runs
// to their panes, and then call Feed for the declined runs. Both lists are valid until the next call.
func (s *Splitter) ExtendAll(rows *table.Rows, runs []table.Run) (extended []PaneRows, declined []table.Run) {
	s.extended = table.Resize(s.extended, len(runs))
	s.declined = s.declined[:0]
	extended = s.extended
	count := 0
	for i := range runs {
		run := &runs[i]
		c := s.cursors.At(run.Series)
		rowsAfter := c.rowCount + int64(run.Len())
		if c.rowCount == 0 || run.Len() == 0 || s.xOf(rows, int(run.To-1), rowsAfter-1) >= c.paneEnd {
			c.paneEnd = noPane // This declines the series' later runs too, so that they cannot overtake this one.
			s.declined = append(s.declined, *run)
			continue
		}
		paneRows := &extended[count]
		paneRows.Series = run.Series
		paneRows.Lo = int(run.From)
		paneRows.Hi = int(run.To)
		paneRows.Row = c.rowCount
		if s.Overlaps {
			paneRows.PaneStart = s.progress.At(run.Series).paneStart
		}
		count++
		c.rowCount = rowsAfter
	}
	return extended[:count], s.declined
}

// Feed takes a series' next rows, which must be in time order. It adds them to their panes, and closes the finished windows.
func (s *Splitter) Feed(rows *table.Rows, run table.Run, panes Panes) error {
	c := s.cursors.At(run.Series)
	p := s.progress.At(run.Series)
	end := int(run.To)
	for lo := int(run.From); lo < end; {
		x := s.xOf(rows, lo, c.rowCount)
		for p.oldest.isOpen && p.oldest.last < x {
			s.closeOldest(c, p, run.Series, panes)
		}
		if c.rowCount == 0 || x > p.quietUntil {
			if err := s.openWindows(c, p, run.Series, x, rows, lo); err != nil {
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
		paneRows := PaneRows{Series: run.Series, Lo: lo, Hi: hi, Row: c.rowCount, PaneStart: p.paneStart}
		c.paneEnd = noPane
		if p.oldest.isOpen {
			c.paneEnd = lastX
			panes.Add(rows, paneRows)
		} else if skipper, ok := panes.(Skipper); ok {
			skipper.Skip(rows, paneRows)
		}
		c.rowCount += int64(hi - lo)
		lo = hi
	}
	// A window of rows is known to be full without waiting for the next row.
	for s.CountsRows && p.oldest.isOpen && p.oldest.last < c.rowCount {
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

// openWindows opens the series' windows that have the i-th row as their first row. That row lies at x.
func (s *Splitter) openWindows(c *cursor, p *progress, series int32, x int64, rows *table.Rows, i int) error {
	if err := s.askGrid(c, p, x); err != nil {
		return rows.ErrorAt(i, err)
	}
	p.quietUntil = s.answer.quietUntil
	p.paneStart = c.rowCount
	for rank, bounds := range s.answer.windows {
		window := &p.oldest
		if window.isOpen {
			var err error
			window, err = s.appendLaterWindow(s.later.At(series))
			if err != nil {
				return err
			}
		}
		// Setting the fields in place is much faster than copying a struct that has only just been written.
		window.label = bounds.Label
		window.last = bounds.Last
		window.from = c.rowCount
		window.firstTime = rows.Times[i]
		window.position = rows.Position(i)
		window.rank = uint32(rank)
		window.isOpen = true
	}
	return nil
}

// askGrid sets s.answer to the windows that hold x and that the series has not opened yet.
func (s *Splitter) askGrid(c *cursor, p *progress, x int64) error {
	if s.answer.validFor.Holds(x) {
		return nil
	}
	from := int64(math.MinInt64)
	if c.rowCount > 0 {
		from = p.quietUntil + 1
	}
	answer := &s.answer
	answer.validFor = table.NoTimes
	var err error
	answer.windows, answer.quietUntil, err = s.grid.Open(answer.windows[:0], from, x)
	if err != nil {
		return err
	}
	// If the window ends just where the next starts, then every series that enters it gets the same answer.
	if !s.Overlaps && len(answer.windows) == 1 && answer.windows[0].Last == answer.quietUntil {
		answer.validFor = table.Range{From: answer.windows[0].First, Last: answer.quietUntil}
	}
	return nil
}

// appendLaterWindow appends a window for the caller to fill.
// If the slice is full but a quarter of its windows have moved on, it reuses their room rather than grow.
func (s *Splitter) appendLaterWindow(later *laterWindows) (*openWindow, error) {
	if len(later.windows) == cap(later.windows) && 4*later.movedCount >= len(later.windows) {
		later.windows = later.windows[:copy(later.windows, later.windows[later.movedCount:])]
		later.movedCount = 0
	}
	oldCapacity := cap(later.windows)
	later.windows = append(later.windows, openWindow{})
	addedBytes := int64(cap(later.windows)-oldCapacity) * int64(unsafe.Sizeof(openWindow{}))
	return &later.windows[len(later.windows)-1], s.budget.Require(addedBytes, "holding the open windows of --slide")
}

// closeOldest hands a series' oldest open window to panes.Close. The next open window, if any, becomes the oldest.
func (s *Splitter) closeOldest(c *cursor, p *progress, series int32, panes Panes) {
	w := &p.oldest
	s.closing.Start = w.label
	s.closing.End = w.last + 1 - s.Lag
	s.closing.From = w.from
	s.closing.To = c.rowCount
	s.closing.FirstTime = w.firstTime
	s.closing.Position = w.position
	s.closing.Rank = w.rank
	s.closing.Series = series
	p.paneStart = c.rowCount
	p.oldest.isOpen = false
	c.paneEnd = noPane
	if s.Overlaps {
		if later := s.later.At(series); later.movedCount < len(later.windows) {
			p.oldest = later.windows[later.movedCount]
			later.movedCount++
		}
	}
	panes.Close(&s.closing)
}

// Len returns one more than the highest series number that the splitter knows.
func (s *Splitter) Len() int32 { return s.progress.Len() }

// Finish closes the windows of a series that are still open.
func (s *Splitter) Finish(series int32, panes Panes) {
	p := s.progress.At(series)
	for p.oldest.isOpen {
		s.closeOldest(s.cursors.At(series), p, series, panes)
	}
}

// Oldest returns the number and the position of the first row of a series' oldest open window.
// If no window is open, it returns the number of the series' next row, and table.NothingPending.
func (s *Splitter) Oldest(series int32) (row, position int64) {
	p := s.progress.At(series)
	if !p.oldest.isOpen {
		return s.cursors.At(series).rowCount, table.NothingPending
	}
	return p.oldest.from, p.oldest.position
}
