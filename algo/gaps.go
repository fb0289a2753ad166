package algo

import "tsthin/internal/table"

// Gaps keeps the two points around each step longer than Step, and the first row between them.
type Gaps struct {
	Columns []Column
	Step    int64
}

type gapReducer struct {
	Gaps
	pool  *table.RowPool
	out   table.Selection
	edges ByColumn[gapEdge]
	picks []table.Pick
}

// gapEdge is what would come before a gap, if a column's next point proved to be late.
type gapEdge struct {
	point table.Held // the column's latest
	time  int64      // of that point
	next  table.Held // the row after it, once that has come with a null
}

// NewReducer returns the reducer of a lane.
func (g Gaps) NewReducer(lane *Lane) Reducer {
	return &gapReducer{Gaps: g, pool: lane.Pool, out: lane.Selection, edges: NewByColumn[gapEdge](len(g.Columns))}
}

func (r *gapReducer) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		for column := range r.Columns {
			r.feedColumn(rows, run, column)
		}
	}
	return nil
}

// feedColumn copies rows only at a gap and at the end of the run.
func (r *gapReducer) feedColumn(rows *table.Rows, run table.Run, column int) {
	edge := r.edges.At(run.Series, column)
	cells := r.Columns[column]
	lo, hi := int(run.From), int(run.To)
	afterPoint := lo // the row after the run's latest point
	for i := lo; i < hi; i++ {
		if cells.isNull(rows, i) {
			continue
		}
		hasPoint := afterPoint > lo || edge.point != 0
		if hasPoint && uint64(rows.Times[i]-edge.time) > uint64(r.Step) {
			r.holdEdge(edge, rows, lo, afterPoint, i)
			r.keep(column, edge, r.pool.Hold(rows, i))
		}
		edge.time = rows.Times[i]
		afterPoint = i + 1
	}
	r.holdEdge(edge, rows, lo, afterPoint, hi)
}

// holdEdge brings an edge's rows up to date with those from lo up to hi, which are null from afterPoint on.
func (r *gapReducer) holdEdge(edge *gapEdge, rows *table.Rows, lo, afterPoint, hi int) {
	if afterPoint > lo {
		r.pool.Replace(&edge.point, rows, afterPoint-1)
		r.pool.Release(edge.next)
		edge.next = 0
	}
	if edge.point != 0 && edge.next == 0 && afterPoint < hi {
		edge.next = r.pool.Hold(rows, afterPoint)
	}
}

// keep selects the rows of a gap, and releases the point after it.
func (r *gapReducer) keep(column int, edge *gapEdge, after table.Held) {
	r.picks = r.picks[:0]
	for _, row := range [...]table.Held{edge.point, edge.next, after} {
		if row != 0 {
			r.picks = append(r.picks, table.Pick{Column: column, Row: row})
		}
	}
	r.out.Select(nil, r.picks)
	r.pool.Release(after)
}

func (r *gapReducer) Finish() error { return nil }

func (r *gapReducer) Pending(series int32) int64 {
	pending := int64(table.NothingPending)
	for column := range r.Columns {
		if point := r.edges.At(series, column).point; point != 0 {
			pending = min(pending, r.pool.Position(point))
		}
	}
	return pending
}
