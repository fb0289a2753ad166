package algo

import "tsthin/internal/table"

// Gaps keeps the two points around each step longer than Step, and the first row between them.
type Gaps struct {
	Columns []Column
	Step    int64
}

type gapSeries struct {
	*Selector
	Step  int64
	edges []gapEdge
}

// gapEdge is a column's latest point, and the row after it once that has come.
type gapEdge struct{ point, next *table.Row }

// NewReducer returns the reducer of a lane.
func (g Gaps) NewReducer(lane *Lane) Reducer {
	selector := &Selector{Columns: g.Columns, Pool: lane.Pool, Out: lane.Selection}
	return EachSeries(func(int32) SeriesReducer {
		return &gapSeries{Selector: selector, Step: g.Step, edges: make([]gapEdge, len(g.Columns))}
	})
}

func (s *gapSeries) Feed(run *table.Rows) error {
	for c, column := range s.Columns {
		edge, latest := &s.edges[c], -1
		catchUp := func(i int) {
			if latest >= 0 {
				s.replace(&edge.point, run, latest)
				s.Pool.Release(edge.next)
				edge.next = nil
			}
			if edge.point != nil && edge.next == nil && latest+1 < i {
				edge.next = s.Pool.Hold(run, latest+1)
			}
		}
		var before int64
		seen := edge.point != nil
		if seen {
			before = edge.point.Time
		}
		for i, t := range run.Times {
			if column.isNull(run, i) {
				continue
			}
			if seen && uint64(t-before) > uint64(s.Step) {
				catchUp(i)
				s.keep(c, *edge, s.Pool.Hold(run, i))
			}
			latest, before, seen = i, t, true
		}
		catchUp(run.Len)
	}
	return nil
}

func (s *gapSeries) keep(column int, edge gapEdge, after *table.Row) {
	s.picks = s.picks[:0]
	for _, row := range [...]*table.Row{edge.point, edge.next, after} {
		if row != nil {
			s.picks = append(s.picks, table.Pick{Column: column, Row: row})
		}
	}
	s.Out.Select(nil, s.picks)
	s.Pool.Release(after)
}

func (s *gapSeries) Finish() error { return nil }

func (s *gapSeries) Pending() int64 {
	pending := int64(table.NothingPending)
	for _, edge := range s.edges {
		if edge.point != nil {
			pending = min(pending, edge.point.Position)
		}
	}
	return pending
}
