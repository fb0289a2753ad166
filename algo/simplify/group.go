package simplify

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// column is the state of one value column in one series.
type column struct {
	cones
	fullBound float64
	group     *group // nil before its first point
	beam      *beam

	latest    point
	latestRow int64 // the number of that point's row in the series; zero if it has had none
	// pinned is the group's row that a chain must pass through, on its way to a row in which this column has no point.
	pinned int64

	cell      number.Number // of the current row
	isInRow   bool          // that cell is finite
	pinsRow   bool          // that cell is the first null of what may become a gap
	afterNull bool          // the latest cell is null
	kind      cellKind      // of the latest cell that is not null
	cellTime  int64         // of that cell
	runEnd    table.Held    // its row, if it is not finite, has nulls after it, and is not written yet
}

type cellKind uint8

const (
	noCell cellKind = iota
	finiteCell
	nonFiniteCell
)

func (c *column) hasPoint() bool { return c.latestRow > 0 }

// overdue returns the anchors from which a segment up to a time would be too long, and would pass over a point.
func (c *column) overdue(live slots, time int64, longest uint64) slots {
	var overdue slots
	for ; live != 0; live = live.rest() {
		if from := c.apexTime(live.first()); uint64(time-from) > longest && from < c.latest.time {
			overdue |= 1 << live.first()
		}
	}
	return overdue
}

// A row is ragged if it lacks a column that one of the raggedReach rows before it had.
// A group changes its ways after raggedStreak rows that speak for that, with none against it.
const (
	raggedReach  = 8
	raggedStreak = 32
)

// group is the columns of a series that have met in a row, directly or through others.
//
// They share a beam. But a chain to a ragged row has to keep the latest point of each column that the row lacks,
// so where all rows are ragged, all would be kept. There each column gets a beam of its own, at half its bound.
// A line within half the bound stays within all of it, whichever of its points the other columns turn into vertices.
type group struct {
	shared beam
	apart  []beam // nil while the beam is shared
	rows   int64  // counts those in which it has a point
	seenAt int64  // the number in the series of the latest of those
	streak int
}

// newGroup takes columns whose latest points are all kept. No column may have counted more rows than given.
func newGroup(r *reducer, columns []*column, rows int64) *group {
	g := &group{shared: beam{columns: columns}, rows: rows}
	r.stateSize += groupSize
	for _, c := range columns {
		c.group = g
	}
	g.share(r)
	return g
}

// add takes the current row, in which some of the columns have a point.
func (g *group) add(r *reducer) {
	row := g.rows + 1
	pinned := int64(0)
	for _, c := range g.shared.columns {
		if !c.isInRow {
			pinned = max(pinned, c.pinned)
		}
		if c.isInRow || c.pinsRow {
			c.pinned = row
		}
	}
	g.adapt(r, pinned > 0 && row-pinned <= raggedReach)
	g.rows = row
	if g.apart == nil {
		g.shared.add(r, row, pinned)
		return
	}
	for _, c := range g.shared.columns {
		if c.isInRow {
			c.beam.add(r, row, 0)
		}
	}
}

func (g *group) adapt(r *reducer, isRagged bool) {
	if isApart := g.apart != nil; isRagged == isApart {
		g.streak = 0
		return
	}
	g.streak++
	if g.streak < raggedStreak {
		return
	}
	g.streak = 0
	g.end(r)
	if isRagged {
		g.part(r)
	} else {
		g.share(r)
	}
}

func (g *group) share(r *reducer) {
	for _, c := range g.shared.columns {
		c.bound = c.fullBound
	}
	g.shared.start(r, g.rows)
}

func (g *group) part(r *reducer) {
	columns := g.shared.columns
	g.apart = make([]beam, len(columns))
	r.stateSize += int64(len(g.apart)) * beamSize
	for i, c := range columns {
		c.bound = c.fullBound / 2
		if c.bound*2 > c.fullBound {
			c.bound = math.Nextafter(c.bound, 0) // Half a denormal may have been rounded up.
		}
		g.apart[i].columns = columns[i : i+1]
		g.apart[i].start(r, g.rows)
	}
}

// end keeps the latest point of each column, and leaves the beams without anchors.
func (g *group) end(r *reducer) {
	for _, c := range g.shared.columns {
		c.beam.close(r)
		c.beam.discard()
	}
	r.stateSize -= int64(len(g.apart)) * beamSize
	g.apart = nil
}
