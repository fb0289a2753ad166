package spill

import (
	"slices"

	"tsthin/internal/table"
)

// loan is a batch that is retained because some segments still lie in it.
type loan struct {
	batch    *table.Batch
	segments []*segment
}

// Retained returns how many bytes of batches the row logs may keep retained.
func (b *Budget) Retained() int64 { return b.Limit / 4 }

func (h *Store) borrow(batch *table.Batch, s *segment) {
	if n := len(h.loans); n == 0 || h.loans[n-1].batch != batch {
		batch.Retain()
		h.loans = append(h.loans, loan{batch: batch})
		h.borrowed += batch.Bytes
	}
	latest := &h.loans[len(h.loans)-1]
	latest.segments = append(latest.segments, s)
}

func (l *loan) isNeeded() bool {
	for len(l.segments) > 0 && l.segments[len(l.segments)-1].loan == nil {
		l.segments = l.segments[:len(l.segments)-1]
	}
	return len(l.segments) > 0
}

// ReturnBatches releases the oldest batches that are no longer needed, or that are too many to retain.
// It is called between batches.
func (h *Store) ReturnBatches() {
	returned := 0
	for returned < len(h.loans) && (!h.loans[returned].isNeeded() || h.borrowed > h.share.budget.Retained()) {
		oldest := h.loans[returned]
		for _, s := range oldest.segments {
			s.copyOut()
		}
		h.borrowed -= oldest.batch.Bytes
		oldest.batch.Release()
		returned++
	}
	h.loans = slices.Delete(h.loans, 0, returned)
}
