package measure

import (
	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Outline is what a chart shows of one series.
type Outline struct {
	Key       []byte
	Envelopes []Envelope // for each of the rows' Numbers
}

// add takes the series' next run, and charges the new pixel columns to the budget.
func (o *Outline) add(grid windowing.Grid, rows *table.Rows, run table.Run, budget *spill.Account) error {
	if o.Envelopes == nil {
		o.Envelopes = make([]Envelope, len(rows.Numbers))
	}
	added := 0
	for i := range o.Envelopes {
		envelope := &o.Envelopes[i]
		before := len(envelope.columns)
		envelope.add(grid, rows.Times[run.From:run.To], rows.Numbers[i].Floats[run.From:run.To])
		added += len(envelope.columns) - before
	}
	return budget.Require(int64(added)*pixelColumnCost, "a line for each series")
}

// Plot outlines every series, with the lane's span cut into Width pixel columns.
type Plot struct {
	Width int

	// The reducer fills in the rest.
	Span     table.Range
	Outlines []*Outline // in the order that the series came
}

// NewReducer returns the reducer of the only lane.
func (p *Plot) NewReducer(lane *algo.Lane) algo.Reducer {
	p.Span = lane.Span
	return &plotLane{plot: p, lane: lane, grid: windowing.PixelColumns(p.Width, lane.Span.From, lane.Span.Last)}
}

type plotLane struct {
	noResults
	plot     *Plot
	lane     *algo.Lane
	grid     windowing.Grid
	outlines table.BySeries[Outline]
}

func (l *plotLane) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		outline := l.outlines.At(run.Series)
		if outline.Envelopes == nil {
			outline.Key = l.lane.Series.Key(run.Series)
			l.plot.Outlines = append(l.plot.Outlines, outline)
		}
		if err := outline.add(l.grid, rows, run, l.lane.Budget); err != nil {
			return err
		}
	}
	return nil
}

// noResults completes a reducer that writes no rows and has nothing to do at the end.
type noResults struct{}

func (noResults) Finish() error       { return nil }
func (noResults) Pending(int32) int64 { return table.NothingPending }
