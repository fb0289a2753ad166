package windowing

import "math"

// Edge is one of the two bounds of a time window.
type Edge string

// The edges.
const (
	Left  Edge = "left"
	Right Edge = "right"
)

// rightClosedGrid has the windows of another grid, but each holds its end and not its start.
// Times are whole ticks, so it is that grid one tick later. The labels stay where they were.
type rightClosedGrid struct{ left Grid }

func (g rightClosedGrid) Traits() Traits {
	traits := g.left.Traits()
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
	windows, quietUntil, err := g.left.Open(dst, from, x-1)
	if err != nil {
		return dst, 0, err
	}
	// A window's end fits 64 bits, or the other grid would have refused it.
	for i := len(dst); i < len(windows); i++ {
		windows[i].First++
		windows[i].Last++
	}
	return windows, addCapped(quietUntil, 1), nil
}
