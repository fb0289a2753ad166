package windowing

import (
	"errors"
	"math"
	"math/bits"

	"tsthin/internal/timestamp"
)

// Bounds is a window on its grid's axis, which is time or the row's number.
type Bounds struct {
	First, Last int64 // both within the window
	Label       int64 // its start time, or its index
}

// Grid lays windows over an axis. Later windows never end before earlier ones.
// A grid does not change once made, so it may be used concurrently.
type Grid interface {
	// Open appends, in order, the windows that hold the point x and start at or after from.
	// from must be at most x. With math.MinInt64, all windows that hold x are appended.
	// quietUntil is the last point before the next window starts.
	Open(dst []Bounds, from, x int64) (windows []Bounds, quietUntil int64, err error)
	Traits() Traits
}

// Traits is what algorithms and layouts need to know of a grid.
type Traits struct {
	CountsRows bool // the axis is the row's number in its series
	Timed      bool // labels are times
	Overlaps   bool // a row can be in several windows
	// Lag is how many ticks lie between a window's start and its First: 1 if windows are closed on the right, and else 0.
	Lag int64
}

var errOverflow = errors.New("lies in a window whose bounds do not fit 64 bits; choose another --size or --origin")

// fixedGrid has windows of one size at even steps.
type fixedGrid struct {
	size, slide, origin int64
	countsRows          bool
}

func (g fixedGrid) Traits() Traits {
	return Traits{CountsRows: g.countsRows, Timed: !g.countsRows, Overlaps: g.size > g.slide}
}

// addCapped returns a + b, or the largest int64 if the sum overflows. b must not be negative.
func addCapped(a, b int64) int64 {
	if a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// sinceMultiple returns (x - origin) mod step, where the subtraction itself might overflow.
func sinceMultiple(x, origin, step int64) int64 {
	return timestamp.FloorMod(timestamp.FloorMod(x, step)-timestamp.FloorMod(origin, step), step)
}

// Open works with the distances from the windows' starts to x, since a distance fits int64 even where a start does not.
func (g fixedGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	minDistance := sinceMultiple(x, g.origin, g.slide)
	maxDistance := g.size - 1
	quietUntil := addCapped(x, g.slide-1-minDistance)
	if g.countsRows {
		from = max(from, 0)
	}
	if from != math.MinInt64 {
		maxDistance = int64(min(uint64(maxDistance), uint64(x-from)))
	}
	if minDistance > maxDistance {
		return dst, quietUntil, nil
	}
	firstDistance := maxDistance - (maxDistance-minDistance)%g.slide
	for distance := firstDistance; distance >= minDistance; distance -= g.slide {
		start := x - distance
		switch {
		case g.countsRows:
			dst = append(dst, Bounds{First: start, Last: addCapped(start, g.size-1), Label: start / g.slide})
		case start > x || start > math.MaxInt64-g.size: // The start or the end overflows.
			return dst, 0, errOverflow
		default:
			dst = append(dst, Bounds{First: start, Last: start + g.size - 1, Label: start})
		}
	}
	return dst, quietUntil, nil
}

// PixelColumns returns the grid that cuts the times from low to high into width pixel columns.
// An earlier time falls in the first column, and a later time in the last.
func PixelColumns(width int, low, high int64) Grid {
	return columnGrid{width: uint64(width), low: low, span: uint64(max(high, low) - low)}
}

// columnGrid has a window for each pixel column. It multiplies in 128 bits,
// so that a time on the edge of a column is never rounded into the neighbouring column.
type columnGrid struct {
	width uint64
	low   int64
	span  uint64
}

func (columnGrid) Traits() Traits { return Traits{} }

// ColumnOf returns the pixel column of a time.
func ColumnOf(t int64, width int, low, high int64) int {
	switch {
	case t <= low || high <= low:
		return 0
	case t >= high:
		return width - 1
	}
	upper, lower := bits.Mul64(uint64(t-low), uint64(width))
	column, _ := bits.Div64(upper, lower, uint64(high-low))
	return int(column)
}

// Open appends one window, which reaches from x to the end of x's column.
func (g columnGrid) Open(dst []Bounds, _, x int64) ([]Bounds, int64, error) {
	column := uint64(ColumnOf(x, int(g.width), g.low, g.low+int64(g.span)))
	last := int64(math.MaxInt64)
	if column < g.width-1 && g.span > 0 {
		upper, lower := bits.Mul64(column+1, g.span)
		next, remainder := bits.Div64(upper, lower, g.width)
		last = g.low + int64(next)
		if remainder == 0 {
			last-- // The edge itself belongs to the next column.
		}
	}
	return append(dst, Bounds{First: x, Last: last, Label: int64(column)}), last, nil
}
