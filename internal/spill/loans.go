package spill

import (
	"slices"

	"tsthin/internal/table"
)

// loan is a batch that the store retains, because segments of its logs lie in the batch.
type loan struct {
	batch        *table.Batch
	segmentCount int         // how many segments still lie in the batch
	logs         []*logState // the log of each segment that has ever lain in the batch; a log may be listed several times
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

// borrow returns the loan of the current batch, and notes that a log has one more segment in it.
func (s *Store) borrow(batch *table.Batch, log *logState) *loan {
	if n := len(s.loans); n == 0 || s.loans[n-1].batch != batch {
		batch.Retain()
		s.loans = append(s.loans, &loan{batch: batch})
		s.borrowedBytes += batch.Bytes
	}
	latest := s.loans[len(s.loans)-1]
	latest.segmentCount++
	latest.logs = append(latest.logs, log)
	return latest
}

// ReleaseOldBatches releases batches, oldest first, for as long as the oldest is no longer needed or RetainLimit is exceeded.
// It is called between batches.
func (s *Store) ReleaseOldBatches() {
	endedCount := 0
	for _, oldest := range s.loans {
		if oldest.segmentCount > 0 && s.borrowedBytes <= s.share.budget.RetainLimit() {
			break
		}
		s.endLoan(oldest)
		endedCount++
	}
	s.loans = slices.Delete(s.loans, 0, endedCount)
	s.returnSurplus()
}

// endLoan copies the rows that are still needed out of a batch, and releases the batch.
func (s *Store) endLoan(ended *loan) {
	for _, log := range ended.logs {
		if ended.segmentCount == 0 {
			break
		}
		if index := slices.IndexFunc(log.segments, func(s logSegment) bool { return s.block == rowBlock(ended) }); index >= 0 {
			RowLog{store: s, logState: log}.copyOut(index)
			s.makeRoom()
		}
	}
	s.borrowedBytes -= ended.batch.Bytes
	ended.batch.Release()
}
