package series

import (
	"errors"
	"math"

	"tsthin/internal/table"
)

// When the clocks are set back, they show each reading of one hour twice. That is a fold. A series tells
// the two apart only if it steps back once within that hour, and nowhere else.

var (
	errUnsettled = errors.New("is a clock reading that occurs twice in the zone of --input-tz, " +
		"and its series does not show which is meant by stepping back once " +
		"in that hour and rising elsewhere; give --ambiguous earlier or later")
	errAmongDuplicates = errors.New("is a clock reading that occurs twice, among times " +
		"that repeat anyway; give --by for separate series, or --ambiguous")
)

// foldState follows one series through the repeated hours.
type foldState struct {
	previous         int64 // as read: a repeated reading counts as its first instant
	step             int64 // from the reading before previous to previous
	started          bool
	inHour           bool // previous is a repeated reading
	setBack          bool // the series has stepped back within this hour
	isDuplicate      bool // previous came more than once
	followsDuplicate bool // so did the time before it
	fellElsewhere    bool // the series has stepped back somewhere else

	first     *table.RowError // the first repeated reading that is wanted
	unsettled *table.RowError // the first one of this hour, until the series steps back
}

func (s *foldState) stepTo(t int64) int64 {
	if !s.started {
		return math.MaxInt64
	}
	return t - s.previous
}

func (s *foldState) advance(t, step int64) {
	if step != 0 {
		s.followsDuplicate = s.isDuplicate
	}
	s.isDuplicate = step == 0
	s.previous = t
	s.step = step
	s.started = true
}

// seeUnique takes a reading that occurs only once.
func (s *foldState) seeUnique(t int64) *table.RowError {
	step := s.stepTo(t)
	s.fellElsewhere = s.fellElsewhere || step < 0
	s.inHour = false
	s.advance(t, step)
	return s.check(true)
}

// seeRepeated takes the i-th row, and moves it to its second instant once the clock has been set back.
// A reading that is not wanted under either instant only serves as evidence.
func (s *foldState) seeRepeated(rows *table.Rows, i int, repeat int64, wanted bool) *table.RowError {
	t := rows.Times[i]
	step := s.stepTo(t)
	staysInHour := s.inHour && -repeat < step && step < repeat
	// Hourly data cannot step back within the hour. It shows the fold as one reading twice.
	repeatsHourly := step == 0 && s.step >= repeat
	switch {
	case !staysInHour:
		s.fellElsewhere = s.fellElsewhere || step < 0
		s.setBack = false
	case repeatsHourly && s.followsDuplicate && wanted:
		return rows.ErrorAt(i, errAmongDuplicates)
	case step < 0 || repeatsHourly:
		s.fellElsewhere = s.fellElsewhere || s.setBack
		s.setBack = true
		s.unsettled = nil
	}
	if problem := s.check(!staysInHour); problem != nil {
		return problem
	}
	opensHour := !s.setBack && s.unsettled == nil
	if wanted && (s.first == nil || opensHour) {
		s.remember(rows.ErrorAt(i, errUnsettled))
	}
	s.inHour = true
	s.advance(t, step)
	if s.setBack {
		rows.Times[i] += repeat
	}
	return s.check(false)
}

func (s *foldState) remember(reading *table.RowError) {
	if s.first == nil {
		s.first = reading
	}
	if !s.setBack {
		s.unsettled = reading
	}
}

// check returns the reading that is now known to be unclear, or nil.
func (s *foldState) check(hourHasEnded bool) *table.RowError {
	switch {
	case hourHasEnded && s.unsettled != nil:
		return s.unsettled
	case s.fellElsewhere && s.first != nil:
		return s.first
	}
	return nil
}
