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
	Per          windowing.Grid // the windows of --per, or nil
	Axis         timestamp.Axis
	MayStopEarly bool // First may end the reading once it has its rows; the input must be just one group
	Counted      bool // the size of each series is known, so Random and Last need hold no row
	// Weighted goes with Random, and not with Counted. The weights are the rows' first Numbers.
	Weighted bool
	// KeyColumns goes with ByKey. A row's key is made of the first KeyColumns columns of its Texts.
	KeyColumns int
}

// group is the rows that are sampled together: a series, or one of its windows.
type group struct {
	seed        uint64
	memberCount int64                   // how many rows it has had so far
	size        int64                   // with Counted: how many rows it has in all
	highest     uint64                  // the greatest chance that can still get into the sample
	held        lowestDraws[table.Held] // the sample so far, if the sampler holds rows
}

// rowSampler is the reducer of Rows.
type rowSampler struct {
	Rows
	series algo.Series
	budget *spill.Account
	out    table.Output

	// firstUndecided matters only under Invert. It is the index of the first row in the current call of take that has been
	// neither written nor put into the sample.
	firstUndecided int

	// These serve Random and Last, which hold their rows unless they are Counted. Otherwise pool is nil.
	// The pool is the sampler's own and not the lane's, so its size is that of the sample.
	pool      *table.RowPool
	heapBytes int64
	peak      spill.Peak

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

// windowName spells a window's start for groupSeed. The name does not depend on the size of the axis' tick, which other rows
// may have made finer.
func windowName(axis timestamp.Axis, start int64) string {
	return string(number.AppendFixed(nil, start, axis.Scale))
}

func (s *rowSampler) newGroup(series int32, window string) group {
	seed := s.groupSeed(s.series.Key(series), window)
	g := group{seed: seed, highest: math.MaxUint64, held: lowestDraws[table.Held]{limit: s.Size()}}
	switch {
	case s.Fraction > 0:
		g.highest = s.highestFractionChance()
	case s.Counted:
		g.size = s.series.RowCount(series)
		if s.Random > 0 {
			g.highest = s.highestRandomChance(g.seed, g.size)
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
	if g.memberCount == 0 {
		*g = s.newGroup(run.Series, "")
	}
	return s.take(g, rows, int(run.From), int(run.To))
}

// take samples a group's next rows, from lo up to hi.
func (s *rowSampler) take(g *group, rows *table.Rows, lo, hi int) error {
	firstMember := g.memberCount
	g.memberCount += int64(hi - lo)
	s.firstUndecided = lo
	var err error
	switch {
	case s.First > 0:
		wanted := int(min(s.First, g.memberCount) - firstMember)
		if wanted > 0 {
			s.pick(rows, lo, lo+wanted)
		}
		if s.MayStopEarly && g.memberCount >= s.First && !s.Invert {
			return &algo.DoneError{LastUsed: rows.Position(lo + wanted - 1)}
		}
	case s.Last > 0 && s.Counted:
		if wanted := g.memberCount - max(firstMember, g.size-s.Last); wanted > 0 {
			s.pick(rows, hi-int(wanted), hi)
		}
	case s.Last > 0:
		err = s.takeLatest(g, firstMember, rows, lo, hi)
	case s.Step > 0:
		s.takeSteps(firstMember, rows, lo, hi)
	case s.ByKey:
		s.takeKeys(g, rows, lo, hi)
	case s.Weighted:
		err = s.takeWeighted(g, firstMember, rows, lo, hi)
	default:
		err = s.takeChances(g, firstMember, rows, lo)
	}
	s.leaveOutUpTo(rows, hi)
	return err
}

// pick puts the rows from lo up to hi into the sample for good. That means writing them or, under Invert, dropping them.
func (s *rowSampler) pick(rows *table.Rows, lo, hi int) {
	if !s.Invert {
		s.out.Keep(rows, lo, hi)
		return
	}
	s.leaveOutUpTo(rows, lo)
	s.firstUndecided = hi
}

// leaveOutUpTo leaves the undecided rows before end out of the sample. Under Invert, that means writing them.
func (s *rowSampler) leaveOutUpTo(rows *table.Rows, end int) {
	if s.Invert && s.firstUndecided < end {
		s.out.Keep(rows, s.firstUndecided, end)
	}
}

// takeSteps picks every Step-th member among the rows from lo up to hi. firstMember is the number of row lo in its group.
func (s *rowSampler) takeSteps(firstMember int64, rows *table.Rows, lo, hi int) {
	skipped := uint64((s.Step - firstMember%s.Step) % s.Step)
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

// takeChances samples the group's newest rows by their chances. They start at row lo, whose number in the group is firstMember.
func (s *rowSampler) takeChances(g *group, firstMember int64, rows *table.Rows, lo int) error {
	for member := g.nextAdmitted(firstMember); member < g.memberCount; member = g.nextAdmitted(member + 1) {
		i := lo + int(member-firstMember)
		if !s.holdsRows() {
			s.pick(rows, i, i+1)
		} else if err := s.hold(g, chance(g.seed, member), rows, i); err != nil {
			return err
		}
	}
	return nil
}

// nextAdmitted returns the first member, from the given one on, whose chance is low enough.
// If there is none, it returns memberCount.
func (g *group) nextAdmitted(member int64) int64 {
	for member < g.memberCount && chance(g.seed, member) > g.highest {
		member++
	}
	return member
}
