package lttb

import (
	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
)

// shortSeries keeps all points of each series that has at most Target rows, and leaves the other series to an inner reducer.
// That would keep the same points, but only after gathering and logging the rows. It does not serve ByWindow.
type shortSeries struct {
	algo.Reducer
	Settings
	lane *algo.Lane

	longRuns []table.Run  // reused by Feed
	picks    []table.Pick // reused by keepPoints
}

func (r *shortSeries) Feed(rows *table.Rows, runs []table.Run) error {
	r.longRuns = r.longRuns[:0]
	for _, run := range runs {
		if r.lane.Series.RowCount(run.Series) > r.Target {
			r.longRuns = append(r.longRuns, run)
			continue
		}
		for i := run.From; i < run.To; i++ {
			r.keepPoints(rows, int(i))
		}
	}
	if len(r.longRuns) == 0 {
		return nil
	}
	return r.Reducer.Feed(rows, r.longRuns)
}

// keepPoints picks the i-th row in each column where it has a point.
func (r *shortSeries) keepPoints(rows *table.Rows, i int) {
	row := r.lane.Pool.Hold(rows, i)
	defer r.lane.Pool.Release(row)
	r.picks = r.picks[:0]
	for index, column := range r.Columns {
		if !number.IsNull(rows.Numbers[column.Index].Floats[i]) {
			r.picks = append(r.picks, table.Pick{Column: index, Row: row})
		}
	}
	r.lane.Selection.Select(nil, r.picks)
}
