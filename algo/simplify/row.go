package simplify

import "tsthin/internal/number"

// currentRow is the row that the reducer is working on.
type currentRow struct {
	index  int   // among the rows that are being fed
	number int64 // in its series, from 1
	time   int64

	hasPoint       bool
	isForced       bool // it is kept whatever the bound
	forcesPrevious bool // so is the series' row before it
	endsGap        bool
}

func (r *reducer) feedRow(s *series, index int, isForced bool) {
	now := &r.now
	*now = currentRow{index: index, number: s.rows + 1, time: r.rows.Times[index], isForced: isForced}
	if s.rows == 0 {
		s.beat = now.time
	} else if now.time == s.time {
		now.isForced = true
		now.forcesPrevious = true
	}
	// The beams see to the heartbeat wherever there are points.
	if !s.hasPoint && uint64(now.time-s.beat) > r.Heartbeat {
		now.forcesPrevious = true
	}
	r.readCells(s)
	if now.forcesPrevious {
		r.forceLatest(s)
	}
	if now.endsGap {
		r.closeAll(s)
	}
	switch {
	case !now.hasPoint:
	case s.whole != nil:
		s.whole.add(r)
	default:
		r.addToGroups(s)
	}
	r.becomeLatest(s)
}

func (r *reducer) becomeLatest(s *series) {
	r.forget(&s.row)
	s.row.index = int32(r.now.index)
	s.rows = r.now.number
	s.time = r.now.time
	s.hasPoint = r.now.hasPoint
	s.isForced = false
	if s.hasPoint {
		s.beat = s.time
	}
	if !r.now.isForced {
		return
	}
	r.forceLatest(s)
	for _, c := range r.ending {
		c.beam.close(r)
	}
	r.ending = r.ending[:0]
}

// forceLatest keeps a series' latest row, and ends the chains there that have a point in it.
func (r *reducer) forceLatest(s *series) {
	if s.isForced {
		return
	}
	s.isForced = true
	s.beat = s.time
	r.keep(s.row)
	r.forget(&s.row)
	for i := range s.columns {
		if c := &s.columns[i]; c.latestRow == s.rows {
			c.beam.close(r)
		}
	}
}

func (r *reducer) closeAll(s *series) {
	for i := range s.columns {
		if b := s.columns[i].beam; b != nil {
			b.close(r)
		}
	}
}

// readCells gives each column its cell, and works out which rows those force.
func (r *reducer) readCells(s *series) {
	now := &r.now
	for i := range s.columns {
		c := &s.columns[i]
		c.cell = r.rows.Numbers[r.Columns[i].Index].At(now.index)
		c.isInRow = number.IsFinite(c.cell.Float)
		c.pinsRow = false
		kind := nonFiniteCell
		switch {
		case c.isInRow:
			kind = finiteCell
			now.hasPoint = true
			c.admit(c.cell)
		case number.IsNull(c.cell.Float):
			r.readNull(s, c)
			continue
		}
		if uint64(now.time-c.cellTime) > r.Gap && c.kind != noCell {
			now.isForced = true
			now.endsGap = true
		}
		if kind != c.kind {
			r.changeKind(c, kind)
		}
		if c.runEnd != 0 {
			r.pool.Release(c.runEnd)
			c.runEnd = 0
		}
		c.cellTime = now.time
		c.afterNull = false
	}
}

// changeKind keeps a column's first cell, and the two cells at either end of a run that is not finite.
func (r *reducer) changeKind(c *column, kind cellKind) {
	r.now.isForced = true
	switch {
	case c.kind == finiteCell:
		r.ending = append(r.ending, c)
	case c.kind == nonFiniteCell && r.endRun(c):
		r.now.forcesPrevious = true
	}
	c.kind = kind
}

// endRun keeps the last cell of a run that is not finite. If that is in the series' latest row, it only reports so.
func (r *reducer) endRun(c *column) (isInLatestRow bool) {
	if c.runEnd != 0 {
		r.keep(rowRef{held: c.runEnd})
	}
	return !c.afterNull
}

func (r *reducer) readNull(s *series, c *column) {
	if c.afterNull || c.kind == noCell {
		return
	}
	c.afterNull = true
	c.pinsRow = r.Gap != Never
	switch {
	case c.kind == finiteCell || s.isForced:
	case s.hasPoint:
		// The run may have ended. By the time that shows, it is too late to give other columns a vertex there.
		r.now.forcesPrevious = true
	default:
		c.runEnd = r.hold(s.row)
	}
}

// addToGroups gives the current row to the groups that have a point in it, and unites those that meet there.
func (r *reducer) addToGroups(s *series) {
	r.groups = r.groups[:0]
	r.newcomers = r.newcomers[:0]
	for i := range s.columns {
		switch c := &s.columns[i]; {
		case !c.isInRow:
		case c.group == nil:
			r.newcomers = append(r.newcomers, c)
		case c.group.seenAt != r.now.number:
			c.group.seenAt = r.now.number
			r.groups = append(r.groups, c.group)
		}
	}
	for _, g := range r.groups {
		g.add(r)
	}
	if len(r.groups) > 1 || len(r.newcomers) > 0 {
		r.unite(s)
	}
}

func (r *reducer) unite(s *series) {
	r.now.isForced = true
	var columns []*column
	rows := int64(0)
	for _, g := range r.groups {
		g.end(r)
		r.stateSize -= groupSize
		columns = append(columns, g.shared.columns...)
		rows = max(rows, g.rows)
	}
	united := newGroup(r, append(columns, r.newcomers...), rows)
	united.add(r)
	if len(united.shared.columns) == len(s.columns) {
		s.whole = united
	}
}
