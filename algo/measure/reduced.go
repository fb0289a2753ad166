package measure

import (
	"math"
	"slices"

	"tsthin/algo"
	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
)

// trace is the points of one column of one series, in time order.
type trace struct {
	times  []int64
	values table.Numbers
}

// pointCost is the bytes of one point of a trace, with its share of spare capacity and its copy in a gauge.
const pointCost = 40

func (t *trace) push(time int64, value number.Number) {
	t.times = append(t.times, time)
	t.values.Push(value)
}

// Reduced holds all points of a reduced input.
type Reduced struct {
	Axis timestamp.Axis

	series map[string]*reducedSeries // by key
	cost   int64                     // the bytes that it holds
}

type reducedSeries struct {
	rows   int64
	span   table.Range // of their times
	traces []trace     // for each of the rows' Numbers
}

// reducedSubject names what is charged to the budget, as the subject of a message.
const reducedSubject = "the reduced input"

// NewReducer returns the reducer of the only lane.
func (r *Reduced) NewReducer(lane *algo.Lane) algo.Reducer {
	r.series = map[string]*reducedSeries{}
	return &reducedLane{reduced: r, lane: lane}
}

type reducedLane struct {
	noResults
	reduced *Reduced
	lane    *algo.Lane
	series  table.BySeries[reducedSeries]
}

func (l *reducedLane) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		s := l.series.At(run.Series)
		if s.rows == 0 {
			s.traces = make([]trace, len(rows.Numbers))
			l.reduced.series[string(l.lane.Series.Key(run.Series))] = s
		}
		s.add(rows, run)
		cost := int64(run.Len()*len(s.traces)) * pointCost
		l.reduced.cost += cost
		if err := l.lane.Account.Require(cost, reducedSubject); err != nil {
			return err
		}
	}
	return nil
}

func (s *reducedSeries) add(rows *table.Rows, run table.Run) {
	if s.rows == 0 {
		s.span.From = rows.Times[run.From]
	}
	s.span.Last = rows.Times[run.To-1]
	s.rows += int64(run.Len())
	for c := range s.traces {
		for i := run.From; i < run.To; i++ {
			if value := rows.Numbers[c].At(int(i)); !number.IsNull(value.Float) {
				s.traces[c].push(rows.Times[i], value)
			}
		}
	}
}

// Mismatch is the error for two inputs that cannot be compared.
func Mismatch(problem string) error { return fault.Data("the two inputs do not match: " + problem) }

// roundedPlaces is the scale from which an original's own times may have been rounded as they were read.
// The reduced times are then rounded alike, so that a row has the same time in both inputs.
const roundedPlaces = 9

// commonScale returns the scale at which the two inputs are compared.
// If the reduced times have more places, it takes as many of those as fit the original's span.
func (r *Reduced) commonScale(original timestamp.Axis, span table.Range) int {
	scale := original.Scale
	if !original.Numeric || scale >= roundedPlaces {
		return scale
	}
	for scale < r.Axis.Scale {
		limit := math.MaxInt64 / number.Pow10(scale+1-original.Scale)
		if span.From < -limit || span.Last > limit {
			break
		}
		scale++
	}
	return scale
}

// onAxis returns a trace in the ticks of the comparison, whose numeric time may have more or fewer decimals.
func (r *Reduced) onAxis(points trace, axis timestamp.Axis) (trace, error) {
	if axis.Numeric != r.Axis.Numeric {
		return trace{}, Mismatch("one has numbers for time, and the other dates")
	}
	if axis.Scale == r.Axis.Scale {
		return points, nil
	}
	points.times = slices.Clone(points.times)
	for i, ticks := range points.times {
		spelled := r.Axis.Format(ticks)
		converted, isExact, err := number.Fixed([]byte(spelled), axis.Scale)
		if err != nil {
			return trace{}, Mismatch("the reduced time " + spelled + " is far beyond the original's")
		}
		if !isExact && axis.Scale < roundedPlaces {
			return trace{}, Mismatch("with the places of the reduced time " + spelled + ", the original's times do not fit 64 bits")
		}
		points.times[i] = converted
	}
	return points, nil
}
