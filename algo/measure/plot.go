package measure

import (
	"cmp"
	"math"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Outline is what a chart shows of one series.
type Outline struct {
	Key       []byte
	Envelopes []Envelope // for each of the rows' Numbers
	position  int64      // of the series' first row
}

// byFirstRow orders outlines as their series first appear. They may be fed in another order, if the gate holds rows back.
func byFirstRow(a, b *Outline) int { return cmp.Compare(a.position, b.position) }

// add takes the series' next run, and charges the new pixel columns to the budget.
func (o *Outline) add(grid windowing.Grid, rows *table.Rows, run table.Run, budget *spill.Account) error {
	if o.Envelopes == nil {
		o.Envelopes = make([]Envelope, len(rows.Numbers))
		o.position = rows.Position(int(run.From))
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
	// Log sets the values of zero and less apart, so that they do not hide the least value that a log scale can show.
	Log bool

	// The reducer fills in the rest.
	Span     table.Range
	Outlines []*Outline // in the order that the series came
	// NotPositive has, under Log, the values that each of the Outlines has NaN for.
	NotPositive []*Outline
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

	// Only Log uses these.
	notPositive table.BySeries[Outline]
	above, rest table.Rows
}

func (l *plotLane) Feed(rows *table.Rows, runs []table.Run) error {
	if !l.plot.Log {
		return l.outline(rows, runs, &l.outlines, &l.plot.Outlines)
	}
	l.splitAtZero(rows, runs)
	if err := l.outline(&l.above, runs, &l.outlines, &l.plot.Outlines); err != nil {
		return err
	}
	return l.outline(&l.rest, runs, &l.notPositive, &l.plot.NotPositive)
}

func (l *plotLane) Finish() error {
	slices.SortFunc(l.plot.Outlines, byFirstRow)
	slices.SortFunc(l.plot.NotPositive, byFirstRow)
	return nil
}

// splitAtZero copies the runs twice. One copy breaks the line at each value of zero or less, and the other has only those.
func (l *plotLane) splitAtZero(rows *table.Rows, runs []table.Run) {
	for _, half := range [...]*table.Rows{&l.above, &l.rest} {
		half.Times = rows.Times
		half.Index = rows.Index
		half.Source = rows.Source
		half.Numbers = table.Resize(half.Numbers, len(rows.Numbers))
	}
	for c := range rows.Numbers {
		values := rows.Numbers[c].Floats
		above, rest := &l.above.Numbers[c], &l.rest.Numbers[c]
		above.Reset(len(values))
		rest.Reset(len(values))
		for _, run := range runs {
			for i := run.From; i < run.To; i++ {
				above.Floats[i] = values[i]
				rest.Floats[i] = number.Null()
				if values[i] <= 0 {
					above.Floats[i] = math.NaN()
					rest.Floats[i] = 0
				}
			}
		}
	}
}

// outline adds the runs to the outlines of their series, and lists those that are new.
func (l *plotLane) outline(rows *table.Rows, runs []table.Run, bySeries *table.BySeries[Outline], list *[]*Outline) error {
	for _, run := range runs {
		outline := bySeries.At(run.Series)
		if outline.Envelopes == nil {
			outline.Key = l.lane.Series.Key(run.Series)
			*list = append(*list, outline)
		}
		if err := outline.add(l.grid, rows, run, l.lane.Account); err != nil {
			return err
		}
	}
	return nil
}

// noResults completes a reducer that writes no rows and has nothing to do at the end.
type noResults struct{}

func (noResults) Finish() error       { return nil }
func (noResults) Pending(int32) int64 { return table.NothingPending }
