package commands

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"tsthin/algo"
	"tsthin/algo/measure"
	"tsthin/commands/internal/pipeline"
	"tsthin/commands/internal/report"
	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
	"tsthin/windowing/series"
	"tsthin/writers/chart"
)

// comparer pairs the series of the original, as they stream by, with those of the reduced input.
type comparer struct {
	*call
	reducedOptions pipeline.Options
	width, height  int

	reduced     map[string]*reducedSeries // by key; nil until it is read
	reducedAxis timestamp.Axis
	reducedCost int64
	columns     []string // that it was read for

	pairs   []pair
	result  report.Comparison
	drawing *chart.Chart
}

type reducedSeries struct {
	measure.Tracer
	name string
}

type pair struct {
	key      string
	original *measure.Gauged
	reduced  []measure.Envelope
	rows     int64
}

// readReduced waits for the original's first rows, which settle the columns and the order of day and month for both.
func (m *comparer) readReduced(original *pipeline.Input, values []int) error {
	if m.reduced != nil && slices.Equal(m.columns, original.Names(values)) {
		return nil
	}
	o := m.reducedOptions
	m.columns = original.Names(values)
	o.Read.Time, o.Read.Numeric, o.Read.DateOrder = original.Names(original.TimeColumns), m.columns, original.DateOrder
	o.Policy, o.Sort, o.Quiet = series.KeepAll, len(original.Keys) == 0, true
	err := pipeline.Run(m.ctx, o, pipeline.Job{Ordered: true, Plan: func(s *pipeline.Input) (*pipeline.Plan, error) {
		columns, err := s.Find("", m.columns)
		newReducer := func(lane *algo.Lane) algo.Reducer {
			m.reduced = map[string]*reducedSeries{}
			m.reducedAxis = s.Axis
			m.reducedCost = 0
			charge := func(bytes int64) error {
				m.reducedCost += bytes
				return lane.Budget.Require(bytes, "the reduced input")
			}
			return algo.EachSeries(func(id int32) algo.SeriesReducer {
				key := lane.Series.Key(id)
				own := &reducedSeries{Tracer: measure.Tracer{Traces: make([]measure.Trace, len(columns)), Charge: charge}, name: s.NameOf(key)}
				m.reduced[string(key)] = own
				return own
			})
		}
		return &pipeline.Plan{Needs: algo.Needs{Numbers: columns, OneLane: true}, NewReducer: newReducer}, err
	}})
	if _, unknown := errors.AsType[table.UnknownColumnError](err); unknown {
		_, detail, _ := strings.Cut(err.Error(), ": ")
		return fault.Usage("the reduced input does not match the original: it has " + detail + " (--values chooses the columns to compare)")
	}
	if errors.Is(err, pipeline.ErrEmpty) {
		return fault.Data("the reduced input is empty")
	}
	return err
}

func mismatch(problem string) error { return fault.Data("the two inputs do not match: " + problem) }

// onAxis returns a reduced series' traces in the original's ticks.
func (m *comparer) onAxis(series *reducedSeries, axis timestamp.Axis) ([]measure.Trace, error) {
	if axis.Numeric != m.reducedAxis.Numeric {
		return nil, mismatch("one has numbers for time, and the other dates")
	}
	traces := slices.Clone(series.Traces)
	for i := 0; i < len(traces) && axis.Scale != m.reducedAxis.Scale; i++ {
		traces[i].Times = slices.Clone(traces[i].Times)
		for at, t := range traces[i].Times {
			var err error
			if traces[i].Times[at], err = axis.Point(m.reducedAxis.Format(t)); err != nil {
				return nil, mismatch("the reduced time " + m.reducedAxis.Format(t) + " is far beyond the original's")
			}
		}
	}
	return traces, nil
}

// refusal is the reducer of a series that cannot be compared.
type refusal struct {
	algo.SeriesReducer
	err error
}

func (r refusal) Feed(*table.Rows) error { return r.err }

func (m *comparer) newPair(s *pipeline.Input, values []int, lane *algo.Lane, key []byte) (*measure.Gauged, error) {
	if err := m.readReduced(s, values); err != nil {
		return nil, err
	}
	if len(m.pairs) == 0 {
		if err := lane.Budget.Require(m.reducedCost, "the reduced input"); err != nil {
			return nil, err
		}
	}
	// A series that has no point need not be in the reduced input.
	reduced := cmp.Or(m.reduced[string(key)], &reducedSeries{Tracer: measure.Tracer{Traces: make([]measure.Trace, len(values))}})
	traces, err := m.onAxis(reduced, s.Axis)
	grid := windowing.Columns(m.width, lane.Span.From, lane.Span.Last)
	p := pair{string(key), &measure.Gauged{Outline: newOutline(lane, grid, len(values))}, make([]measure.Envelope, len(values)), reduced.Rows}
	for i, trace := range traces {
		p.original.Gauges = append(p.original.Gauges, measure.NewGauge(trace))
		p.reduced[i].Add(grid, trace.Times, trace.Values)
	}
	m.pairs = append(m.pairs, p)
	return p.original, err
}

func (m *comparer) plan(s *pipeline.Input, task *pipeline.Plan) error {
	task.NewReducer = func(lane *algo.Lane) algo.Reducer {
		m.pairs = nil
		m.drawing = newChart(s, task.Results.Values, lane.Span)
		return algo.EachSeries(func(id int32) algo.SeriesReducer {
			gauged, err := m.newPair(s, task.Results.Values, lane, lane.Series.Key(id))
			if err != nil {
				return refusal{err: err}
			}
			return gauged
		})
	}
	task.Done = func(pipeline.Outcome) error {
		if err := m.readReduced(s, task.Results.Values); err != nil {
			return err
		}
		return m.conclude(s)
	}
	return nil
}

func (m *comparer) conclude(s *pipeline.Input) error {
	m.result, m.drawing.Overlay = report.NewComparison(m.width, m.height), true
	for _, p := range m.pairs {
		name, legend := s.NameOf([]byte(p.key)), ""
		for i, column := range m.columns {
			if p.original.Gauges[i].Lost && p.rows == 0 && name != "" {
				return mismatch("the reduced input lacks the series " + name)
			} else if p.original.Gauges[i].Lost {
				return mismatch(strings.TrimSpace(fmt.Sprintf("the reduced input has no finite value in column %s %s", fault.Quote(column), name)))
			}
		}
		m.result.AddSeries(s.Names(s.Keys), s.KeyOf([]byte(p.key)), m.columns, p.original, p.reduced, p.rows)
		if delete(m.reduced, p.key); name != "" {
			legend = legendName(s, []byte(p.key)) + " "
		}
		if m.has("plot") {
			addLines(m.drawing, legend+"original", p.original.Envelopes, 0)
			addLines(m.drawing, legend+"reduced", p.reduced, math.MaxInt64)
		}
	}
	if extra := slices.Sorted(maps.Keys(m.reduced)); len(extra) > 0 {
		return mismatch("the original lacks " + cmp.Or(m.reduced[extra[0]].name, "rows") + ", which the reduced input has")
	}
	return nil
}
