package series

import (
	"errors"
	"math"

	"tsthin/internal/table"
)

// When the clocks are set back, they pass through one hour twice. That is a fold. A series tells
// the two passes apart only if it steps back once within that hour, and nowhere else.

var (
	errUnsettled = errors.New("is a clock reading that occurs twice in the zone of --input-tz, " +
		"and its series does not show which is meant by stepping back once " +
		"in that hour and rising elsewhere; give --ambiguous earlier or later")
	errAmongDuplicates = errors.New("is a clock reading that occurs twice, among times " +
		"that repeat anyway; give --by for separate series, or --ambiguous")
)

// foldPass says which pass through a repeated hour a series is in.
type foldPass uint8

const (
	outsideFold foldPass = iota
	firstPass            // the series has not stepped back in this hour yet
	secondPass           // it has, so its readings mean their second instants
)

// foldState follows one series through the repeated hours.
type foldState struct {
	previous         lastReading
	pass             foldPass
	hasStrayStepBack bool // the series has stepped back where no fold explains it, so its steps prove nothing

	// These two are errors made in advance, since their rows are gone when a later row shows the fault.
	firstRepeated *table.RowError // for the series' first repeated reading, in case of a stray step back
	unsettled     *table.RowError // for the first reading of this first pass, in case no second pass follows
}

// seeUnique takes a reading that occurs only once. It returns the earlier reading that now proves unclear, or nil.
func (s *foldState) seeUnique(t int64) *table.RowError {
	problem := s.leaveHour(s.previous.stepTo(t))
	s.previous.advance(t)
	return problem
}

// seeRepeated takes the i-th row, whose reading comes again after repeat. In the second pass, it moves the row
// to that instant. A row that is not wanted under either instant only serves as evidence for the others.
// It returns the reading that now proves unclear, or nil.
func (s *foldState) seeRepeated(rows *table.Rows, i int, repeat int64, wanted bool) *table.RowError {
	t := rows.Times[i]
	step := s.previous.stepTo(t)
	entersHour := s.pass == outsideFold || step <= -repeat || step >= repeat
	// Hourly data cannot step back within the hour. It shows the fold as one reading twice.
	repeatsHourly := step == 0 && s.previous.step >= repeat
	switch {
	case entersHour:
		if problem := s.leaveHour(step); problem != nil {
			return problem
		}
		s.pass = firstPass
	case repeatsHourly && s.previous.followsDuplicate && wanted:
		return rows.ErrorAt(i, errAmongDuplicates)
	case repeatsHourly, step < 0:
		s.startSecondPass()
	}
	s.previous.advance(t)
	if wanted {
		s.prepareErrors(rows, i)
	}
	if s.pass == secondPass {
		rows.Times[i] += repeat
	}
	return s.strayStepError()
}

// leaveHour takes a step that does not stay within one repeated hour.
// It is a fault if the series was in such an hour, and never came to the second pass.
func (s *foldState) leaveHour(step int64) *table.RowError {
	s.pass = outsideFold
	if step < 0 {
		s.hasStrayStepBack = true
	}
	if s.unsettled != nil {
		return s.unsettled
	}
	return s.strayStepError()
}

// startSecondPass takes a step back within the hour. The fold explains only one of those.
func (s *foldState) startSecondPass() {
	if s.pass == secondPass {
		s.hasStrayStepBack = true
	}
	s.pass = secondPass
	s.unsettled = nil
}

// prepareErrors makes those errors for the i-th row that no earlier row has made.
func (s *foldState) prepareErrors(rows *table.Rows, i int) {
	if s.firstRepeated == nil {
		s.firstRepeated = rows.ErrorAt(i, errUnsettled)
	}
	if s.pass == firstPass && s.unsettled == nil {
		s.unsettled = rows.ErrorAt(i, errUnsettled)
	}
}

// strayStepError returns the first repeated reading if a stray step back has made it unclear, or nil.
func (s *foldState) strayStepError() *table.RowError {
	if s.hasStrayStepBack {
		return s.firstRepeated
	}
	return nil
}

// lastReading is a series' latest clock reading, and how the series came to it.
type lastReading struct {
	time             int64 // a repeated reading counts as its first instant
	step             int64 // from the row before
	exists           bool
	followsDuplicate bool // the last time that differs from this one came more than once
}

// stepTo returns the step to the next reading. That to a series' first reading is endless.
func (r *lastReading) stepTo(t int64) int64 {
	if !r.exists {
		return math.MaxInt64
	}
	return t - r.time
}

func (r *lastReading) advance(t int64) {
	step := r.stepTo(t)
	if step != 0 {
		r.followsDuplicate = r.exists && r.step == 0
	}
	r.time = t
	r.step = step
	r.exists = true
}
