package windowing

import "math"

// Edge is one of the two bounds of a time window.
type Edge string

// The edges.
const (
	Left  Edge = "left"
	Right Edge = "right"
)

// rightClosedGrid has the windows of a left-closed grid, but each holds its end and not its start.
// Times are whole ticks, so this shifts the bounds by one tick: 0 to 59 becomes 1 to 60. The labels do not shift.
type rightClosedGrid struct{ leftClosed Grid }

func (g rightClosedGrid) Traits() Traits {
	traits := g.leftClosed.Traits()
	traits.Lag = 1
	return traits
}

func (g rightClosedGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	if x == math.MinInt64 {
		return dst, 0, errOverflow
	}
	if from != math.MinInt64 {
		from--
	}
	windows, quietUntil, err := g.leftClosed.Open(dst, from, x-1)
	if err != nil {
		return dst, 0, err
	}
	// The shift cannot overflow, since the left-closed grid refuses a window whose end does not fit 64 bits.
	for i := len(dst); i < len(windows); i++ {
		windows[i].First++
		windows[i].Last++
	}
	return windows, addCapped(quietUntil, 1), nil
}
