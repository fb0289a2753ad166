package series

import (
	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// Stamping says which times depend on earlier rows.
type Stamping struct {
	Numbered              bool             // the time is the row's number in its series
	ResolvesFolds         bool             // each series decides between the two instants of a reading that the clock shows twice
	AllowsUnresolvedFolds bool             // it is no fault if a series leaves that choice unclear
	Range                 *table.Range     // nil for all times
	Hours                 *condition.Hours // nil for the whole day
	Axis                  timestamp.Axis   // of the Hours

	// Cadence, if set, turns the row numbers into times. Bad rows are counted too, so Grouping.KeepsBadRows must be set.
	Cadence *timestamp.Cadence

	// Calendar, if it has a cycle, completes readings that lack their year. That needs a single lane, with rows in input order.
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

// Stamper sets the times that depend on earlier rows. It belongs to one lane, and must get the batches in input order.
type Stamper struct {
	Stamping

	rowCounts table.BySeries[int64]
	folds     table.BySeries[foldState]
	rollover  rollover
	hours     *condition.HoursMatcher // made on first use

	// These are reused for the results of the steps that drop rows.
	goodRuns     []table.Run
	matchingRuns []table.Run
	runsInRange  []table.Run
}

// StampError is a row whose time cannot be set. The fault may show only at a later row.
type StampError struct {
	Row     *table.RowError
	ShownAt int64 // the position of the row at which the fault shows
}

func (e *StampError) Error() string { return e.Row.Error() }

func (e *StampError) Unwrap() error { return e.Row }

// Stamp sets a batch's times. It returns the runs without the rows that prove to be unwanted, valid until the next call.
// With a *StampError, it still returns the rows before ShownAt, since the caller may find an earlier fault in them.
// Under Numbered, the batch must have room for its times.
func (s *Stamper) Stamp(b *table.Batch, runs []table.Run) ([]table.Run, error) {
	if len(b.Times) == 0 && s.Cadence == nil {
		return runs, nil
	}
	var firstErr *StampError
	if s.LacksYear() {
		if problem := s.completeReadings(b, runs); problem != nil {
			firstErr = &StampError{Row: problem, ShownAt: problem.Position}
			runs = b.RunsBefore(runs, firstErr.ShownAt)
		}
	}
	changesTimes := s.Numbered || s.LacksYear() || len(b.Folds) > 0
	switch {
	case s.Cadence != nil:
		runs, firstErr = s.stampByCadence(b, runs)
	case s.Numbered:
		for _, run := range runs {
			s.stampRowNumbers(b, run)
		}
	}
	if b.IsFiltered && s.NeedsUnmatchedRows() {
		runs = s.withoutDropped(b, runs)
	}
	if s.ResolvesFolds && !s.Numbered {
		for _, run := range runs {
			firstErr = shownEarlier(firstErr, s.resolveFolds(b, run, changesTimes))
		}
	}
	if changesTimes {
		runs = s.withinRange(b, runs)
	}
	if firstErr != nil {
		return b.RunsBefore(runs, firstErr.ShownAt), firstErr
	}
	return runs, nil
}

func (s *Stamper) withoutDropped(b *table.Batch, runs []table.Run) []table.Run {
	s.matchingRuns = s.matchingRuns[:0]
	for _, run := range runs {
		s.matchingRuns = appendWanted(s.matchingRuns, b.Times, run, func(i int32) bool { return !b.Dropped[b.Index[i]] })
	}
	return s.matchingRuns
}

func (s *Stamper) withinRange(b *table.Batch, runs []table.Run) []table.Run {
	span := table.AllTime
	if s.Range != nil {
		span = *s.Range
	}
	s.runsInRange = s.runsInRange[:0]
	for _, run := range runs {
		switch {
		case s.Numbered && s.Range == nil && s.Hours == nil:
			run.Rising = true
			s.runsInRange = append(s.runsInRange, run)
		case s.Hours == nil:
			s.runsInRange = AppendWithin(s.runsInRange, b.Times, run, span)
		default:
			s.runsInRange = appendWanted(s.runsInRange, b.Times, run, func(i int32) bool { return s.isWantedTime(b.Times[i]) })
		}
	}
	return s.runsInRange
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
	var firstErr *table.RowError
	for series := range s.folds.Len() {
		firstErr = earlierOf(firstErr, s.folds.At(series).unsettled)
	}
	return firstErr
}

// isWantedTime reports whether a time lies within the Range and the Hours.
func (s *Stamper) isWantedTime(t int64) bool {
	if s.Hours != nil && s.hours == nil {
		s.hours = s.Hours.NewMatcher(s.Axis)
	}
	return (s.Range == nil || s.Range.Holds(t)) && (s.hours == nil || s.hours.Holds(t))
}

// resolveFolds takes a run through its series' foldState, which moves the repeated readings to the right instants.
func (s *Stamper) resolveFolds(b *table.Batch, run table.Run, visitsEveryRow bool) *StampError {
	state := s.folds.At(run.Series)
	for i := int(run.From); i < int(run.To); i++ {
		// With no repeated reading in the batch, a rising run changes the state only by its first row and its last three.
		if !visitsEveryRow && run.Rising && i > int(run.From) {
			i = max(i, int(run.To)-3)
		}
		t := b.Times[i]
		repeat := b.Repeat(b.Index[i])
		var problem *table.RowError
		switch {
		case repeat > 0:
			isWanted := !s.AllowsUnresolvedFolds && (s.isWantedTime(t) || s.isWantedTime(t+repeat))
			problem = state.seeRepeated(&b.Rows, i, repeat, isWanted)
		case t != table.NoTime && s.isWantedTime(t):
			problem = state.seeUnique(t)
		}
		if problem != nil {
			return &StampError{Row: problem, ShownAt: b.Position(i)}
		}
	}
	return nil
}
