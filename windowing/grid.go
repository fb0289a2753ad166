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
type Grid interface {
	// Open appends, in order, the windows that hold x and start at or after from.
	// It returns the last place before another one starts.
	Open(dst []Bounds, from, x int64) (windows []Bounds, quietUntil int64, err error)
	Traits() Traits
}

// Traits is what algorithms and layouts need to know of a grid.
type Traits struct {
	CountsRows bool
	Timed      bool // labels are times
	Overlaps   bool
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

func addCapped(a, b int64) int64 {
	if a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// Open works with distances from x, which fit where the bounds and the index might not.
func (g fixedGrid) Open(dst []Bounds, from, x int64) ([]Bounds, int64, error) {
	nearest := timestamp.FloorMod(timestamp.FloorMod(x, g.slide)-timestamp.FloorMod(g.origin, g.slide), g.slide)
	quietUntil, farthest := addCapped(x, g.slide-1-nearest), g.size-1
	if g.countsRows {
		from = max(from, 0)
	}
	if from != math.MinInt64 {
		farthest = int64(min(uint64(farthest), uint64(x-from)))
	}
	if nearest > farthest {
		return dst, quietUntil, nil
	}
	for distance := farthest - (farthest-nearest)%g.slide; distance >= nearest; distance -= g.slide {
		start := x - distance
		switch {
		case g.countsRows:
			dst = append(dst, Bounds{start, addCapped(start, g.size-1), start / g.slide})
		case start > x || start > math.MaxInt64-g.size:
			return dst, 0, errOverflow
		default:
			dst = append(dst, Bounds{start, start + g.size - 1, start})
		}
	}
	return dst, quietUntil, nil
}

// Columns returns the grid that cuts the times from low to high into so many pixel columns.
// Times beyond them fall in the outer columns.
func Columns(width int, low, high int64) Grid {
	return columnGrid{uint64(width), low, uint64(max(high, low) - low)}
}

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

func (g columnGrid) Open(dst []Bounds, _, x int64) ([]Bounds, int64, error) {
	column := uint64(ColumnOf(x, int(g.width), g.low, g.low+int64(g.span)))
	last := int64(math.MaxInt64)
	if column < g.width-1 && g.span > 0 {
		upper, lower := bits.Mul64(column+1, g.span)
		next, remainder := bits.Div64(upper, lower, g.width)
		if last = g.low + int64(next); remainder == 0 {
			last--
		}
	}
	return append(dst, Bounds{x, last, int64(column)}), last, nil
}
