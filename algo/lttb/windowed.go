package lttb

import (
	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// windowedSeries is LTTB with a bucket per window.
type windowedSeries struct {
	lttbSeries
	id        int32
	endpoints bool
	closed    bool // a window has closed since the log was trimmed
	columns   []windowedColumn
}

type windowedColumn struct {
	panes []tally
	gone  int // how many at the front of panes

	// With endpoints, the first point is in no pane, and the latest stays out
	// until another shows that it is not the last. Windows that hold it are deferred.
	seen       int64
	first      int64 // its row
	leads      bool  // the first point has yet to lead a window
	latest     point
	latestPane int64
	deferred   []*outcome
}

// NewWindowed returns the reducer that keeps a point per window of a series and, if asked, the series' first and last.
func (l *LTTB) NewWindowed(series int32, endpoints bool) algo.SeriesReducer {
	return &windowedSeries{
		lttbSeries: l.newSeries(), id: series,
		endpoints: endpoints, columns: make([]windowedColumn, len(l.Columns)),
	}
}

func (s *windowedSeries) Feed(run *table.Rows) error {
	s.log.Append(run)
	err := s.splitter.Feed(run, table.Run{Series: s.id, To: int32(run.Len)}, s)
	if from, position := s.splitter.Oldest(s.id); s.closed || position == table.NothingPending {
		for i := range s.columns {
			if deferred := s.columns[i].deferred; len(deferred) > 0 {
				s.islands = append(s.islands, spill.Span{From: deferred[0].window.From, To: deferred[len(deferred)-1].window.To})
			}
		}
		s.trim(from)
		s.closed = false
	}
	if err != nil {
		return err
	}
	return s.Shelf.Err()
}

// tally returns the pane's tally, which is the last one or a new one.
func (c *windowedColumn) tally(pane int64) *tally {
	if n := len(c.panes); n == c.gone || c.panes[n-1].pane != pane {
		// The waiting bucket may be a view of the panes, so they are never moved in place.
		if n == cap(c.panes) {
			c.panes, c.gone = append(make([]tally, 0, 2*(n-c.gone)+2), c.panes[c.gone:]...), 0
		}
		c.panes = append(c.panes, tally{pane: pane})
	}
	return &c.panes[len(c.panes)-1]
}

func (s *windowedSeries) Add(run *table.Rows, rows windowing.Stretch) {
	for i, column := range s.Columns {
		first, last := column.Ends(run, rows.Lo, rows.Hi)
		if first == rows.Hi {
			continue
		}
		c, row := &s.columns[i], rows.Row+int64(first-rows.Lo)
		points := pointsOf(run, column.Index, first, last+1, row)
		if s.chains[i].see(points); !s.endpoints {
			c.tally(rows.Pane).add(points)
			continue
		}
		if c.seen > 1 {
			latest := tallyOf(c.latest)
			c.tally(c.latestPane).merge(&latest)
		}
		s.closeDeferred(i)
		if c.seen == 0 {
			c.first, c.leads = row, true
			if c.seen++; first == last {
				continue
			}
			first, row = first+1, row+1
		}
		c.tally(rows.Pane).add(pointsOf(run, column.Index, first, last, row))
		c.latest, c.latestPane, c.seen = pointOf(points, len(points.Times)-1), rows.Pane, 2
	}
}

func (s *windowedSeries) Close(window *table.Window) {
	o := s.newOutcome(window)
	for i := range s.columns {
		c := &s.columns[i]
		if c.leads {
			s.pick(o, i, c.first, leading)
			c.leads = false
		}
		if c.seen > 1 && c.latest.row >= window.From {
			o.owed++
			c.deferred = append(c.deferred, o)
		} else if len(c.deferred) == 0 {
			s.closeColumn(i, o)
		}
	}
	s.settle(o)
	s.closed = true
}

func (s *windowedSeries) closeColumn(column int, o *outcome) {
	c := &s.columns[column]
	for c.gone < len(c.panes) && c.panes[c.gone].pane < o.window.From {
		c.gone++
	}
	end := len(c.panes)
	for end > c.gone && c.panes[end-1].pane >= o.window.To {
		end--
	}
	s.next = bucketOf(c.panes[c.gone:end])
	s.closeBucket(column, o)
}

func (s *windowedSeries) closeDeferred(column int) {
	c := &s.columns[column]
	for _, o := range c.deferred {
		s.closeColumn(column, o)
		s.settle(o)
	}
	c.deferred = c.deferred[:0]
}

func (s *windowedSeries) Finish() error {
	s.splitter.Finish(s.id, s)
	for i := range s.columns {
		if c := &s.columns[i]; len(c.deferred) > 0 {
			s.pick(c.deferred[len(c.deferred)-1], i, c.latest.row, trailing)
		}
		s.closeDeferred(i)
		s.finishChain(i)
	}
	rows, _ := s.splitter.Oldest(s.id)
	s.trim(rows)
	return s.Shelf.Err()
}

func (s *windowedSeries) Pending() int64 {
	_, pending := s.splitter.Oldest(s.id)
	for i := range s.columns {
		if o := s.chains[i].owes; o != nil {
			pending = min(pending, o.window.Position)
		}
		if deferred := s.columns[i].deferred; len(deferred) > 0 {
			pending = min(pending, deferred[0].window.Position)
		}
	}
	return pending
}
