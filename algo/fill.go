package algo

import (
	"fmt"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Fill is how the empty windows between two others are written.
type Fill struct {
	Method FillMethod // empty to leave them out
	Limit  int64      // longer runs stay out; negative if it was not given
	Grid   windowing.Grid
	Axis   timestamp.Axis
}

// FillMethod is what goes into the cells of an empty window.
type FillMethod string

// The methods.
const (
	FillNull     FillMethod = "null"
	FillPrevious FillMethod = "previous"
	FillLinear   FillMethod = "linear"
)

// longestFill keeps one stray date from building a grid of billions of rows.
const longestFill = 1_000_000

// eachStart visits the windows from one start up to another, until visit has had enough.
func (f *Fill) eachStart(from, to int64, visit func(start int64) bool) {
	var windows []windowing.Bounds
	for start := from; start < to && visit(start); start = windows[0].Last + 1 {
		// Windows between two that fit cannot overflow.
		windows, _, _ = f.Grid.Open(windows[:0], start, start)
	}
}

func (s *resampleSeries) fill(before, after *windowRow) error {
	from, to, limit := before.window.End, after.window.Start, s.Fill.Limit
	if limit < 0 {
		limit = longestFill
	}
	count := int64(0)
	s.Fill.eachStart(from, to, func(int64) bool {
		count++
		return count <= limit
	})
	switch {
	case count > limit && s.Fill.Limit < 0:
		return fault.Data(fmt.Sprintf("--fill: there are more than 1,000,000 empty windows from %s to %s; --fill-limit K leaves out the runs longer than K",
			s.Fill.Axis.Format(from), s.Fill.Axis.Format(to)))
	case count > limit || count == 0:
		return nil
	}
	window, results := after.window, make([]Result, len(s.Outputs))
	s.Fill.eachStart(from, to, func(start int64) bool {
		done, whole := uint64(start-before.window.Start), uint64(to-before.window.Start)
		for i, output := range s.Outputs {
			switch a, b := before.results[i], after.results[i]; {
			case output.Function.Counts:
				results[i] = integerResult(0)
			case s.Fill.Method == FillPrevious:
				results[i] = a
			case s.Fill.Method == FillLinear && a.Kind == table.Number && b.Kind == table.Number:
				results[i] = floatResult(between(a.Number.Near, b.Number.Near, done, whole))
			}
		}
		window.Start = start
		s.write(&window, results)
		return true
	})
	return nil
}
