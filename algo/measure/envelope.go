package measure

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/windowing"
)

// Point is a point of a chart.
type Point struct {
	Time  int64
	Value float64
}

// pixelColumn is M4's four points of one pixel column. If all its points are NaN, so are the values of low and high.
type pixelColumn struct {
	x                      int
	first, last, low, high Point
}

// pixelColumnCost is the bytes of one pixelColumn, with its share of the spare capacity of the slice.
const pixelColumnCost = 108

func (c *pixelColumn) hasExtremes() bool { return !math.IsNaN(c.low.Value) }

func (c *pixelColumn) hasOnePoint() bool { return c.first == c.last }

// Envelope is all that a chart needs of one column of one series. It has the same four points
// of each pixel column as algo.M4 would keep, but is not built on it, since their work is different:
//
//   - M4 writes rows. It copies whole records into a pool, compares texts and 64-bit integers exactly,
//     and forgets each window once that has closed.
//   - An Envelope is drawn. It needs only a time and a float for each point, and keeps all its pixel columns to the end.
//     It also takes points that come from no batch, such as those of Reduced.
//
// The two share simd.MinMax and the grid of windowing.PixelColumns.
type Envelope struct {
	columns []pixelColumn // those that have a point, from left to right
}

// add takes the next points in time order, given the grid of pixel columns.
func (e *Envelope) add(grid windowing.Grid, times []int64, values []float64) {
	var buffer [1]windowing.Bounds
	for len(times) > 0 {
		bounds, last, _ := grid.Open(buffer[:0], 0, times[0]) // This kind of grid never fails.
		end := len(times)
		if times[end-1] > last {
			end, _ = slices.BinarySearch(times, last+1)
		}
		e.addToColumn(int(bounds[0].Label), times[:end], values[:end])
		times = times[end:]
		values = values[end:]
	}
}

// addToColumn takes the next points, which all lie in the pixel column x.
func (e *Envelope) addToColumn(x int, times []int64, values []float64) {
	first := 0
	last := len(values) - 1
	for first <= last && number.IsNull(values[first]) {
		first++
	}
	for first < last && number.IsNull(values[last]) {
		last--
	}
	if first > last {
		return
	}
	if n := len(e.columns); n == 0 || e.columns[n-1].x != x {
		none := Point{Value: math.NaN()}
		e.columns = append(e.columns, pixelColumn{x: x, first: Point{Time: times[first], Value: values[first]}, low: none, high: none})
	}
	c := &e.columns[len(e.columns)-1]
	c.last = Point{Time: times[last], Value: values[last]}
	least, greatest := simd.MinMax(values)
	if least > greatest {
		return // All are null or NaN.
	}
	hadExtremes := c.hasExtremes()
	if !hadExtremes || least < c.low.Value {
		c.low = Point{Time: times[slices.Index(values, least)], Value: least}
	}
	if !hadExtremes || greatest > c.high.Value {
		c.high = Point{Time: times[slices.Index(values, greatest)], Value: greatest}
	}
}

// Times returns one time in each pixel column that has a point.
func (e *Envelope) Times() []int64 {
	times := make([]int64, len(e.columns))
	for i, c := range e.columns {
		times[i] = c.first.Time
	}
	return times
}

// extremes returns the least and greatest value. With none, least is above greatest.
func (e *Envelope) extremes() (float64, float64) {
	least, greatest := math.Inf(1), math.Inf(-1)
	for _, c := range e.columns {
		if c.hasExtremes() {
			least = min(least, c.low.Value)
			greatest = max(greatest, c.high.Value)
		}
	}
	return least, greatest
}

// stepBefore returns the time from the last point of the previous pixel column to the first point of the i-th.
// Those two points are consecutive in the series.
func (e *Envelope) stepBefore(i int) uint64 {
	return uint64(e.columns[i].first.Time - e.columns[i-1].last.Time)
}

// usualStep returns the median step between pixel columns, or the heartbeat if that is longer.
// A sensor that reports on change also reports at a fixed interval, its heartbeat, while nothing changes. Such steps are
// not gaps. The heartbeat is taken to be the longest step that four consecutive steps reach, with single points between them.
func (e *Envelope) usualStep() uint64 {
	var steps []uint64
	for i := 1; i < len(e.columns); i++ {
		steps = append(steps, e.stepBefore(i))
	}
	if len(steps) == 0 {
		return 0
	}
	var heartbeat uint64
	for i := 3; i < len(steps); i++ {
		between := e.columns[i-2 : i+1]
		if between[0].hasOnePoint() && between[1].hasOnePoint() && between[2].hasOnePoint() {
			heartbeat = max(heartbeat, slices.Min(steps[i-3:i+1]))
		}
	}
	slices.Sort(steps)
	return max(steps[len(steps)/2], heartbeat)
}

// Line returns the points in order, with a NaN wherever the line breaks. It breaks at each step longer than gap.
// If gap is zero, it breaks at each step that is over ten times the usual step and crosses more than two pixel columns.
func (e *Envelope) Line(gap int64) []Point {
	var line []Point
	usual := e.usualStep()
	for i, c := range e.columns {
		if i > 0 && e.breaksBefore(i, gap, usual) {
			line = append(line, Point{Time: c.first.Time, Value: math.NaN()})
		}
		line = c.appendPoints(line)
	}
	return line
}

func (e *Envelope) breaksBefore(i int, gap int64, usual uint64) bool {
	step := e.stepBefore(i)
	if gap != 0 {
		return step > uint64(gap)
	}
	return step/10 > usual && e.columns[i].x-e.columns[i-1].x > 2
}

// appendPoints appends the column's points in time order, each once.
func (c *pixelColumn) appendPoints(line []Point) []Point {
	early, late := c.low, c.high
	if early.Time > late.Time {
		early, late = late, early
	}
	line = append(line, c.first)
	for _, extreme := range [...]Point{early, late} {
		if c.hasExtremes() && extreme != line[len(line)-1] {
			line = append(line, extreme)
		}
	}
	if c.last != line[len(line)-1] {
		line = append(line, c.last)
	}
	return line
}
