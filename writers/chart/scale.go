package chart

import (
	"math"
	"slices"

	"tsthin/internal/number"
)

// scale maps a panel's values to heights from 0 to 1.
type scale struct {
	low, high float64
	empty     bool // there is no finite value
	log       bool
	floor     float64 // the height at which low is drawn
}

// hasMarksBelow reports whether the scale leaves room below low, for the marks of Panel.NotPositive.
func (s scale) hasMarksBelow() bool { return s.floor > 0 }

func (c *Chart) scaleOf(panel *Panel) scale {
	const roomForMarks = 0.15
	s := scale{low: math.Inf(1), high: math.Inf(-1), log: c.Log}
	for _, line := range panel.Lines {
		for _, point := range line {
			if number.IsFinite(point.Value) {
				s.low = min(s.low, point.Value)
				s.high = max(s.high, point.Value)
			}
		}
	}
	s.empty = s.low > s.high
	if slices.ContainsFunc(panel.NotPositive, func(times []int64) bool { return len(times) > 0 }) {
		s.floor = roomForMarks
	}
	return s
}

// y returns the height of a value. A constant line lies in the middle.
func (s scale) y(v float64) float64 {
	share := 0.5
	if whole := s.aboveLow(s.high); whole > 0 {
		share = s.aboveLow(v) / whole
	}
	return s.floor + share*(1-s.floor)
}

// aboveLow returns how far a value is from the lowest, in a unit that suits the scale.
func (s scale) aboveLow(v float64) float64 {
	switch {
	case !s.log:
		return v/2 - s.low/2 // The halves keep the difference from overflowing.
	case s.high < 2*s.low:
		return math.Log1p((v - s.low) / s.low) // Values that are close may have the same logarithm.
	}
	return log10(v) - log10(s.low)
}

// log10 is right for subnormal numbers too, which math.Log10 is not on every processor.
func log10(v float64) float64 { return math.Log2(v) * (math.Ln2 / math.Ln10) }
