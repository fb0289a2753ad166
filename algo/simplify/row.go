package simplify

import "tsthin/internal/number"

// currentRow is the row that the reducer is working on.
type currentRow struct {
	index  int   // its index in the rows that are being fed
	number int64 // its number in its series, from 1
	time   int64

	hasPoint       bool // some column has a finite cell in it
	isForced       bool // it is kept whatever the bound
	forcesPrevious bool // the series' previous row is kept whatever the bound
	endsGap        bool // some column has its first cell after a gap in it
}

// feedRow takes a series' next row. isForced says whether --keep or --keep-changes forces the row.
func (r *reducer) feedRow(s *series, index int, isForced bool) {
	current := &r.current
	*current = currentRow{index: index, number: s.rowCount + 1, time: r.rows.Times[index], isForced: isForced}
	if s.rowCount == 0 {
		s.heartbeatFrom = current.time
	} else if current.time == s.latestTime {
		// Rows that share a time are all kept.
		current.isForced = true
		current.forcesPrevious = true
	}
	// The beams keep the heartbeat among rows that have points. A row without any point is in no beam, so it is forced here.
	if !s.latestHasPoint && uint64(current.time-s.heartbeatFrom) > r.Heartbeat {
		current.forcesPrevious = true
	}
	r.readCells(s)
	if current.forcesPrevious {
		r.forceLatest(s)
	}
	if current.endsGap {
		r.closeAll(s)
	}
	switch {
	case !current.hasPoint:
	case s.soleGroup != nil:
		s.soleGroup.add(r)
	default:
		r.addToGroups(s)
	}
	r.becomeLatest(s)
}

// becomeLatest makes the current row the series' latest row, and keeps it if it is forced.
func (r *reducer) becomeLatest(s *series) {
	r.releaseCopy(&s.latestRow)
	s.latestRow.index = int32(r.current.index)
	s.rowCount = r.current.number
	s.latestTime = r.current.time
	s.latestHasPoint = r.current.hasPoint
	s.latestIsForced = false
	if s.latestHasPoint {
		s.heartbeatFrom = s.latestTime
	}
	if !r.current.isForced {
		return
	}
	r.forceLatest(s)
	for _, c := range r.endingLines {
		c.beam.close(r)
	}
	r.endingLines = r.endingLines[:0]
}

// forceLatest keeps a series' latest row, and closes the beams of the columns that have a point in that row.
func (r *reducer) forceLatest(s *series) {
	if s.latestIsForced {
		return
	}
	s.latestIsForced = true
	s.heartbeatFrom = s.latestTime
	r.keep(s.latestRow)
	r.releaseCopy(&s.latestRow)
	for i := range s.columns {
		if c := &s.columns[i]; c.latestRowNumber == s.rowCount {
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

// readCells gives each column its cell of the current row, and works out whether the cells force this row or the previous one.
func (r *reducer) readCells(s *series) {
	current := &r.current
	for i := range s.columns {
		c := &s.columns[i]
		c.cell = r.rows.Numbers[r.Columns[i].Index].At(current.index)
		c.hasPointInRow = number.IsFinite(c.cell.Float)
		c.pinsRow = false
		kind := nonFiniteCell
		switch {
		case c.hasPointInRow:
			kind = finiteCell
			current.hasPoint = true
			c.prepareFor(c.cell)
		case number.IsNull(c.cell.Float):
			r.readNull(s, c)
			continue
		}
		if uint64(current.time-c.cellTime) > r.Gap && c.kind != noCell {
			current.isForced = true
			current.endsGap = true
		}
		if kind != c.kind {
			r.changeKind(c, kind)
		}
		if c.lastNonFinite != 0 {
			r.pool.Release(c.lastNonFinite)
			c.lastNonFinite = 0
		}
		c.cellTime = current.time
		c.afterNull = false
	}
}

// changeKind handles a cell of another kind than the column's previous cell. It keeps both cells' rows.
// So a column keeps its first cell, the first and last of consecutive non-finite cells, and the finite cells next to those.
func (r *reducer) changeKind(c *column, kind cellKind) {
	r.current.isForced = true
	switch {
	case c.kind == finiteCell:
		r.endingLines = append(r.endingLines, c)
	case c.kind == nonFiniteCell && r.keepLastNonFinite(c):
		r.current.forcesPrevious = true
	}
	c.kind = kind
}

// keepLastNonFinite keeps the row of a column's latest non-finite cell, when no further one follows.
// If that row is the series' latest row, it only returns true, and the caller must force the row.
func (r *reducer) keepLastNonFinite(c *column) (isInLatestRow bool) {
	if c.lastNonFinite != 0 {
		r.keep(rowRef{held: c.lastNonFinite})
	}
	return !c.afterNull
}

// readNull takes a null cell of the current row. Only the first null after a cell that is not null matters.
func (r *reducer) readNull(s *series, c *column) {
	if c.afterNull || c.kind == noCell {
		return
	}
	c.afterNull = true
	c.pinsRow = r.Gap != Never
	switch {
	case c.kind == finiteCell || s.latestIsForced:
		// The cell before the null is finite, or its row is kept already.
	case s.latestHasPoint:
		// The non-finite cell before the null must be kept if no further one follows. By the time that is known, it is
		// too late to give the other columns a vertex in that cell's row. So the row is kept now.
		r.current.forcesPrevious = true
	default:
		// The row of the non-finite cell is no vertex of any column, so the decision can wait.
		c.lastNonFinite = r.hold(s.latestRow)
	}
}

// addToGroups gives the current row to the groups that have a point in it.
// If there are several, or a column has its first point, they all become one group.
func (r *reducer) addToGroups(s *series) {
	r.groups = r.groups[:0]
	r.ungrouped = r.ungrouped[:0]
	for i := range s.columns {
		switch c := &s.columns[i]; {
		case !c.hasPointInRow:
		case c.group == nil:
			r.ungrouped = append(r.ungrouped, c)
		case c.group.listedAtRow != r.current.number:
			c.group.listedAtRow = r.current.number
			r.groups = append(r.groups, c.group)
		}
	}
	for _, g := range r.groups {
		g.add(r)
	}
	if len(r.groups) > 1 || len(r.ungrouped) > 0 {
		r.unite(s)
	}
}

// unite replaces r.groups and r.ungrouped with one group, which starts at the current row.
func (r *reducer) unite(s *series) {
	r.current.isForced = true
	var columns []*column
	rowCount := int64(0)
	for _, g := range r.groups {
		g.end(r)
		r.stateBytes -= groupBytes
		columns = append(columns, g.shared.columns...)
		rowCount = max(rowCount, g.rowCount)
	}
	united := newGroup(r, append(columns, r.ungrouped...), rowCount)
	united.add(r)
	if len(united.shared.columns) == len(s.columns) {
		s.soleGroup = united
	}
}
