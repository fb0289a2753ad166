package measure

import (
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Sample is a point of a chart.
type Sample struct {
	Time  int64
	Value float64
}

// PixelColumn is M4's four points of one pixel column. Low and High are NaN if all its points are.
type PixelColumn struct {
	X                      int
	First, Last, Low, High Sample
}

// Envelope is all that a chart of one column of one series needs: M4 without the rows.
type Envelope struct {
	Columns []PixelColumn
}

// EnvelopeCost is the memory of one PixelColumn, with the slack of its slice.
const EnvelopeCost = 108

// Add takes the next points, given the grid of pixel columns.
func (e *Envelope) Add(grid windowing.Grid, times []int64, values []float64) {
	var buffer [1]windowing.Bounds
	for len(times) > 0 {
		bounds, last, _ := grid.Open(buffer[:0], 0, times[0])
		end := len(times)
		if times[end-1] > last {
			end, _ = slices.BinarySearch(times, last+1)
		}
		e.addColumn(int(bounds[0].Label), times[:end], values[:end])
		times, values = times[end:], values[end:]
	}
}

func (e *Envelope) addColumn(x int, times []int64, values []float64) {
	first, last := 0, len(values)-1
	for first <= last && number.IsNull(values[first]) {
		first++
	}
	for first < last && number.IsNull(values[last]) {
		last--
	}
	if first > last {
		return
	}
	if n := len(e.Columns); n == 0 || e.Columns[n-1].X != x {
		none := Sample{Value: math.NaN()}
		e.Columns = append(e.Columns, PixelColumn{X: x, First: Sample{times[first], values[first]}, Low: none, High: none})
	}
	c := &e.Columns[len(e.Columns)-1]
	c.Last = Sample{times[last], values[last]}
	least, greatest := simd.MinMax(values)
	if least <= greatest && !(least >= c.Low.Value) {
		c.Low = Sample{times[slices.Index(values, least)], least}
	}
	if least <= greatest && !(greatest <= c.High.Value) {
		c.High = Sample{times[slices.Index(values, greatest)], greatest}
	}
}

// Extremes returns the least and greatest value. With none, least is above greatest.
func (e *Envelope) Extremes() (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, c := range e.Columns {
		if !math.IsNaN(c.Low.Value) {
			least, greatest = min(least, c.Low.Value), max(greatest, c.High.Value)
		}
	}
	return least, greatest
}

// usualStep judges by the steps from one pixel column to the next, which are steps between neighbouring points.
// A sensor that reports on change may also have a slow heartbeat, which shows as long steps in a row.
func (e *Envelope) usualStep() uint64 {
	var steps []uint64
	for i := 1; i < len(e.Columns); i++ {
		steps = append(steps, uint64(e.Columns[i].First.Time-e.Columns[i-1].Last.Time))
	}
	var heartbeat uint64
	for i := 3; i < len(steps); i++ {
		if c := e.Columns[i-2 : i+1]; c[0].First == c[0].Last && c[1].First == c[1].Last && c[2].First == c[2].Last {
			heartbeat = max(heartbeat, slices.Min(steps[i-3:i+1]))
		}
	}
	if slices.Sort(steps); len(steps) == 0 {
		return 0
	}
	return max(steps[len(steps)/2], heartbeat)
}

// Line returns the points in order, with a NaN wherever the line breaks: at a step
// longer than gap or, if that is zero, at one of ten usual steps and more than two pixels.
func (e *Envelope) Line(gap int64) []Sample {
	var line []Sample
	usual := e.usualStep()
	for i, c := range e.Columns {
		if i > 0 {
			step := uint64(c.First.Time - e.Columns[i-1].Last.Time)
			if gap > 0 && step > uint64(gap) || gap == 0 && step/10 > usual && c.X-e.Columns[i-1].X > 2 {
				line = append(line, Sample{c.First.Time, math.NaN()})
			}
		}
		early, late := c.Low, c.High
		if early.Time > late.Time {
			early, late = late, early
		}
		line = append(line, c.First)
		for _, s := range [...]Sample{early, late} {
			if !math.IsNaN(s.Value) && s != line[len(line)-1] {
				line = append(line, s)
			}
		}
		if c.Last != line[len(line)-1] {
			line = append(line, c.Last)
		}
	}
	return line
}

// Outline is the reducer that builds the envelopes of one series.
type Outline struct {
	Grid      windowing.Grid
	Envelopes []Envelope // by the run's Numbers
	Charge    func(bytes int64) error
}

// Feed implements algo.SeriesReducer.
func (o *Outline) Feed(run *table.Rows) error {
	added := 0
	for i := range o.Envelopes {
		before := len(o.Envelopes[i].Columns)
		o.Envelopes[i].Add(o.Grid, run.Times, run.Numbers[i].Floats)
		added += len(o.Envelopes[i].Columns) - before
	}
	return o.Charge(int64(added) * EnvelopeCost)
}

// Finish implements algo.SeriesReducer.
func (o *Outline) Finish() error { return nil }

// Pending implements algo.SeriesReducer.
func (o *Outline) Pending() int64 { return table.NothingPending }
