package series

import (
	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Stamping says which times depend on earlier rows.
type Stamping struct {
	Numbered      bool // the time is the row's number in its series
	ResolvesFolds bool // each series decides between the two instants of a reading that the clock shows twice
	Lenient       bool // such a reading that stays unclear is no fault
	Range         *table.Range
	Hours         *condition.Hours // nil for the whole day
	Axis          timestamp.Axis   // of the Hours

	// Cadence, if set, makes times of the numbers. Bad rows are counted too, so the batches must have kept them.
	Cadence *timestamp.Cadence

	// Calendar, if it has a cycle, completes readings that lack their year. That takes one lane, and rows in input order.
	Calendar       timestamp.Calendar
	Zone           *timestamp.Zone // of those readings; nil takes them as UTC
	Earlier, Later bool            // which instant they have, if the clock shows them twice
}

// LacksYear reports whether the readings lack their year.
func (s Stamping) LacksYear() bool { return s.Calendar.Cycle != timestamp.NoCycle }

// NeedsUnmatchedRows reports whether the times depend on the rows that --where drops, too. The Stamper then drops those.
func (s Stamping) NeedsUnmatchedRows() bool { return s.Numbered || s.LacksYear() }

// IsNeeded reports whether any time depends on earlier rows.
func (s Stamping) IsNeeded() bool { return s.Numbered || s.ResolvesFolds || s.LacksYear() }

// Stamper sets those times for one lane. It takes batches in order.
type Stamper struct {
	Stamping

	rows     table.BySeries[int64]
	folds    table.BySeries[foldState]
	rollover rollover
	hours    *condition.HoursMatcher // made on first use
	sound    []table.Run
	matching []table.Run
	within   []table.Run
}

// StampError is a time that cannot be set. That may show only at a later row.
type StampError struct {
	Row     *table.RowError
	ShownAt int64 // the position of that later row
}

func (e *StampError) Error() string { return e.Row.Error() }

func (e *StampError) Unwrap() error { return e.Row }

// Stamp returns the runs without the rows that prove to lie outside the range. They last until its next call.
// With a *StampError, it returns the rows before the one that shows it, which may hold an earlier fault.
// Under Numbered, the batch must have room for its times.
func (s *Stamper) Stamp(b *table.Batch, runs []table.Run) ([]table.Run, error) {
	if len(b.Times) == 0 && s.Cadence == nil {
		return runs, nil
	}
	var first *StampError
	if s.LacksYear() {
		if problem := s.complete(b, runs); problem != nil {
			first = &StampError{Row: problem, ShownAt: problem.Position}
			runs = b.RunsBefore(runs, first.ShownAt)
		}
	}
	changesTimes := s.Numbered || s.LacksYear() || len(b.Folds) > 0
	switch {
	case s.Cadence != nil:
		runs, first = s.pace(b, runs)
	case s.Numbered:
		for _, run := range runs {
			s.number(b, run)
		}
	}
	if b.IsFiltered && s.NeedsUnmatchedRows() {
		runs = s.withoutDropped(b, runs)
	}
	if s.ResolvesFolds && !s.Numbered {
		for _, run := range runs {
			first = shownEarlier(first, s.resolveFolds(b, run, changesTimes))
		}
	}
	if changesTimes {
		runs = s.withinRange(b, runs)
	}
	if first != nil {
		return b.RunsBefore(runs, first.ShownAt), first
	}
	return runs, nil
}

func (s *Stamper) withoutDropped(b *table.Batch, runs []table.Run) []table.Run {
	s.matching = s.matching[:0]
	for _, run := range runs {
		s.matching = appendWanted(s.matching, b.Times, run, func(i int32) bool { return !b.Dropped[b.Index[i]] })
	}
	return s.matching
}

func (s *Stamper) withinRange(b *table.Batch, runs []table.Run) []table.Run {
	span := table.AllTime
	if s.Range != nil {
		span = *s.Range
	}
	s.within = s.within[:0]
	for _, run := range runs {
		switch {
		case s.Numbered && s.Range == nil && s.Hours == nil:
			run.Rising = true
			s.within = append(s.within, run)
		case s.Hours == nil:
			s.within = AppendWithin(s.within, b.Times, run, span)
		default:
			s.within = appendWanted(s.within, b.Times, run, func(i int32) bool { return s.holds(b.Times[i]) })
		}
	}
	return s.within
}

func shownEarlier(a, b *StampError) *StampError {
	if a == nil || b != nil && b.ShownAt < a.ShownAt {
		return b
	}
	return a
}

func earlierOf(a, b *table.RowError) *table.RowError {
	if a == nil || b != nil && b.Position < a.Position {
		return b
	}
	return a
}

// UnresolvedFold returns the error for the first repeated reading that no later row has settled, or nil.
func (s *Stamper) UnresolvedFold() *table.RowError {
	var first *table.RowError
	for series := range s.folds.Len() {
		first = earlierOf(first, s.folds.At(series).unsettled)
	}
	return first
}

// holds reports whether a time lies within the range and the hours.
func (s *Stamper) holds(t int64) bool {
	if s.Hours != nil && s.hours == nil {
		s.hours = s.Hours.NewMatcher(s.Axis)
	}
	return (s.Range == nil || s.Range.Holds(t)) && (s.hours == nil || s.hours.Holds(t))
}

func (s *Stamper) resolveFolds(b *table.Batch, run table.Run, everyRow bool) *StampError {
	state := s.folds.At(run.Series)
	for i := int(run.From); i < int(run.To); i++ {
		// With no repeated reading in the batch, a rising run changes the state only by its first row and its last three.
		if !everyRow && run.Rising && i > int(run.From) {
			i = max(i, int(run.To)-3)
		}
		t := b.Times[i]
		repeat := b.Repeat(b.Index[i])
		var problem *table.RowError
		switch {
		case repeat > 0:
			isWanted := !s.Lenient && (s.holds(t) || s.holds(t+repeat))
			problem = state.seeRepeated(&b.Rows, i, repeat, isWanted)
		case t != table.NoTime && s.holds(t):
			problem = state.seeUnique(t)
		}
		if problem != nil {
			return &StampError{Row: problem, ShownAt: b.Position(i)}
		}
	}
	return nil
}
