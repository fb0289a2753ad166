package simplify

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// column is the state of one value column in one series.
type column struct {
	cones
	fullBound float64 // the bound that was asked for; cones.bound is half of it while the beams are separate
	group     *group  // nil before its first point
	beam      *beam

	latest          point // the column's latest finite point
	latestRowNumber int64 // the number of that point's row in the series; zero if the column has had no point
	// pinnedRow is the group's latest row in which this column had a point, or set pinsRow.
	// A chain to a later row in which the column has no point must pass through the pinned row.
	pinnedRow int64

	// These are about the current row.
	cell          number.Number
	hasPointInRow bool // the cell is finite
	pinsRow       bool // the cell is the first null after a value, so algo.Gaps may keep the row

	afterNull     bool       // the latest cell is null
	kind          cellKind   // the kind of the latest cell that is not null
	cellTime      int64      // the time of that cell
	lastNonFinite table.Held // the row of that cell, if the cell is not finite, has nulls after it, and is not written yet
}

type cellKind uint8

const (
	noCell cellKind = iota
	finiteCell
	nonFiniteCell
)

func (c *column) hasPoint() bool { return c.latestRowNumber > 0 }

// overdue returns the anchors from which a segment up to the given time would be longer than the heartbeat.
// A segment that passes over no point is never overdue, since the input itself has that step.
func (c *column) overdue(live slotSet, time int64, heartbeat uint64) slotSet {
	var overdue slotSet
	for ; live != 0; live = live.rest() {
		if from := c.apexTime(live.first()); uint64(time-from) > heartbeat && from < c.latest.time {
			overdue |= 1 << live.first()
		}
	}
	return overdue
}

// A row is ragged if it lacks a column that one of the raggedReach rows before it had.
// A group splits its beam after raggedStreak ragged rows in succession, and shares it again after as many other rows.
const (
	raggedReach  = 8
	raggedStreak = 32
)

// group is the columns of a series that have had points in the same row, directly or by way of other columns.
//
// The columns normally share a beam. But a chain to a ragged row has to keep the latest point of each column that the row
// lacks. If all rows are ragged, all would be kept. So each column then gets a separate beam, with half its bound. A line
// within half the bound stays within the full bound, whichever of its points the other columns turn into vertices.
type group struct {
	shared        beam
	separateBeams []beam // one for each column; nil while the beam is shared
	rowCount      int64  // the rows in which the group has had a point
	listedAtRow   int64  // the latest row of the series for which addToGroups has listed the group
	streak        int    // the latest rows in succession that call for a switch between shared and separate beams
}

// newGroup makes a group of columns whose latest points are all kept.
// rowCount must be at least that of each column's former group, since a column's pinnedRow counts the same rows.
func newGroup(r *reducer, columns []*column, rowCount int64) *group {
	g := &group{shared: beam{columns: columns}, rowCount: rowCount}
	r.stateBytes += groupBytes
	for _, c := range columns {
		c.group = g
	}
	g.shareBeam(r)
	return g
}

// add takes the current row, in which some of the columns have a point.
func (g *group) add(r *reducer) {
	row := g.rowCount + 1
	pinnedRow := int64(0)
	for _, c := range g.shared.columns {
		if !c.hasPointInRow {
			pinnedRow = max(pinnedRow, c.pinnedRow)
		}
		if c.hasPointInRow || c.pinsRow {
			c.pinnedRow = row
		}
	}
	g.switchBeamsIfDue(r, pinnedRow > 0 && row-pinnedRow <= raggedReach)
	g.rowCount = row
	if g.separateBeams == nil {
		g.shared.add(r, row, pinnedRow)
		return
	}
	for _, c := range g.shared.columns {
		if c.hasPointInRow {
			c.beam.add(r, row, 0)
		}
	}
}

// switchBeamsIfDue counts the current row towards the streak. After a full streak, it splits the beam, or shares it again.
func (g *group) switchBeamsIfDue(r *reducer, isRagged bool) {
	if isSeparate := g.separateBeams != nil; isRagged == isSeparate {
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
		g.splitBeam(r)
	} else {
		g.shareBeam(r)
	}
}

// shareBeam starts one beam for all columns, with their full bounds.
func (g *group) shareBeam(r *reducer) {
	for _, c := range g.shared.columns {
		c.bound = c.fullBound
	}
	g.shared.start(r, g.rowCount)
}

// splitBeam starts a separate beam for each column, with half its bound.
func (g *group) splitBeam(r *reducer) {
	columns := g.shared.columns
	g.separateBeams = make([]beam, len(columns))
	r.stateBytes += int64(len(g.separateBeams)) * beamBytes
	for i, c := range columns {
		c.bound = c.fullBound / 2
		if c.bound*2 > c.fullBound {
			c.bound = math.Nextafter(c.bound, 0) // Half a denormal may have been rounded up.
		}
		g.separateBeams[i].columns = columns[i : i+1]
		g.separateBeams[i].start(r, g.rowCount)
	}
}

// end keeps the latest point of each column, and leaves the beams without anchors.
func (g *group) end(r *reducer) {
	for _, c := range g.shared.columns {
		c.beam.close(r)
		c.beam.discard()
	}
	r.stateBytes -= int64(len(g.separateBeams)) * beamBytes
	g.separateBeams = nil
}
