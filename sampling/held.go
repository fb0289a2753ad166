package sampling

import (
	"math"
	"unsafe"

	"tsthin/internal/table"
)

// Unless the rows are counted, Random and Last know their sample only at the end. Until then, each group holds the rows
// with the lowest draws. A row's draw is its chance, or the number that takeLatest or takeWeighted uses in its place.

// takeLatest samples the rows from lo up to hi for Last. firstMember is the number of row lo in its group.
// Later members get lower draws, so they evict the earlier ones.
func (s *rowSampler) takeLatest(g *group, firstMember int64, rows *table.Rows, lo, hi int) error {
	for i := hi - int(min(s.Last, int64(hi-lo))); i < hi; i++ {
		member := firstMember + int64(i-lo)
		if err := s.hold(g, math.MaxUint64-uint64(member), rows, i); err != nil {
			return err
		}
	}
	return nil
}

// takeWeighted samples the rows from lo up to hi by their weights. firstMember is the number of row lo in its group.
func (s *rowSampler) takeWeighted(g *group, firstMember int64, rows *table.Rows, lo, hi int) error {
	for offset, weight := range rows.Numbers[0].Floats[lo:hi] {
		draw, isAdmitted := weightedDraw(chance(g.seed, firstMember+int64(offset)), weight, g.highest)
		if !isAdmitted {
			continue
		}
		if err := s.hold(g, draw, rows, lo+offset); err != nil {
			return err
		}
	}
	return nil
}

// hold adds the i-th row to a group's sample, which may evict another row.
// It charges the budget if the samples now take more memory than ever before.
func (s *rowSampler) hold(g *group, draw uint64, rows *table.Rows, i int) error {
	s.leaveOutUpTo(rows, i)
	s.firstUndecided = i + 1
	entry := drawn[table.Held]{chance: draw, item: s.pool.Hold(rows, i)}
	capBefore := cap(g.held.items)
	evicted, wasFull := g.held.add(entry)
	if wasFull && s.Invert {
		s.write(evicted)
	}
	s.pool.Release(evicted)
	g.highest = g.held.highestAdmitted()
	s.heapBytes += int64(cap(g.held.items)-capBefore) * int64(unsafe.Sizeof(entry))
	return s.peak.Raise(s.budget, s.heapBytes+s.pool.Size(), "the sample")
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
	s.budget.Release(s.peak.Charged)
	return nil
}

// endGroup writes a group's sample. Under Invert, the rows outside the sample have been written already.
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
		return 0 // The earliest held row is not tracked, so all results have to wait for the end.
	}
	// Under Last, the earliest row has the highest draw, so it is on top of the heap.
	if held := s.groups.At(series).held.items; len(held) > 0 {
		return s.pool.Position(held[0].item)
	}
	return table.NothingPending
}
