package measure

import (
	"maps"
	"slices"

	"tsthin/algo"
	"tsthin/internal/number"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Comparison pairs the series of an original, as they stream by, with those of a reduced input.
type Comparison struct {
	Width int // of the drawings, in pixels
	// Axis is that of the original at first. The reducer makes it finer if the reduced times need that.
	// The span and the times of the results are in its ticks.
	Axis timestamp.Axis
	// ReadReduced reads the reduced input. It is called once, when the original's first rows arrive.
	ReadReduced func() (*Reduced, error)

	// The reducer fills in the rest.
	Span  table.Range
	Pairs []*Pair // in the order that the series came
}

// Pair is a series of the original, and the reduced one with the same key.
type Pair struct {
	Original                  Outline
	Reduced                   []Envelope // for each column
	RowsOriginal, RowsReduced int64
	LastTime                  int64       // of the original
	ReducedSpan               table.Range // on the reduced input's axis, if it has rows

	gauges []gauge // for each column
}

// NewReducer returns the reducer of the only lane.
func (c *Comparison) NewReducer(lane *algo.Lane) algo.Reducer {
	c.Span = lane.Span
	return &comparisonLane{comparison: c, lane: lane}
}

// Unpaired returns the keys of the reduced series that the original lacks, in order.
func (c *Comparison) Unpaired(reduced *Reduced) []string {
	unpaired := maps.Clone(reduced.series)
	for _, pair := range c.Pairs {
		delete(unpaired, string(pair.Original.Key))
	}
	return slices.Sorted(maps.Keys(unpaired))
}

type comparisonLane struct {
	noResults
	comparison *Comparison
	lane       *algo.Lane
	grid       windowing.Grid
	reduced    *Reduced // nil until the first rows
	pairs      table.BySeries[Pair]

	factor int64   // how many ticks of the comparison make one of the original
	times  []int64 // reused by refine
}

func (l *comparisonLane) Feed(rows *table.Rows, runs []table.Run) error {
	if l.reduced == nil {
		if err := l.readReduced(); err != nil {
			return err
		}
	}
	if l.factor > 1 {
		rows = l.refine(rows, runs)
	}
	for _, run := range runs {
		pair := l.pairs.At(run.Series)
		if pair.RowsOriginal == 0 {
			if err := l.startPair(pair, l.lane.Series.Key(run.Series), len(rows.Numbers)); err != nil {
				return err
			}
		}
		pair.RowsOriginal += int64(run.Len())
		pair.LastTime = rows.Times[run.To-1]
		for i := range pair.gauges {
			pair.gauges[i].measure(rows.Times[run.From:run.To], rows.Numbers[i].Slice(int(run.From), int(run.To)))
		}
		if err := pair.Original.add(l.grid, rows, run, l.lane.Account); err != nil {
			return err
		}
	}
	return nil
}

// refine returns a view of rows in which the times of the runs are in the ticks of the comparison.
func (l *comparisonLane) refine(rows *table.Rows, runs []table.Run) *table.Rows {
	span := l.lane.Span
	l.times = table.Resize(l.times, len(rows.Times))
	for _, run := range runs {
		for i := run.From; i < run.To; i++ {
			// A time beyond the span could overflow. It shows that the span was guessed wrong, so the job will start over.
			l.times[i] = min(max(rows.Times[i], span.From), span.Last) * l.factor
		}
	}
	refined := *rows
	refined.Times = l.times
	return &refined
}

func (l *comparisonLane) Finish() error {
	slices.SortFunc(l.comparison.Pairs, func(a, b *Pair) int { return byFirstRow(&a.Original, &b.Original) })
	return nil
}

func (l *comparisonLane) readReduced() error {
	reduced, err := l.comparison.ReadReduced()
	if err != nil {
		return err
	}
	l.reduced = reduced
	l.settleAxis()
	// The job that read the reduced input has released its share of the budget, but the points are still in memory.
	return l.lane.Account.Require(reduced.cost, reducedSubject)
}

// settleAxis chooses ticks that hold the times of both inputs, and lays the pixel columns over them.
func (l *comparisonLane) settleAxis() {
	c := l.comparison
	span := l.lane.Span
	scale := l.reduced.commonScale(c.Axis, span)
	l.factor = number.Pow10(scale - c.Axis.Scale)
	c.Axis.Scale = scale
	c.Span = table.Range{From: span.From * l.factor, Last: span.Last * l.factor}
	l.grid = windowing.PixelColumns(c.Width, c.Span.From, c.Span.Last)
}

// startPair sets up the pair of a new series: it finds the reduced series, draws it, and makes a gauge for each column.
func (l *comparisonLane) startPair(pair *Pair, key []byte, columns int) error {
	reduced := l.reduced.series[string(key)]
	if reduced == nil {
		// A series that has no point need not be in the reduced input.
		reduced = &reducedSeries{traces: make([]trace, columns)}
	}
	*pair = Pair{Original: Outline{Key: key}, Reduced: make([]Envelope, columns), RowsReduced: reduced.rows}
	pair.ReducedSpan = reduced.span
	for i := range reduced.traces {
		points, err := l.reduced.onAxis(reduced.traces[i], l.comparison.Axis)
		if err != nil {
			return err
		}
		pair.gauges = append(pair.gauges, newGauge(points))
		pair.Reduced[i].add(l.grid, points.times, points.values.Floats)
	}
	l.comparison.Pairs = append(l.comparison.Pairs, pair)
	return nil
}

// LostColumn returns the first column in which only the original has a finite value, or -1.
func (p *Pair) LostColumn() int {
	return slices.IndexFunc(p.gauges, func(g gauge) bool { return g.isLost })
}

// Exceeds reports whether a point of a column lies farther from the reduced line than a bound allows. It is exact.
func (p *Pair) Exceeds(column int, bound Bound) bool {
	g := &p.gauges[column]
	return g.exactMax().Cmp(bound.Limit(g.values.least, g.values.greatest)) > 0
}

// Deviation returns the deviation of one column.
func (p *Pair) Deviation(column int) *Deviation { return &p.gauges[column].Deviation }

// Loss measures one column, with both sides drawn at the comparison's width and at some height.
func (p *Pair) Loss(column, width, height int) Loss {
	loss := Loss{Deviation: p.gauges[column].Deviation, LostExtremes: p.lostExtremes(column)}
	loss.differing, loss.inked = comparePixels(&p.Original.Envelopes[column], &p.Reduced[column], width, height)
	return loss
}

// lostExtremes asks the envelopes, which know the infinities, and the gauge, which tells apart integers that share a float.
func (p *Pair) lostExtremes(column int) bool {
	g := &p.gauges[column]
	least, greatest := p.Original.Envelopes[column].extremes()
	keptLeast, keptGreatest := p.Reduced[column].extremes()
	lostLeast := least != keptLeast || number.IsFinite(least) && g.values.least != g.kept.least
	lostGreatest := greatest != keptGreatest || number.IsFinite(greatest) && g.values.greatest != g.kept.greatest
	return lostLeast || lostGreatest
}

// Loss is what a reduction lost of one column of one series, or of several. The zero value is no loss.
type Loss struct {
	Deviation    Deviation
	LostExtremes bool // the least or the greatest value differs from the original's

	differing, inked int64 // how many pixels are inked in exactly one drawing, and how many in at least one
}

// Include adds the loss of another column.
func (l *Loss) Include(other Loss) {
	l.Deviation.merge(other.Deviation)
	l.LostExtremes = l.LostExtremes || other.LostExtremes
	l.differing += other.differing
	l.inked += other.inked
}

// PixelError returns the share of the inked pixels that are inked in only one of the two drawings.
func (l *Loss) PixelError() float64 { return float64(l.differing) / float64(max(l.inked, 1)) }
