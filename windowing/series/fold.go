package series

import (
	"errors"
	"math"

	"tsthin/internal/table"
)

// When daylight saving ends, the clock passes through one hour twice. A reading in that hour is a fold, and has two instants.
// A series shows which instant is meant by stepping back. In 02:20, 02:50, 02:10, 02:40, the first two readings
// belong to the first pass through the hour, and the others to the second pass.
// That evidence counts only if the series steps back exactly once within the hour, and nowhere else.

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
	secondPass           // the series has stepped back, so its readings mean their second instants
)

// foldState follows one series through the repeated hours.
type foldState struct {
	previous         lastReading
	pass             foldPass
	hasStrayStepBack bool // the series has stepped back where no fold explains it, so its steps prove nothing

	// These two errors are made in advance, since their rows are gone by the time a later row shows the fault.
	firstRepeated *table.RowError // for the series' first repeated reading, in case of a stray step back
	unsettled     *table.RowError // for the first reading of this first pass, in case no second pass follows
}

// seeUnique takes a reading that occurs only once. It returns the error for an earlier reading that now proves unclear, or nil.
func (s *foldState) seeUnique(t int64) *table.RowError {
	problem := s.leaveHour(s.previous.stepTo(t))
	s.previous.advance(t)
	return problem
}

// seeRepeated takes the i-th row, whose reading occurs again repeat ticks later. If the series is in its second pass,
// the row is moved to that second instant. isWanted is false for a row that is to get no error of its own,
// and only serves as evidence for the others. The result is the error for a reading that now proves unclear, or nil.
func (s *foldState) seeRepeated(rows *table.Rows, i int, repeat int64, isWanted bool) *table.RowError {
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
	case repeatsHourly && s.previous.followsDuplicate && isWanted:
		return rows.ErrorAt(i, errAmongDuplicates)
	case repeatsHourly, step < 0:
		s.startSecondPass()
	}
	s.previous.advance(t)
	if isWanted {
		s.prepareErrors(rows, i)
	}
	if s.pass == secondPass {
		rows.Times[i] += repeat
	}
	return s.strayStepError()
}

// leaveHour takes a step between two readings that do not lie in the same repeated hour. It returns an error
// if the series leaves such an hour without a second pass, or if a stray step back makes a repeated reading unclear.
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

// startSecondPass takes a step back within the repeated hour. Only the first such step is explained by the clock.
func (s *foldState) startSecondPass() {
	if s.pass == secondPass {
		s.hasStrayStepBack = true
	}
	s.pass = secondPass
	s.unsettled = nil
}

// prepareErrors sets firstRepeated and unsettled to errors for the i-th row, unless an earlier row has set them.
func (s *foldState) prepareErrors(rows *table.Rows, i int) {
	if s.firstRepeated == nil {
		s.firstRepeated = rows.ErrorAt(i, errUnsettled)
	}
	if s.pass == firstPass && s.unsettled == nil {
		s.unsettled = rows.ErrorAt(i, errUnsettled)
	}
}

// strayStepError returns the error for the first repeated reading if a stray step back has made it unclear, or nil.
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
	followsDuplicate bool // the previous distinct reading came more than once, as in 01:00, 01:00, 02:00
}

// stepTo returns the step to the next reading. For a series' first reading, it returns the largest possible step.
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
