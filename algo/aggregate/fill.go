package aggregate

import (
	"fmt"
	"math"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Fill holds the settings of --fill, which says what to write for the windows in which a column has no value.
type Fill struct {
	Method FillMethod // empty to leave out the windows without a row
	Limit  int64      // --fill-limit: the most consecutive windows that are filled; negative for no limit
	Grid   windowing.Grid
	Axis   timestamp.Axis

	lag int64 // the grid's windowing.Traits.Lag; newFiller sets it
}

// FillMethod is the value of --fill.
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
	byMethod        filling = iota // the function's previous result, repeated or interpolated
	withZero                       // nothing has happened, so there is nothing to add up
	withLatest                     // the column's latest value
	withLatestFloat                // the column's latest value as a float
)

// longestFill is the most consecutive empty windows that are written without --fill-limit.
// It keeps one wrong date from producing billions of rows.
const longestFill = 1_000_000

// givesValues reports whether cells get anything but null.
func (f *Fill) givesValues() bool { return f.Method == FillPrevious || f.Method == FillLinear }

func (f *Fill) isTooLong(windows int64) bool { return f.Limit >= 0 && windows > f.Limit }

// windowAt returns the bounds of the window that holds a time. If they do not fit 64 bits, it returns those of the tick t.
func (f *Fill) windowAt(t int64) (start, end int64) {
	var buffer [1]windowing.Bounds
	windows, _, err := f.Grid.Open(buffer[:0], math.MinInt64, t)
	if err != nil || len(windows) == 0 {
		return t, max(t, t+1)
	}
	return windows[0].Label, windows[0].Last + 1 - f.lag
}

// eachWindow visits the windows that start from one time up to another, until visit returns false.
// from must be the start of a window.
func (f *Fill) eachWindow(from, to int64, visit func(start, end int64) bool) {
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

// count counts the windows that eachWindow visits, but stops at limit+1.
func (f *Fill) count(from, to, limit int64) int64 {
	windows := int64(0)
	f.eachWindow(from, to, func(_, _ int64) bool {
		windows++
		return windows <= limit
	})
	return windows
}

// countForLimit counts windows only as far as isTooLong needs. Without --fill-limit, it returns zero.
func (f *Fill) countForLimit(from, to int64) int64 {
	if f.Limit < 0 {
		return 0
	}
	return f.count(from, to, f.Limit)
}

// checkLongestFill fails if more than longestFill windows lie between two times, unless --fill-limit is given.
func (f *Fill) checkLongestFill(from, to int64) error {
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

// hole is a sequence of consecutive windows in which the column of one output has no value.
type hole struct {
	before, after anchor // the results next to the hole; null where there is none, or none yet
	windows       int64  // its length, which is right only as far as isTooLong needs
	ended         bool   // it can grow no further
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

// result returns what a function gives for the window that begins at start, within a hole. The hole is nil under FillNull.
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
	between := number.Interpolate
	if function.between != nil {
		between = function.between
	}
	return floatResult(between(h.before.result.number.Float, h.after.result.number.Float, done, whole))
}
