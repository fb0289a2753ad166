package sampling

import (
	"math"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Rows samples the rows of each series, or of each of its windows. The rows may come in any order of time.
type Rows struct {
	Method
	Per     windowing.Grid // nil for none
	Axis    timestamp.Axis
	Only    bool // there is one group, so First can end the reading
	Counted bool // the size of each series is known, so Random need hold no row
}

// group is the rows that are sampled together: a series, or one of its windows.
type group struct {
	seed    uint64
	rows    int64
	highest uint64             // the greatest chance that stays, or may yet
	held    lowest[table.Held] // only where rows are held
}

type rowSampler struct {
	Rows
	series algo.Series
	budget *spill.Account
	out    table.Output

	// Random holds its rows, unless they are counted. The pool is the sampler's own, so its size is that of the sample.
	pool      *table.RowPool
	heapsSize int64
	charged   int64

	groups  table.BySeries[group]         // without Per
	periods table.BySeries[seriesPeriods] // with Per
	bounds  []windowing.Bounds
	key     []byte
}

// NewReducer returns the reducer of a lane.
func (r Rows) NewReducer(lane *algo.Lane) algo.Reducer {
	s := &rowSampler{Rows: r, series: lane.Series, budget: lane.Budget, out: lane.Output}
	if s.holdsRows() {
		s.pool = new(table.RowPool)
	}
	return s
}

func (s *rowSampler) holdsRows() bool { return s.Random > 0 && !s.Counted }

// windowName is the same whatever precision the other rows have given the axis.
func windowName(axis timestamp.Axis, start int64) string {
	return string(number.AppendFixed(nil, start, axis.Scale))
}

func (s *rowSampler) newGroup(series int32, window string) group {
	g := group{seed: s.groupSeed(s.series.Key(series), window), highest: math.MaxUint64, held: lowest[table.Held]{limit: s.Random}}
	switch {
	case s.Fraction > 0:
		g.highest = s.highestChance()
	case s.Counted:
		rows, _ := s.series.Counts(series)
		g.highest = s.cutoff(g.seed, rows)
	}
	return g
}

func (s *rowSampler) Feed(rows *table.Rows, runs []table.Run) error {
	feed := s.feedSeries
	if s.Per != nil {
		feed = s.feedPeriods
	}
	for _, run := range runs {
		if err := feed(rows, run); err != nil {
			return err
		}
	}
	return nil
}

func (s *rowSampler) feedSeries(rows *table.Rows, run table.Run) error {
	g := s.groups.At(run.Series)
	if g.rows == 0 {
		*g = s.newGroup(run.Series, "")
	}
	return s.take(g, rows, int(run.From), int(run.To))
}

// take samples a group's next rows, from lo up to hi.
func (s *rowSampler) take(g *group, rows *table.Rows, lo, hi int) error {
	before := g.rows
	g.rows += int64(hi - lo)
	switch {
	case s.First > 0:
		if wanted := min(s.First, g.rows) - before; wanted > 0 {
			s.out.Keep(rows, lo, lo+int(wanted))
		}
		if s.Only && g.rows >= s.First {
			return algo.ErrDone
		}
	case s.Step > 0:
		s.takeSteps(before, rows, lo, hi)
	case s.ByKey:
		s.takeKeys(g, rows, lo, hi)
	default:
		return s.takeChances(g, before, rows, lo)
	}
	return nil
}

// takeSteps is given how many rows the group had before lo.
func (s *rowSampler) takeSteps(before int64, rows *table.Rows, lo, hi int) {
	skipped := uint64((s.Step - before%s.Step) % s.Step)
	for i := uint64(lo) + skipped; i < uint64(hi); i += uint64(s.Step) {
		s.out.Keep(rows, int(i), int(i)+1)
	}
}

func (s *rowSampler) takeKeys(g *group, rows *table.Rows, lo, hi int) {
	for i := lo; i < hi; i++ {
		s.key = table.AppendKey(s.key[:0], rows.Texts, i)
		if s.keyChance(s.key) <= g.highest {
			s.out.Keep(rows, i, i+1)
		}
	}
}

// takeChances draws for the group's members from first on, which are the rows from lo on.
func (s *rowSampler) takeChances(g *group, first int64, rows *table.Rows, lo int) error {
	for member := g.nextDrawn(first); member < g.rows; member = g.nextDrawn(member + 1) {
		i := lo + int(member-first)
		if !s.holdsRows() {
			s.out.Keep(rows, i, i+1)
		} else if err := s.hold(g, chance(g.seed, member), s.pool.Hold(rows, i)); err != nil {
			return err
		}
	}
	return nil
}

// nextDrawn returns the first member from one on whose chance is low enough, or else the group's size so far.
func (g *group) nextDrawn(member int64) int64 {
	for member < g.rows && chance(g.seed, member) > g.highest {
		member++
	}
	return member
}

// hold adds a row to a group's sample, and reserves the most memory that all samples have taken so far.
func (s *rowSampler) hold(g *group, chance uint64, row table.Held) error {
	entry := drawn[table.Held]{chance: chance, item: row}
	room := cap(g.held.items)
	evicted, _ := g.held.add(entry)
	s.pool.Release(evicted)
	g.highest = g.held.bar()
	s.heapsSize += int64(cap(g.held.items)-room) * int64(unsafe.Sizeof(entry))
	grown := s.heapsSize + s.pool.Size() - s.charged
	if grown <= 0 {
		return nil
	}
	s.charged += grown
	return s.budget.Require(grown, "the sample")
}

func (s *rowSampler) Finish() error {
	if !s.holdsRows() {
		return nil
	}
	var row table.Row
	for series := range s.groups.Len() {
		s.writeHeld(s.groups.At(series), &row)
	}
	for series := range s.periods.Len() {
		for _, g := range s.periods.At(series).groups {
			s.writeHeld(g, &row)
		}
	}
	s.pool = nil
	s.budget.Release(s.charged)
	return nil
}

// writeHeld ends a group. row is scratch space.
func (s *rowSampler) writeHeld(g *group, row *table.Row) {
	for _, entry := range g.held.items {
		s.pool.View(row, entry.item)
		s.out.KeepAs(row.Position, row, nil)
	}
	g.held.items = nil
}

func (s *rowSampler) Pending(int32) int64 {
	if s.holdsRows() {
		return 0
	}
	return table.NothingPending
}
