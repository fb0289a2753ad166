package algo

import "tsthin/internal/table"

// Gaps keeps the rows that show gaps. A gap lies between two consecutive points of a column that are more than Step apart.
// Gaps keeps both points, and the first row between them if there is one. That row is null in the column.
type Gaps struct {
	Columns []Column
	Step    int64
}

type gapReducer struct {
	Gaps
	pool   *table.RowPool
	out    table.Selection
	starts ByColumn[gapStart]
	picks  []table.Pick
}

// gapStart holds the rows that will start a gap, if a column's next point comes more than Step after its latest.
type gapStart struct {
	point     table.Held // the row of the column's latest point, or noRow
	time      int64      // the time of the latest point
	firstNull table.Held // the row right after the latest point, or noRow if none has come yet
}

// NewReducer returns the reducer of a lane.
func (g Gaps) NewReducer(lane *Lane) Reducer {
	return &gapReducer{Gaps: g, pool: lane.Pool, out: lane.Selection, starts: NewByColumn[gapStart](len(g.Columns))}
}

func (r *gapReducer) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		for column := range r.Columns {
			r.feedColumn(rows, run, column)
		}
	}
	return nil
}

// feedColumn looks for gaps in one column of a run. To save time, it copies rows only at a gap and at the end of the run.
func (r *gapReducer) feedColumn(rows *table.Rows, run table.Run, column int) {
	start := r.starts.At(run.Series, column)
	cells := r.Columns[column]
	lo, hi := int(run.From), int(run.To)
	afterPoint := lo // the first row after the run's latest point, or lo if the run has had no point yet
	for i := lo; i < hi; i++ {
		if cells.isNull(rows, i) {
			continue
		}
		hasPoint := afterPoint > lo || start.point != noRow
		if hasPoint && uint64(rows.Times[i]-start.time) > uint64(r.Step) {
			r.holdStart(start, rows, lo, afterPoint, i)
			r.keepGap(column, start, r.pool.Hold(rows, i))
		}
		start.time = rows.Times[i]
		afterPoint = i + 1
	}
	r.holdStart(start, rows, lo, afterPoint, hi)
}

// holdStart brings the rows of a gapStart up to date with the rows from lo up to hi.
// The cells from afterPoint up to hi are null. If afterPoint is above lo, the row before it has a point.
func (r *gapReducer) holdStart(start *gapStart, rows *table.Rows, lo, afterPoint, hi int) {
	if afterPoint > lo {
		r.pool.Replace(&start.point, rows, afterPoint-1)
		r.pool.Release(start.firstNull)
		start.firstNull = noRow
	}
	if start.point != noRow && start.firstNull == noRow && afterPoint < hi {
		start.firstNull = r.pool.Hold(rows, afterPoint)
	}
}

// keepGap selects the rows of a gap, and releases pointAfter.
func (r *gapReducer) keepGap(column int, start *gapStart, pointAfter table.Held) {
	r.picks = r.picks[:0]
	for _, row := range [...]table.Held{start.point, start.firstNull, pointAfter} {
		if row != noRow {
			r.picks = append(r.picks, table.Pick{Column: column, Row: row})
		}
	}
	r.out.Select(nil, r.picks)
	r.pool.Release(pointAfter)
}

func (r *gapReducer) Finish() error { return nil }

func (r *gapReducer) Pending(series int32) int64 {
	pending := int64(table.NothingPending)
	for column := range r.Columns {
		if point := r.starts.At(series, column).point; point != noRow {
			pending = min(pending, r.pool.Position(point))
		}
	}
	return pending
}
