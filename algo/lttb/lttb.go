package lttb

import (
	"cmp"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// LTTB is Largest-Triangle-Three-Buckets (Steinarsson, 2013), with areas compared exactly.
type LTTB struct {
	algo.Selector
	splitter *windowing.Splitter
	picks    []table.Pick
	Shelf    *spill.Store
	// ByWindow makes each window's picks come in one call. Without it they come as soon as they are final.
	ByWindow bool

	next    bucket
	bounds  []float64
	islands []spill.Span
	spare   []*outcome
}

// Settings choose the buckets: Target points of each column, or else one point for each window of Grid.
type Settings struct {
	Columns   []algo.Column
	Target    int64
	Grid      windowing.Grid
	Endpoints bool // with Grid: also keep each column's first and last point
	ByWindow  bool // each window's picks must come in one call
}

// NewReducer returns the reducer of a lane.
func (s Settings) NewReducer(lane *algo.Lane) algo.Reducer {
	l := &LTTB{Selector: algo.Selector{Columns: s.Columns, Pool: lane.Pool, Out: lane.Selection}, Shelf: lane.Store, ByWindow: s.ByWindow}
	if s.Grid == nil {
		return algo.EachSeries(func(id int32) algo.SeriesReducer {
			_, points := lane.Series.Counts(id)
			return l.NewCounted(id, s.Target, points)
		})
	}
	l.splitter = windowing.NewSplitter(s.Grid, lane.Budget)
	return algo.EachSeries(func(id int32) algo.SeriesReducer { return l.NewWindowed(id, s.Endpoints) })
}

// outcome gathers the picks of a window, which its columns make at different times.
type outcome struct {
	window table.Window
	picks  []orderedPick
	owed   int // by how many columns, and the series itself
}

type orderedPick struct {
	table.Pick
	stage stage
}

// stage orders a column's picks within a window.
type stage uint8

const (
	leading stage = iota
	middle
	trailing
)

// chain is one column's way through the buckets. A bucket waits until the next one with a finite point has closed.
type chain struct {
	anchor, final point // the latest finite pick, or else the first finite point; the latest finite point
	anchored      bool
	waiting       bucket
	owes          *outcome // the waiting bucket's; nil if there is none
}

// lttbSeries is what both kinds of bucket share.
type lttbSeries struct {
	*LTTB
	log    spill.RowLog
	chains []chain
}

func (l *LTTB) newSeries() lttbSeries {
	return lttbSeries{LTTB: l, log: l.Shelf.NewLog(), chains: make([]chain, len(l.Columns))}
}

// see notes the first and last finite point.
func (c *chain) see(p spill.Points) {
	near := p.Values.Floats
	last := len(near) - 1
	for last >= 0 && !number.IsFinite(near[last]) {
		last--
	}
	if last < 0 {
		return
	}
	if c.final = pointOf(p, last); !c.anchored {
		c.anchor, c.anchored = pointOf(p, slices.IndexFunc(near, number.IsFinite)), true
	}
}

func (s *lttbSeries) newOutcome(window *table.Window) *outcome {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, new(outcome))
	}
	o := s.spare[len(s.spare)-1]
	s.spare, o.window, o.owed = s.spare[:len(s.spare)-1], *window, 1
	return o
}

func (s *lttbSeries) pick(o *outcome, column int, row int64, at stage) {
	o.picks = append(o.picks, orderedPick{table.Pick{Column: column, Row: s.log.Hold(row, s.Pool)}, at})
	if !s.ByWindow {
		s.send(o)
	}
}

func (s *lttbSeries) send(o *outcome) {
	slices.SortFunc(o.picks, func(a, b orderedPick) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.stage, b.stage), cmp.Compare(a.Row.Position, b.Row.Position))
	})
	s.picks = s.picks[:0]
	for _, p := range o.picks {
		s.picks = append(s.picks, p.Pick)
	}
	if s.Shelf.Err() == nil {
		s.Out.Select(&o.window, s.picks)
	}
	for _, p := range o.picks {
		s.Pool.Release(p.Row)
	}
	o.picks = o.picks[:0]
}

// settle ends one debt to an outcome.
func (s *lttbSeries) settle(o *outcome) {
	if o.owed--; o.owed > 0 {
		return
	}
	if s.ByWindow {
		s.send(o)
	}
	s.spare = append(s.spare, o)
}

// closeBucket takes a column's next bucket, which is in s.next.
func (s *lttbSeries) closeBucket(column int, o *outcome) {
	switch c := &s.chains[column]; {
	case s.next.total().isEmpty():
	case s.next.total().count == 0:
		s.pick(o, column, s.next.total().rows.From, middle)
	default:
		o.owed++
		s.decide(column, &s.next)
		c.waiting, c.owes = s.next, o
	}
}

func (s *lttbSeries) decide(column int, ahead *bucket) {
	c := &s.chains[column]
	if c.owes == nil {
		return
	}
	t := triangle{log: &s.log, column: s.Columns[column].Index, a: c.anchor, bucket: &c.waiting, ahead: ahead, bounds: &s.bounds, winner: c.waiting.total().first}
	c.anchor = t.choose()
	s.pick(c.owes, column, c.anchor.row, middle)
	s.settle(c.owes)
	c.owes = nil
}

// finishChain aims the last bucket at the last finite point.
func (s *lttbSeries) finishChain(column int) {
	s.next = bucket{whole: [1]tally{tallyOf(s.chains[column].final)}}
	s.decide(column, &s.next)
}

// trim forgets the rows before from that no bucket needs. s.islands may hold more rows to keep.
func (s *lttbSeries) trim(from int64) {
	for i := range s.chains {
		if c := &s.chains[i]; c.owes != nil {
			s.islands = append(s.islands, c.waiting.total().rows)
		}
	}
	s.log.Trim(from, s.islands)
	s.islands = s.islands[:0]
}
