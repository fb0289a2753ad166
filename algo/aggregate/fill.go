package aggregate

import (
	"fmt"
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Fill is how the windows in which a column has no value are written.
type Fill struct {
	Method FillMethod // empty to leave out the windows without a row
	Limit  int64      // longer runs are not filled; negative if it was not given
	Grid   windowing.Grid
	Axis   timestamp.Axis

	lag int64 // of the grid; the filler sets it
}

// FillMethod is what goes into the cells of such a window.
type FillMethod string

// The methods.
const (
	FillNull     FillMethod = "null"
	FillPrevious FillMethod = "previous"
	FillLinear   FillMethod = "linear"
)

// filling is what a function gives, under FillPrevious and FillLinear, for a window without a value.
type filling uint8

const (
	byMethod      filling = iota // its result before, repeated or interpolated
	withZero                     // nothing has happened, so there is nothing to add up
	withHeld                     // the column's latest value
	withHeldFloat                // the same, for a function that gives floats
)

// longestFill keeps one stray date from building a grid of billions of rows.
const longestFill = 1_000_000

// givesValues reports whether cells get anything but null.
func (f *Fill) givesValues() bool { return f.Method == FillPrevious || f.Method == FillLinear }

func (f *Fill) isTooLong(windows int64) bool { return f.Limit >= 0 && windows > f.Limit }

// windowAt returns the bounds of the window that holds a time. Those that do not fit 64 bits are cut to the time itself.
func (f *Fill) windowAt(t int64) (start, end int64) {
	var room [1]windowing.Bounds
	windows, _, err := f.Grid.Open(room[:0], math.MinInt64, t)
	if err != nil || len(windows) == 0 {
		return t, max(t, t+1)
	}
	return windows[0].Label, windows[0].Last + 1 - f.lag
}

// eachStart visits the windows from one start up to another, until visit returns false.
func (f *Fill) eachStart(from, to int64, visit func(start, end int64) bool) {
	var windows []windowing.Bounds
	start := from
	for start < to {
		windows, _, _ = f.Grid.Open(windows[:0], start+f.lag, start+f.lag)
		if len(windows) == 0 {
			return // The window does not fit 64 bits.
		}
		end := windows[0].Last + 1 - f.lag
		if !visit(start, end) {
			return
		}
		start = end
	}
}

// count counts the windows from one start up to another, but stops once they are more than most.
func (f *Fill) count(from, to, most int64) int64 {
	windows := int64(0)
	f.eachStart(from, to, func(_, _ int64) bool {
		windows++
		return windows <= most
	})
	return windows
}

// countForLimit counts only as far as it takes to tell a run that is too long.
func (f *Fill) countForLimit(from, to int64) int64 {
	if f.Limit < 0 {
		return 0
	}
	return f.count(from, to, f.Limit)
}

// refuseStray fails on a run of empty windows that is longer than anyone is likely to want.
func (f *Fill) refuseStray(from, to int64) error {
	if f.Limit >= 0 || f.count(from, to, longestFill) <= longestFill {
		return nil
	}
	return fault.Data(fmt.Sprintf(
		"--fill: there are more than 1,000,000 empty windows from %s to %s; --fill-limit K leaves out the runs longer than K",
		f.Axis.Format(from), f.Axis.Format(to)))
}

// anchor is a result that a hole is filled from, and the start of its window.
type anchor struct {
	result result
	start  int64
}

// hole is a run of windows in which the column of one output has no value.
type hole struct {
	before, after anchor // null at the ends of the series
	windows       int64  // counted only under a limit
	ended         bool
}

// canFill reports whether no later window can change what goes into a hole.
func (f *Fill) canFill(h *hole, function *Function) bool {
	staysNull := function.filling != withZero && h.before.result.isNull()
	if h.ended || function.Counts || f.isTooLong(h.windows) || staysNull {
		return true
	}
	mayGrowTooLong := f.Limit >= 0
	interpolates := f.Method == FillLinear && function.filling == byMethod && h.before.result.isNumber()
	return !mayGrowTooLong && !interpolates
}

// result returns the result of a window in a hole. The hole is nil under FillNull.
func (f *Fill) result(h *hole, function *Function, start int64) result {
	switch {
	case function.Counts:
		return integerResult(0)
	case h == nil || f.isTooLong(h.windows):
		return result{}
	case function.filling == withZero:
		return integerResult(0)
	case function.filling != byMethod || f.Method == FillPrevious:
		return h.before.result
	case !h.before.result.isNumber() || !h.after.result.isNumber():
		return result{}
	}
	done := uint64(start - h.before.start)
	whole := uint64(h.after.start - h.before.start)
	between := number.Between
	if function.between != nil {
		between = function.between
	}
	return floatResult(between(h.before.result.number.Float, h.after.result.number.Float, done, whole))
}
