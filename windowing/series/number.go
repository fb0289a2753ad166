package series

import (
	"cmp"
	"errors"
	"slices"

	"tsthin/internal/table"
)

// How a Stamper makes times from the numbers of the rows.

var errBeyondTicks = errors.New("that --rate gives this row does not fit 64 bits")

func (s *Stamper) number(b *table.Batch, run table.Run) {
	rows := s.rows.At(run.Series)
	for i := run.From; i < run.To; i++ {
		b.Times[i] = *rows
		*rows++
	}
}

// pace sets the times by the Cadence, and returns the runs without the bad rows, which have taken their turns.
func (s *Stamper) pace(b *table.Batch, runs []table.Run) ([]table.Run, *StampError) {
	var first *StampError
	// A line that has no cells belongs to a known series only if there is just one. Its rows are then one run, in input order.
	if len(b.Keys) == 0 {
		rest := table.Run{To: int32(b.Len)}
		for _, bad := range b.Bad {
			if bad.Unsplit && int(bad.Row) <= b.Len {
				first = shownEarlier(first, s.paceRun(b, table.Run{From: rest.From, To: bad.Row}))
				*s.rows.At(0)++
				rest.From = bad.Row
			}
		}
		first = shownEarlier(first, s.paceRun(b, rest))
	} else {
		for _, run := range runs {
			first = shownEarlier(first, s.paceRun(b, run))
		}
	}
	if len(b.Bad) == 0 {
		return runs, first
	}
	s.sound = s.sound[:0]
	for _, run := range runs {
		s.sound = appendWanted(s.sound, b.Times, run, func(i int32) bool { return !isBad(b, b.Index[i]) })
	}
	return s.sound, first
}

func (s *Stamper) paceRun(b *table.Batch, run table.Run) *StampError {
	rows := s.rows.At(run.Series)
	filled := s.Cadence.Fill(b.Times[run.From:run.To], *rows)
	*rows += int64(run.Len())
	if filled == run.Len() {
		return nil
	}
	i := int(run.From) + filled
	problem := &table.RowError{Place: b.Place(i), Position: b.Position(i), Time: table.NoTime, Problem: errBeyondTicks}
	return &StampError{Row: problem, ShownAt: problem.Position}
}

// isBad reports whether one of the source's rows is among the batch's bad ones.
func isBad(b *table.Batch, row int32) bool {
	after, _ := slices.BinarySearchFunc(b.Bad, row+1, func(bad table.BadRow, row int32) int { return cmp.Compare(bad.Row, row) })
	// Lines that have no cells come before the row whose number they bear.
	return after > 0 && b.Bad[after-1].Row == row && !b.Bad[after-1].Unsplit
}
