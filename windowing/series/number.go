package series

import (
	"cmp"
	"errors"
	"slices"

	"tsthin/internal/table"
)

// How a Stamper makes times from the numbers of the rows.

var errTimeOverflows = errors.New("that --rate gives this row does not fit 64 bits")

func (s *Stamper) stampRowNumbers(b *table.Batch, run table.Run) {
	rowCount := s.rowCounts.At(run.Series)
	for i := run.From; i < run.To; i++ {
		b.Times[i] = *rowCount
		*rowCount++
	}
}

// stampByCadence sets the times from the row numbers, by the Cadence. A bad row uses up a time like any other row,
// but is left out of the runs that are returned.
func (s *Stamper) stampByCadence(b *table.Batch, runs []table.Run) ([]table.Run, *StampError) {
	var firstErr *StampError
	// An unsplit line has no key, so it can use up a time only if the input is a single series.
	// The batch's rows are then one run, in input order.
	if len(b.Keys) == 0 {
		rest := table.Run{To: int32(b.Len)}
		for _, bad := range b.Bad {
			if bad.Unsplit && int(bad.Row) <= b.Len {
				firstErr = shownEarlier(firstErr, s.stampRunByCadence(b, table.Run{From: rest.From, To: bad.Row}))
				*s.rowCounts.At(0)++
				rest.From = bad.Row
			}
		}
		firstErr = shownEarlier(firstErr, s.stampRunByCadence(b, rest))
	} else {
		for _, run := range runs {
			firstErr = shownEarlier(firstErr, s.stampRunByCadence(b, run))
		}
	}
	if len(b.Bad) == 0 {
		return runs, firstErr
	}
	s.goodRuns = s.goodRuns[:0]
	for _, run := range runs {
		s.goodRuns = appendWanted(s.goodRuns, b.Times, run, func(i int32) bool { return !isBad(b, b.Index[i]) })
	}
	return s.goodRuns, firstErr
}

func (s *Stamper) stampRunByCadence(b *table.Batch, run table.Run) *StampError {
	rowCount := s.rowCounts.At(run.Series)
	filled := s.Cadence.Fill(b.Times[run.From:run.To], *rowCount)
	*rowCount += int64(run.Len())
	if filled == run.Len() {
		return nil
	}
	i := int(run.From) + filled
	problem := &table.RowError{Place: b.Place(i), Position: b.Position(i), Time: table.NoTime, Problem: errTimeOverflows}
	return &StampError{Row: problem, ShownAt: problem.Position}
}

// isBad reports whether one of the source's rows is among the batch's bad ones.
func isBad(b *table.Batch, row int32) bool {
	after, _ := slices.BinarySearchFunc(b.Bad, row+1, func(bad table.BadRow, row int32) int { return cmp.Compare(bad.Row, row) })
	// An unsplit line has the same Row as the row below it, and comes first in b.Bad. So only the last such entry matters.
	return after > 0 && b.Bad[after-1].Row == row && !b.Bad[after-1].Unsplit
}
