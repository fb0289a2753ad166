package picture

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// candidate is a point that may be kept.
type candidate struct {
	time  int64
	value number.Number
	row   rowRef
}

// rowRef is a table.Held or, if it is negative, the complement of a row's number in the log of its series.
type rowRef int64

// held returns none for a row in a log.
func (r rowRef) held() table.Held { return table.Held(max(r, 0)) }

func (r rowRef) logged() (number int64, isLogged bool) { return int64(^r), r < 0 }

// candidates are the first and last point of each pixel column, and the lowest and highest of windows that widen
// as the column grows. That way a series has enough of them however little of the span it covers, and a short one has
// all its points.
//
// At level k, each pixel column is cut into 2^k windows, which are cut again where a stretch ends. So the windows of
// one level are made of those of the next, and their extremes are among the candidates that there are already.
type candidates struct {
	points      []candidate // in time order
	isThin      bool        // false while every point is a candidate, and there are no windows yet
	startsPixel bool        // the latest window has the first point of its pixel column
	level       int
	windows     int   // how many have a point
	open        int   // where the latest window starts in points. It may hold more than its candidates
	openLast    int64 // the last time in that window
	pixelLast   int64 // and in its pixel column
}

const (
	finestLevel    = 48
	candidateBytes = int64(unsafe.Sizeof(candidate{}))
	columnBytes    = int64(unsafe.Sizeof(candidates{}))
)

// source is one column of the rows that are being fed or replayed.
type source struct {
	rows   *table.Rows
	column algo.Column
	pool   *table.RowPool

	// Rows that are replayed from a log stay there.
	isLogged    bool
	firstLogged int64 // the number of the first in its log
}

func (s *source) values() *table.Numbers { return &s.rows.Numbers[s.column.Index] }

func (s *source) hold(i int) candidate {
	point := candidate{time: s.rows.Times[i], value: s.values().At(i), row: ^rowRef(s.firstLogged + int64(i))}
	if !s.isLogged {
		point.row = rowRef(s.pool.Hold(s.rows, i))
	}
	return point
}

// add takes the rows from lo up to hi. The windows widen only when a point needs a new one, so batches have no say in it.
func (c *candidates) add(f *frame, from *source, lo, hi int) {
	times := from.rows.Times
	for {
		first, last := from.column.FirstAndLast(from.rows, lo, hi)
		if first > last {
			return
		}
		lo = first
		hi = last + 1
		switch {
		case c.isThin && times[lo] <= c.openLast:
			end := hi
			if times[last] > c.openLast {
				count, _ := slices.BinarySearch(times[lo:hi], c.openLast+1)
				end = lo + count
			}
			next, _ := from.column.FirstAndLast(from.rows, end, hi)
			c.addToOpenWindow(from, lo, end, end == hi || times[next] > c.pixelLast)
			lo = end
		case c.windows == f.maxWindows:
			c.widen(f, from.pool)
		case c.isThin:
			c.openWindow(f, from.pool, times[lo])
		default:
			c.points = append(c.points, from.hold(lo))
			c.windows++
			lo++
		}
	}
}

// openWindow closes the latest window, and opens the one that holds a time.
func (c *candidates) openWindow(f *frame, pool *table.RowPool, time int64) {
	startsPixel := c.windows == 0 || time > c.pixelLast
	c.thinOpenWindow(pool, startsPixel)
	c.startsPixel = startsPixel
	if startsPixel {
		c.pixelLast = f.lastInColumn(f.width, time)
	}
	c.windows++
	c.open = len(c.points)
	c.openLast = min(f.lastInColumn(f.width<<c.level, time), f.lastInColumn(f.stretches, time))
}

// lastInColumn cuts the span into so many columns, and returns the last time in the one that holds a time.
func (f *frame) lastInColumn(columns int, time int64) int64 {
	var buffer [1]windowing.Bounds
	_, last, _ := windowing.PixelColumns(columns, f.span.From, f.span.Last).Open(buffer[:0], 0, time) // It never fails.
	return last
}

func (f *frame) columnOf(columns int, time int64) int {
	return windowing.ColumnOf(time, columns, f.span.From, f.span.Last)
}

// addToOpenWindow adds the candidates among the rows from lo up to hi, of which the first is not null.
func (c *candidates) addToOpenWindow(from *source, lo, hi int, mayEndPixel bool) {
	_, last := from.column.FirstAndLast(from.rows, lo, hi)
	low, high := lo, lo
	if last > lo {
		values := from.values().Slice(lo, hi)
		if least, greatest := simd.MinMax(values.Floats); least <= greatest {
			low += values.IndexOfMin(least)
			high += values.IndexOfMax(greatest)
		}
	}
	corners := [...]int{lo, min(low, high), max(low, high), last}
	if !c.startsPixel || len(c.points) > c.open {
		corners[0] = none
	}
	if !mayEndPixel {
		corners[3] = none
	}
	added := none
	for _, i := range corners {
		if i > added {
			c.points = append(c.points, from.hold(i))
			added = i
		}
	}
	const maxUnthinned = 16
	if len(c.points)-c.open > maxUnthinned {
		c.thinOpenWindow(from.pool, mayEndPixel)
	}
}

// thinOpenWindow leaves the latest window just its candidates.
func (c *candidates) thinOpenWindow(pool *table.RowPool, mayEndPixel bool) {
	window := c.points[c.open:]
	if !c.isThin || len(window) <= 1 {
		return
	}
	low, high := extremesOf(window)
	c.points = c.points[:c.open]
	for i, point := range window {
		isEdge := i == 0 && c.startsPixel || i == len(window)-1 && mayEndPixel
		if isEdge || i == low || i == high {
			c.points = append(c.points, point)
		} else {
			pool.Release(point.row.held())
		}
	}
}

// extremesOf returns the indexes of the earliest lowest and highest of some points. If all are NaN, both are the first.
func extremesOf(points []candidate) (low, high int) {
	for i := range points {
		value := points[i].value
		switch {
		case math.IsNaN(value.Float):
		case math.IsNaN(points[low].value.Float):
			low, high = i, i
		case value.Less(points[low].value):
			low = i
		case points[high].value.Less(value):
			high = i
		}
	}
	return low, high
}

// widen goes to the finest level that leaves room for another window.
func (c *candidates) widen(f *frame, pool *table.RowPool) {
	points := c.points
	// Each point is written no later in the slice than it is read.
	*c = candidates{points: points[:0], isThin: true, level: f.levelWithRoom(points)}
	for i, point := range points {
		if i == 0 || point.time > c.openLast {
			c.openWindow(f, pool, point.time)
		}
		c.points = append(c.points, point)
	}
}

// levelWithRoom returns the finest level at which some points lie in fewer than the most windows. Level 0 always does.
func (f *frame) levelWithRoom(points []candidate) int {
	var cuts [finestLevel + 2]int // how many neighbours each level is the first to part
	slot := f.columnOf(f.width<<finestLevel, points[0].time)
	stretchLast := f.lastInColumn(f.stretches, points[0].time)
	for _, point := range points[1:] {
		next := f.columnOf(f.width<<finestLevel, point.time)
		level := max(finestLevel+1-bits.Len(uint(slot^next)), 0)
		if point.time > stretchLast {
			level = 0
			stretchLast = f.lastInColumn(f.stretches, point.time)
		}
		cuts[level]++
		slot = next
	}
	level := 0
	windows := 1 + cuts[0]
	for level < finestLevel && windows+cuts[level+1] < f.maxWindows {
		level++
		windows += cuts[level]
	}
	return level
}
