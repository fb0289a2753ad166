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

// rowRef refers to a candidate's row. A positive rowRef is a table.Held. A negative one is ^n, for row n in the series' log.
type rowRef int64

// held returns the row in the pool, or the zero Held if the row is in a log.
func (r rowRef) held() table.Held { return table.Held(max(r, 0)) }

func (r rowRef) logged() (number int64, isLogged bool) { return int64(^r), r < 0 }

// candidates gathers the points of one column that may be kept. At first, every point is a candidate. Once there are too many,
// only the first and last point of each pixel column are, and the lowest and highest point of each window. The windows widen as
// more points come. So a series has enough candidates, however little of the span it covers.
//
// At level k, each pixel column is cut into 2^k windows, which are cut again where a stretch ends. A wider window is thus made
// of whole narrower ones, and its extremes are among the candidates that were gathered already.
//
// The open window is the latest one. It may hold extra points, until thinOpenWindow removes them.
type candidates struct {
	points               []candidate // in time order
	hasWindows           bool        // false while every point is a candidate
	startsPixel          bool        // the open window has the first point of its pixel column
	level                int
	windowCount          int // the windows that have a point; without windows, the points
	openFrom             int // the index in points at which the open window starts
	lastTimeInOpenWindow int64
	lastTimeInPixel      int64 // in the pixel column of the open window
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

	// Rows that are replayed from a log are not copied into the pool.
	isLogged    bool
	firstLogged int64 // the number of the first row in its log
}

func (s *source) values() *table.Numbers { return &s.rows.Numbers[s.column.Index] }

// candidateAt makes a candidate of the i-th row. Unless the row is in a log, it is copied into the pool.
func (s *source) candidateAt(i int) candidate {
	point := candidate{time: s.rows.Times[i], value: s.values().At(i), row: ^rowRef(s.firstLogged + int64(i))}
	if !s.isLogged {
		point.row = rowRef(s.pool.Hold(s.rows, i))
	}
	return point
}

// add takes the rows from lo up to hi.
// The windows widen only when a point needs a new window, so the result does not depend on where batches end.
func (c *candidates) add(f *frame, src *source, lo, hi int) {
	times := src.rows.Times
	for {
		first, last := src.column.FirstAndLast(src.rows, lo, hi)
		if first > last {
			return
		}
		lo = first
		hi = last + 1
		switch {
		case c.hasWindows && times[lo] <= c.lastTimeInOpenWindow:
			end := hi
			if times[last] > c.lastTimeInOpenWindow {
				count, _ := slices.BinarySearch(times[lo:hi], c.lastTimeInOpenWindow+1)
				end = lo + count
			}
			next, _ := src.column.FirstAndLast(src.rows, end, hi)
			mayEndPixel := end == hi || times[next] > c.lastTimeInPixel
			c.addToOpenWindow(src, lo, end, mayEndPixel)
			lo = end
		case c.windowCount == f.maxWindows:
			c.widenWindows(f, src.pool)
		case c.hasWindows:
			c.openWindow(f, src.pool, times[lo])
		default:
			c.points = append(c.points, src.candidateAt(lo))
			c.windowCount++
			lo++
		}
	}
}

// openWindow thins the open window for the last time, and opens the window that holds the given time.
func (c *candidates) openWindow(f *frame, pool *table.RowPool, time int64) {
	startsPixel := c.windowCount == 0 || time > c.lastTimeInPixel
	c.thinOpenWindow(pool, startsPixel)
	c.startsPixel = startsPixel
	if startsPixel {
		c.lastTimeInPixel = f.lastTimeInWindow(f.width, time)
	}
	c.windowCount++
	c.openFrom = len(c.points)
	c.lastTimeInOpenWindow = min(f.lastTimeInWindow(f.width<<c.level, time), f.lastTimeInWindow(f.stretches, time))
}

// lastTimeInWindow cuts the span into equal windows, and returns the last time of the window that holds the given time.
func (f *frame) lastTimeInWindow(windowCount int, time int64) int64 {
	var buffer [1]windowing.Bounds
	_, last, _ := windowing.PixelColumns(windowCount, f.span.From, f.span.Last).Open(buffer[:0], 0, time) // It never fails.
	return last
}

// windowOf cuts the span into equal windows, and returns the index of the window that holds the given time.
func (f *frame) windowOf(windowCount int, time int64) int {
	return windowing.ColumnOf(time, windowCount, f.span.From, f.span.Last)
}

// addToOpenWindow adds the candidates among the rows from lo up to hi. The cell at lo must not be null.
// mayEndPixel says that the last point of these rows may be the last of its pixel column.
func (c *candidates) addToOpenWindow(src *source, lo, hi int, mayEndPixel bool) {
	_, last := src.column.FirstAndLast(src.rows, lo, hi)
	low, high := lo, lo
	if last > lo {
		values := src.values().Slice(lo, hi)
		if least, greatest := simd.MinMax(values.Floats); least <= greatest {
			low += values.IndexOfMin(least)
			high += values.IndexOfMax(greatest)
		}
	}
	corners := [...]int{lo, min(low, high), max(low, high), last}
	if !c.startsPixel || len(c.points) > c.openFrom {
		corners[0] = none // The point at lo is not the first of its pixel column.
	}
	if !mayEndPixel {
		corners[3] = none
	}
	lastAdded := none
	for _, i := range corners {
		if i > lastAdded {
			c.points = append(c.points, src.candidateAt(i))
			lastAdded = i
		}
	}
	const maxUnthinned = 16
	if len(c.points)-c.openFrom > maxUnthinned {
		c.thinOpenWindow(src.pool, mayEndPixel)
	}
}

// thinOpenWindow removes all points from the open window but its extremes, and those at the edge of a pixel column.
func (c *candidates) thinOpenWindow(pool *table.RowPool, mayEndPixel bool) {
	window := c.points[c.openFrom:]
	if !c.hasWindows || len(window) <= 1 {
		return
	}
	low, high := extremesOf(window)
	c.points = c.points[:c.openFrom]
	for i, point := range window {
		isEdge := i == 0 && c.startsPixel || i == len(window)-1 && mayEndPixel
		if isEdge || i == low || i == high {
			c.points = append(c.points, point)
		} else {
			pool.Release(point.row.held())
		}
	}
}

// extremesOf returns the indexes of the lowest and the highest point. A tie goes to the earliest. If all are NaN, both are 0.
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

// widenWindows goes to the finest level that leaves room for another window, and thins the candidates for that level.
func (c *candidates) widenWindows(f *frame, pool *table.RowPool) {
	points := c.points
	// The slice is refilled in place. That is safe, since no point is written to a later index than it is read from.
	*c = candidates{points: points[:0], hasWindows: true, level: f.levelWithRoom(points)}
	for i, point := range points {
		if i == 0 || point.time > c.lastTimeInOpenWindow {
			c.openWindow(f, pool, point.time)
		}
		c.points = append(c.points, point)
	}
}

// levelWithRoom returns the finest level at which the points lie in fewer than maxWindows windows. At level 0 they always do.
func (f *frame) levelWithRoom(points []candidate) int {
	// For each level, this counts the pairs of consecutive points that lie in separate windows from that level on.
	// The last entry is for the pairs that no level separates.
	var newWindowsAt [finestLevel + 2]int
	previousWindow := f.windowOf(f.width<<finestLevel, points[0].time)
	lastTimeInStretch := f.lastTimeInWindow(f.stretches, points[0].time)
	for _, point := range points[1:] {
		window := f.windowOf(f.width<<finestLevel, point.time)
		// The highest bit in which the two indexes differ tells the coarsest level that separates the two points.
		level := max(finestLevel+1-bits.Len(uint(previousWindow^window)), 0)
		if point.time > lastTimeInStretch {
			level = 0
			lastTimeInStretch = f.lastTimeInWindow(f.stretches, point.time)
		}
		newWindowsAt[level]++
		previousWindow = window
	}
	level := 0
	windowCount := 1 + newWindowsAt[0]
	for level < finestLevel && windowCount+newWindowsAt[level+1] < f.maxWindows {
		level++
		windowCount += newWindowsAt[level]
	}
	return level
}
