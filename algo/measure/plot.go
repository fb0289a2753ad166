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
	// NotPositive has, under Log, an outline of the values of zero and less for each series. Outlines has NaN in their place.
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
	notPositive                   table.BySeries[Outline]
	positiveRows, notPositiveRows table.Rows // the two copies that splitAtZero makes
}

func (l *plotLane) Feed(rows *table.Rows, runs []table.Run) error {
	if !l.plot.Log {
		return l.outline(rows, runs, &l.outlines, &l.plot.Outlines)
	}
	l.splitAtZero(rows, runs)
	if err := l.outline(&l.positiveRows, runs, &l.outlines, &l.plot.Outlines); err != nil {
		return err
	}
	return l.outline(&l.notPositiveRows, runs, &l.notPositive, &l.plot.NotPositive)
}

func (l *plotLane) Finish() error {
	slices.SortFunc(l.plot.Outlines, byFirstRow)
	slices.SortFunc(l.plot.NotPositive, byFirstRow)
	return nil
}

// splitAtZero makes two copies of the runs. In positiveRows, each value of zero or less becomes NaN, which breaks the line.
// In notPositiveRows, each such value becomes zero, and all others become null.
func (l *plotLane) splitAtZero(rows *table.Rows, runs []table.Run) {
	for _, copied := range [...]*table.Rows{&l.positiveRows, &l.notPositiveRows} {
		copied.Times = rows.Times
		copied.Index = rows.Index
		copied.Source = rows.Source
		copied.Numbers = table.Resize(copied.Numbers, len(rows.Numbers))
	}
	for c := range rows.Numbers {
		values := rows.Numbers[c].Floats
		positive, notPositive := &l.positiveRows.Numbers[c], &l.notPositiveRows.Numbers[c]
		positive.Reset(len(values))
		notPositive.Reset(len(values))
		for _, run := range runs {
			for i := run.From; i < run.To; i++ {
				positive.Floats[i] = values[i]
				notPositive.Floats[i] = number.Null()
				if values[i] <= 0 {
					positive.Floats[i] = math.NaN()
					notPositive.Floats[i] = 0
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
