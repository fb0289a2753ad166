package sampling

import (
	"math"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Rows samples the rows of each series, or of each of its windows.
type Rows struct {
	Method
	Per     windowing.Grid // nil for none
	Axis    timestamp.Axis
	Only    bool // there is one group, so First can end the reading
	Counted bool // the size of each series is known, so Random need hold no row
	Pool    *table.RowPool
	Budget  *spill.Account
	Out     table.Output

	key []byte
}

type group struct {
	seed    uint64
	rows    int64
	highest uint64 // the greatest chance that stays, or may yet
	held    lowest[*table.Row]
}

type sampledSeries struct {
	*Rows
	key     []byte
	current *group
	window  windowing.Bounds
	groups  map[int64]*group // by window, where rows are held
	counts  windowCounts     // else all that has to be kept of a window
	count   *int64
}

// NewReducer returns the reducer of a lane.
func (r Rows) NewReducer(lane *algo.Lane) algo.Reducer {
	r.Pool = lane.Pool
	r.Budget = lane.Budget
	r.Out = lane.Output
	return algo.EachSeries(func(id int32) algo.SeriesReducer {
		var count int64
		if r.Counted {
			count, _ = lane.Series.Counts(id)
		}
		return r.New(lane.Series.Key(id), count)
	})
}

// New returns the reducer of one series.
func (r *Rows) New(key []byte, rows int64) algo.SeriesReducer {
	s := &sampledSeries{Rows: r, key: key}
	if r.Per != nil {
		s.key, s.groups, s.window = append([]byte{}, key...), map[int64]*group{}, windowing.Bounds{First: 1}
		return s
	}
	if s.current = new(s.newGroup("")); r.Counted {
		s.current.highest = r.cutoff(s.current.seed, rows)
	}
	return s
}

func (s *sampledSeries) newGroup(window string) group {
	g := group{seed: s.groupSeed(s.key, window), highest: math.MaxUint64, held: lowest[*table.Row]{limit: s.Random}}
	if s.Fraction > 0 {
		g.highest = s.highestChance()
	}
	return g
}

// windowName is the same whatever precision the other rows have given the axis.
func windowName(axis timestamp.Axis, start int64) string {
	return string(number.AppendFixed(nil, start, axis.Scale))
}

func (s *sampledSeries) Feed(run *table.Rows) error {
	if s.Per == nil {
		return s.take(run, 0, run.Len)
	}
	for lo, hi := 0, 0; lo < run.Len; lo = hi {
		if t := run.Times[lo]; t < s.window.First || t > s.window.Last {
			windows, _, err := s.Per.Open(nil, math.MinInt64, t)
			if err != nil {
				return run.ErrorAt(lo, err)
			}
			if err := s.enter(windows[0]); err != nil {
				return err
			}
		}
		for hi < run.Len && run.Times[hi] >= s.window.First && run.Times[hi] <= s.window.Last {
			hi++
		}
		if err := s.take(run, lo, hi); err != nil {
			return err
		}
	}
	return nil
}

func (s *sampledSeries) enter(window windowing.Bounds) error {
	const what, groupCost = "a count for each group of --per", 160
	if s.window = window; s.holdsRows() {
		if s.current = s.groups[window.First]; s.current != nil {
			return nil
		}
		s.current = new(s.newGroup(windowName(s.Axis, window.First)))
		s.groups[window.First] = s.current
		return s.Budget.Require(groupCost, what)
	}
	if s.current == nil {
		s.current = new(group)
	} else {
		*s.count = s.current.rows
	}
	var cost int64
	*s.current = s.newGroup(windowName(s.Axis, window.First))
	s.count, cost = s.counts.of(window.First)
	s.current.rows = *s.count
	return s.Budget.Require(cost, what)
}

// windowCounts is compact for windows that first appear in time order.
type windowCounts struct {
	starts, rows []int64
	others       map[int64]*int64
}

// of returns a count that is valid until the next call, and the memory that it has newly taken.
func (c *windowCounts) of(start int64) (count *int64, cost int64) {
	if n := len(c.starts); n == 0 || start > c.starts[n-1] {
		c.starts, c.rows = append(c.starts, start), append(c.rows, 0)
		return &c.rows[n], 32
	}
	if i, found := slices.BinarySearch(c.starts, start); found {
		return &c.rows[i], 0
	}
	if c.others == nil {
		c.others = map[int64]*int64{}
	}
	if c.others[start] == nil {
		c.others[start], cost = new(int64), 64
	}
	return c.others[start], cost
}

func (s *sampledSeries) holdsRows() bool { return s.Random > 0 && !s.Counted }

func (s *sampledSeries) take(run *table.Rows, lo, hi int) error {
	g := s.current
	offset := g.rows - int64(lo)
	g.rows += int64(hi - lo)
	switch {
	case s.holdsRows():
		for i := lo; i < hi; i++ {
			if c := chance(g.seed, offset+int64(i)); c <= g.highest {
				if err := s.hold(g, drawn[*table.Row]{c, s.Pool.Hold(run, i)}); err != nil {
					return err
				}
			}
		}
	case s.ByKey:
		for i := lo; i < hi; i++ {
			if s.Rows.key = windowing.AppendKey(s.Rows.key[:0], run.Texts, i); s.keyChance(s.Rows.key) <= g.highest {
				s.Out.Keep(run, i, i+1)
			}
		}
	default:
		for i := lo; i < hi; i++ {
			if s.keeps(g.seed, offset+int64(i), g.highest) {
				s.Out.Keep(run, i, i+1)
			}
		}
	}
	if s.Only && s.First > 0 && g.rows >= s.First {
		return algo.ErrDone
	}
	return nil
}

func heldCost(row *table.Row) int64 { return int64(len(row.Record))*5/4 + 112 }

func (s *sampledSeries) hold(g *group, d drawn[*table.Row]) error {
	if gone, full := g.held.add(d); full {
		s.Budget.Release(heldCost(gone))
		s.Pool.Release(gone)
	}
	g.highest = g.held.bar()
	return s.Budget.Require(heldCost(d.item), "the sample")
}

func (s *sampledSeries) Finish() error {
	if s.Per == nil {
		s.release(s.current)
	}
	for _, g := range s.groups {
		s.release(g)
	}
	return nil
}

func (s *sampledSeries) release(g *group) {
	for i, d := range g.held.items {
		s.Out.KeepAs(d.item.Position, d.item, nil)
		s.Budget.Release(heldCost(d.item))
		g.held.items[i].item, d.item.Record = nil, nil
	}
}

func (s *sampledSeries) Pending() int64 {
	if s.holdsRows() {
		return 0
	}
	return table.NothingPending
}
