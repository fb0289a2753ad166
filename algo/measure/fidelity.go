package measure

import (
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Trace is the points of one column of a reduced series.
type Trace struct {
	Times  []int64
	Values []float64
}

// Tracer is the reducer that holds a whole series.
type Tracer struct {
	Rows   int64
	Traces []Trace // by the run's Numbers
	Charge func(bytes int64) error
}

// TraceCost is the memory of one point, with the slack of its slices and its finite twin.
const TraceCost = 40

// Feed implements algo.SeriesReducer.
func (t *Tracer) Feed(run *table.Rows) error {
	t.Rows += int64(run.Len)
	for c := range t.Traces {
		for i, v := range run.Numbers[c].Floats {
			if !number.IsNull(v) {
				t.Traces[c].Times, t.Traces[c].Values = append(t.Traces[c].Times, run.Times[i]), append(t.Traces[c].Values, v)
			}
		}
	}
	return t.Charge(int64(run.Len*len(t.Traces)) * TraceCost)
}

// Finish implements algo.SeriesReducer.
func (t *Tracer) Finish() error { return nil }

// Pending implements algo.SeriesReducer.
func (t *Tracer) Pending() int64 { return table.NothingPending }

// Deviation is how far the finite points of an original lie from a reduced line.
type Deviation struct {
	Points int64
	Max    float64
	Lost   bool // there were points, but no line

	squares number.Sum
}

// RMS returns the root of the mean square.
func (d *Deviation) RMS() float64 { return math.Sqrt(d.squares.Value() / float64(max(d.Points, 1))) }

// Include adds another's points.
func (d *Deviation) Include(other *Deviation) {
	d.Points, d.Max, d.squares = d.Points+other.Points, max(d.Max, other.Max), d.squares.Merge(other.squares)
}

// Gauge measures an original column, in time order, against the line through the finite points of a trace.
// Beyond its ends the line is level.
type Gauge struct {
	Deviation
	line Trace
	next int // its first point that is not before the original's latest
}

// NewGauge copies what it needs of the trace.
func NewGauge(trace Trace) Gauge {
	var g Gauge
	for i, v := range trace.Values {
		if number.IsFinite(v) {
			g.line.Times, g.line.Values = append(g.line.Times, trace.Times[i]), append(g.line.Values, v)
		}
	}
	return g
}

// Add takes the original's next points.
func (g *Gauge) Add(times []int64, values []float64) {
	for i, v := range values {
		if !number.IsFinite(v) {
			continue
		}
		if g.Lost = len(g.line.Times) == 0; g.Lost {
			return
		}
		distance := g.distance(times[i], v)
		g.Points, g.Max, g.squares = g.Points+1, max(g.Max, distance), g.squares.Plus(float64(distance*distance))
	}
}

func (g *Gauge) distance(t int64, v float64) float64 {
	times, values := g.line.Times, g.line.Values
	for g.next < len(times) && times[g.next] < t {
		g.next++
	}
	switch at := g.next; {
	case at == len(times):
		return math.Abs(v - values[at-1])
	case times[at] == t:
		// Several points with one time make an upright piece of line.
		low, high := values[at], values[at]
		for ; at < len(times) && times[at] == t && (v < low || v > high); at++ {
			low, high = min(low, values[at]), max(high, values[at])
		}
		return max(low-v, v-high, 0)
	case at == 0:
		return math.Abs(v - values[0])
	default:
		return math.Abs(v - number.Between(values[at-1], values[at], uint64(t-times[at-1]), uint64(times[at]-times[at-1])))
	}
}

// Gauged is the reducer that outlines an original series and measures it.
type Gauged struct {
	Outline
	Rows   int64
	Gauges []Gauge
}

// Feed implements algo.SeriesReducer.
func (g *Gauged) Feed(run *table.Rows) error {
	g.Rows += int64(run.Len)
	for i := range g.Gauges {
		g.Gauges[i].Add(run.Times, run.Numbers[i].Floats)
	}
	return g.Outline.Feed(run)
}
