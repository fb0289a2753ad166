package spill

import (
	"slices"

	"tsthin/internal/table"
)

// loan is a batch that is retained because some segments still lie in it.
type loan struct {
	batch    *table.Batch
	segments int         // how many do
	logs     []*logState // all that have had one
}

func (l *loan) floats(column, lo, hi int) ([]int64, []float64) {
	return l.batch.Times[lo:hi], l.batch.Numbers[column].Floats[lo:hi]
}

func (l *loan) residuals(column, lo, hi int) []int16 {
	return residualsOf(&l.batch.Numbers[column], lo, hi)
}

func (l *loan) summaries(column, lo, hi int) []table.Summary {
	if len(l.batch.Summaries) == 0 {
		return nil
	}
	return l.batch.Summaries[column][lo/table.SummaryRows : hi/table.SummaryRows]
}

func (l *loan) hold(i int, pool *table.RowPool) table.Held { return pool.Hold(&l.batch.Rows, i) }

// RetainLimit returns how many bytes of batches the row logs may keep retained.
func (b *Budget) RetainLimit() int64 { return b.Limit / 4 }

// borrow returns the loan of the current batch, for one more segment.
func (s *Store) borrow(batch *table.Batch, log *logState) *loan {
	if n := len(s.loans); n == 0 || s.loans[n-1].batch != batch {
		batch.Retain()
		s.loans = append(s.loans, &loan{batch: batch})
		s.borrowed += batch.Bytes
	}
	latest := s.loans[len(s.loans)-1]
	latest.segments++
	latest.logs = append(latest.logs, log)
	return latest
}

// ReleaseOldBatches releases the oldest batches that are no longer needed, or that are too many to retain.
// It is called between batches.
func (s *Store) ReleaseOldBatches() {
	returned := 0
	for _, oldest := range s.loans {
		if oldest.segments > 0 && s.borrowed <= s.share.budget.RetainLimit() {
			break
		}
		s.endLoan(oldest)
		returned++
	}
	s.loans = slices.Delete(s.loans, 0, returned)
	s.returnSurplus()
}

// endLoan copies the rows that are still needed, and releases their batch. A log is listed once for each of its segments.
func (s *Store) endLoan(ended *loan) {
	for _, log := range ended.logs {
		if ended.segments == 0 {
			break
		}
		if place := slices.IndexFunc(log.segments, func(s logSegment) bool { return s.block == rowBlock(ended) }); place >= 0 {
			RowLog{store: s, logState: log}.copyOut(place)
			s.makeRoom()
		}
	}
	s.borrowed -= ended.batch.Bytes
	ended.batch.Release()
}
