package sampling

import (
	"math"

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
	Counted bool // the size of each series is known, so Random and Last need hold no row
	// Weighted goes with Random, and not with Counted. The weights are the rows' first Numbers.
	Weighted bool
	// KeyColumns goes with ByKey. So many of the rows' Texts, from the first on, make the key.
	KeyColumns int
}

// group is the rows that are sampled together: a series, or one of its windows.
type group struct {
	seed    uint64
	rows    int64
	size    int64              // of all its rows, if they are counted
	highest uint64             // the greatest chance that stays, or may yet
	held    lowest[table.Held] // only where rows are held
}

type rowSampler struct {
	Rows
	series algo.Series
	budget *spill.Account
	out    table.Output

	// Under Invert, the rows being taken are written or picked up to this one.
	undecided int

	// Random and Last hold their rows, unless they are counted.
	// The pool is the sampler's own, so its size is that of the sample.
	pool      *table.RowPool
	heapsSize int64
	charged   int64

	groups  table.BySeries[group]         // without Per
	periods table.BySeries[seriesPeriods] // with Per
	bounds  []windowing.Bounds
	key     []byte
	row     table.Row
}

// NewReducer returns the reducer of a lane.
func (r Rows) NewReducer(lane *algo.Lane) algo.Reducer {
	s := &rowSampler{Rows: r, series: lane.Series, budget: lane.Account, out: lane.Output}
	if r.Size() > 0 && !r.Counted {
		s.pool = new(table.RowPool)
	}
	return s
}

// Size returns how many rows of a group Random or Last keeps, and zero for the methods that decide row by row.
func (r Rows) Size() int64 { return max(r.Random, r.Last) }

func (s *rowSampler) holdsRows() bool { return s.pool != nil }

// windowName is the same whatever precision the other rows have given the axis.
func windowName(axis timestamp.Axis, start int64) string {
	return string(number.AppendFixed(nil, start, axis.Scale))
}

func (s *rowSampler) newGroup(series int32, window string) group {
	g := group{seed: s.groupSeed(s.series.Key(series), window), highest: math.MaxUint64, held: lowest[table.Held]{limit: s.Size()}}
	switch {
	case s.Fraction > 0:
		g.highest = s.highestChance()
	case s.Counted:
		g.size, _ = s.series.Counts(series)
		if s.Random > 0 {
			g.highest = s.cutoff(g.seed, g.size)
		}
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
	s.undecided = lo
	var err error
	switch {
	case s.First > 0:
		wanted := int(min(s.First, g.rows) - before)
		if wanted > 0 {
			s.pick(rows, lo, lo+wanted)
		}
		if s.Only && g.rows >= s.First && !s.Invert {
			return &algo.DoneError{LastUsed: rows.Position(lo + wanted - 1)}
		}
	case s.Last > 0 && s.Counted:
		if wanted := g.rows - max(before, g.size-s.Last); wanted > 0 {
			s.pick(rows, hi-int(wanted), hi)
		}
	case s.Last > 0:
		err = s.takeLatest(g, before, rows, lo, hi)
	case s.Step > 0:
		s.takeSteps(before, rows, lo, hi)
	case s.ByKey:
		s.takeKeys(g, rows, lo, hi)
	case s.Weighted:
		err = s.takeWeighted(g, before, rows, lo, hi)
	default:
		err = s.takeChances(g, before, rows, lo)
	}
	s.passOver(rows, hi)
	return err
}

// pick puts the rows from lo up to hi in the sample for good.
func (s *rowSampler) pick(rows *table.Rows, lo, hi int) {
	if !s.Invert {
		s.out.Keep(rows, lo, hi)
		return
	}
	s.passOver(rows, lo)
	s.undecided = hi
}

// passOver leaves the undecided rows before end out of the sample.
func (s *rowSampler) passOver(rows *table.Rows, end int) {
	if s.Invert && s.undecided < end {
		s.out.Keep(rows, s.undecided, end)
	}
}

// takeSteps is given how many rows the group had before lo.
func (s *rowSampler) takeSteps(before int64, rows *table.Rows, lo, hi int) {
	skipped := uint64((s.Step - before%s.Step) % s.Step)
	for i := uint64(lo) + skipped; i < uint64(hi); i += uint64(s.Step) {
		s.pick(rows, int(i), int(i)+1)
	}
}

func (s *rowSampler) takeKeys(g *group, rows *table.Rows, lo, hi int) {
	for i := lo; i < hi; i++ {
		s.key = table.AppendKey(s.key[:0], rows.Texts[:s.KeyColumns], i)
		if s.keyChance(s.key) <= g.highest {
			s.pick(rows, i, i+1)
		}
	}
}

// takeChances draws for the group's members from first on, which are the rows from lo on.
func (s *rowSampler) takeChances(g *group, first int64, rows *table.Rows, lo int) error {
	for member := g.nextDrawn(first); member < g.rows; member = g.nextDrawn(member + 1) {
		i := lo + int(member-first)
		if !s.holdsRows() {
			s.pick(rows, i, i+1)
		} else if err := s.hold(g, chance(g.seed, member), rows, i); err != nil {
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
