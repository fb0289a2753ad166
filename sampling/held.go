package sampling

import (
	"math"
	"unsafe"

	"tsthin/internal/table"
)

// Random and Last know their sample only at the end. Until then each group holds the rows with the lowest draws.

// takeLatest gives later members lower draws. The group's members from first on are the rows from lo up to hi.
func (s *rowSampler) takeLatest(g *group, first int64, rows *table.Rows, lo, hi int) error {
	for i := hi - int(min(s.Last, int64(hi-lo))); i < hi; i++ {
		member := first + int64(i-lo)
		if err := s.hold(g, math.MaxUint64-uint64(member), rows, i); err != nil {
			return err
		}
	}
	return nil
}

// takeWeighted draws for the group's members from first on, which are the rows from lo up to hi.
func (s *rowSampler) takeWeighted(g *group, first int64, rows *table.Rows, lo, hi int) error {
	for offset, weight := range rows.Numbers[0].Floats[lo:hi] {
		draw, isIn := weightedDraw(chance(g.seed, first+int64(offset)), weight, g.highest)
		if !isIn {
			continue
		}
		if err := s.hold(g, draw, rows, lo+offset); err != nil {
			return err
		}
	}
	return nil
}

// hold adds the i-th row to a group's sample, and reserves the most memory that all samples have taken so far.
func (s *rowSampler) hold(g *group, draw uint64, rows *table.Rows, i int) error {
	s.passOver(rows, i)
	s.undecided = i + 1
	entry := drawn[table.Held]{chance: draw, item: s.pool.Hold(rows, i)}
	room := cap(g.held.items)
	evicted, wasFull := g.held.add(entry)
	if wasFull && s.Invert {
		s.write(evicted)
	}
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

func (s *rowSampler) write(row table.Held) {
	s.pool.View(&s.row, row)
	s.out.KeepAs(s.row.Position, &s.row, nil)
}

func (s *rowSampler) Finish() error {
	if !s.holdsRows() {
		return nil
	}
	for series := range s.groups.Len() {
		s.endGroup(s.groups.At(series))
	}
	for series := range s.periods.Len() {
		for _, g := range s.periods.At(series).groups {
			s.endGroup(g)
		}
	}
	s.pool = nil
	s.budget.Release(s.charged)
	return nil
}

func (s *rowSampler) endGroup(g *group) {
	if !s.Invert {
		for _, entry := range g.held.items {
			s.write(entry.item)
		}
	}
	g.held.items = nil
}

func (s *rowSampler) Pending(series int32) int64 {
	switch {
	case !s.holdsRows():
		return table.NothingPending
	case s.Last == 0 || s.Per != nil:
		return 0
	}
	// The earliest row has the highest draw.
	if held := s.groups.At(series).held.items; len(held) > 0 {
		return s.pool.Position(held[0].item)
	}
	return table.NothingPending
}
