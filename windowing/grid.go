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
	// Open appends, in order, the windows that hold x and start at or after from.
	// from is at most x, and math.MinInt64 asks for all of them. No further window starts up to and including quietUntil.
	Open(dst []Bounds, from, x int64) (windows []Bounds, quietUntil int64, err error)
	Traits() Traits
}

// Traits is what algorithms and layouts need to know of a grid.
type Traits struct {
	CountsRows bool // the axis is the row's number in its series
	Timed      bool // labels are times
	Overlaps   bool // a row can be in several windows
	// Lag is how many ticks after its start a window's First lies: 1 if windows hold their end, and else 0.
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

// addCapped adds a b that is not negative, and stops at the largest int64.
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

// Open measures how far before x each window starts. Those distances fit int64 even where the bounds do not.
func (g fixedGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	nearest := sinceMultiple(x, g.origin, g.slide)
	farthest := g.size - 1
	quietUntil := addCapped(x, g.slide-1-nearest)
	if g.countsRows {
		from = max(from, 0)
	}
	if from != math.MinInt64 {
		farthest = int64(min(uint64(farthest), uint64(x-from)))
	}
	if nearest > farthest {
		return dst, quietUntil, nil
	}
	earliest := farthest - (farthest-nearest)%g.slide
	for distance := earliest; distance >= nearest; distance -= g.slide {
		start := x - distance
		switch {
		case g.countsRows:
			dst = append(dst, Bounds{First: start, Last: addCapped(start, g.size-1), Label: start / g.slide})
		case start > x || start > math.MaxInt64-g.size:
			return dst, 0, errOverflow
		default:
			dst = append(dst, Bounds{First: start, Last: start + g.size - 1, Label: start})
		}
	}
	return dst, quietUntil, nil
}

// PixelColumns returns the grid that cuts the times from low to high into so many pixel columns.
// Times beyond them fall in the outer columns.
func PixelColumns(width int, low, high int64) Grid {
	return columnGrid{width: uint64(width), low: low, span: uint64(max(high, low) - low)}
}

// columnGrid multiplies in 128 bits, so that a time on the edge of a column is never rounded into its neighbour.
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

// Open returns the part of the column from x on.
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
