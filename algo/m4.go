package algo

import (
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// M4 keeps each window's lowest and highest point and, with Ends, its first and last.
// A tie goes to the earliest point. A window with nothing but NaN has no extremes, and keeps its first point.
type M4 struct {
	Columns []Column
	Grid    windowing.Grid // nil to cut the lane's span into Width windows
	Width   int
	Ends    bool
}

type m4Reducer struct {
	M4
	pool     *table.RowPool
	out      table.Selection
	splitter *windowing.Splitter
	picks    []table.Pick

	// These two describe each series' current pane: the rows between two window bounds.
	// Unless windows overlap, a pane is a whole window.
	corners ByColumn[corners]
	texts   ByColumn[textRange] // only for columns of text

	latest       retainedBatches
	currentBatch uint32 // the number of the current batch, or zero if its last rows are copied

	// The rest is only for windows that overlap.
	panes       table.BySeries[int64] // the number of the current pane's first row
	sliders     ByColumn[windowing.Slider[m4Pane]]
	budget      *spill.Account
	slidersSize int64
	charged     int64
}

// corners are the four points of some rows. Each is zero while there is no such point.
type corners struct {
	first, last, low, high table.Held
	lastRef                rowRef        // if set, it is later than last
	least, greatest        number.Number // the values of low and high, in a column of numbers
}

// textRange is the values of the lowest and highest point in a column of text.
type textRange struct{ least, greatest string }

// GridFor returns the windows of an input with some span.
func (m M4) GridFor(span table.Range) windowing.Grid {
	if m.Grid == nil {
		return windowing.Columns(m.Width, span.From, span.Last)
	}
	return m.Grid
}

// NewReducer returns the reducer of a lane.
func (m M4) NewReducer(lane *Lane) Reducer {
	return &m4Reducer{
		M4:       m,
		pool:     lane.Pool,
		out:      lane.Selection,
		splitter: windowing.NewSplitter(m.GridFor(lane.Span), lane.Budget),
		corners:  NewByColumn[corners](len(m.Columns)),
		texts:    NewByColumn[textRange](len(m.Columns)),
		sliders:  NewByColumn[windowing.Slider[m4Pane]](len(m.Columns)),
		budget:   lane.Budget,
	}
}

func (r *m4Reducer) Feed(rows *table.Rows, runs []table.Run) error {
	r.retainIfWorthwhile(rows, runs)
	for group := range slices.Chunk(runs, WarmedRuns) {
		r.warm(group)
		for _, run := range group {
			if r.splitter.Extend(rows, run) {
				r.addToPane(rows, run.Series, int(run.From), int(run.To))
			} else if err := r.splitter.Feed(rows, run, r); err != nil {
				return err
			}
		}
	}
	r.releaseBatches()
	return r.chargePanes()
}

// warm prefetches what the runs will need of their series: the cursor, the first column's corners, and its last row.
func (r *m4Reducer) warm(runs []table.Run) {
	r.splitter.Warm(runs)
	for _, run := range runs {
		simd.Prefetch(r.corners.At(run.Series, 0))
	}
	if r.currentBatch != 0 {
		return
	}
	for _, run := range runs {
		r.pool.Warm(r.corners.At(run.Series, 0).last)
	}
}

func (r *m4Reducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
	}
	r.latest.release(len(r.latest.batches))
	return nil
}

func (r *m4Reducer) Pending(series int32) int64 {
	_, position := r.splitter.Oldest(series)
	return position
}

// Add implements windowing.Panes.
func (r *m4Reducer) Add(rows *table.Rows, stretch windowing.Stretch) {
	if r.splitter.Overlaps {
		if pane := r.panes.At(stretch.Series); *pane != stretch.Pane {
			r.endPane(stretch.Series)
			*pane = stretch.Pane
		}
	}
	r.addToPane(rows, stretch.Series, stretch.Lo, stretch.Hi)
}

func (r *m4Reducer) addToPane(rows *table.Rows, series int32, lo, hi int) {
	for i, column := range r.Columns {
		first, last := column.Ends(rows, lo, hi)
		if first == hi {
			continue
		}
		c := r.corners.At(series, i)
		if c.first == 0 {
			c.first = r.pool.Hold(rows, first)
		}
		if r.Ends {
			r.setLast(c, rows, last)
		}
		switch {
		case column.IsText:
			r.addTexts(c, r.texts.At(series, i), rows, &rows.Texts[column.Index], first, last+1)
		case first == last && c.surrounds(rows.Numbers[column.Index].Floats[first]):
			// Most runs of one row end here, without the cost of a vector kernel.
		default:
			r.addNumbers(c, rows, &rows.Numbers[column.Index], first, last+1)
		}
	}
}

// surrounds reports whether a value lies strictly between the extremes.
func (c *corners) surrounds(value float64) bool {
	return value > c.least.Float && value < c.greatest.Float
}

func (r *m4Reducer) addNumbers(c *corners, rows *table.Rows, values *table.Numbers, lo, hi int) {
	least, greatest := simd.MinMax(values.Floats[lo:hi])
	if least > greatest {
		return // There is nothing but NaN.
	}
	// Integers beyond 2^53 can differ though their floats are equal, so for them a tie needs the exact comparison.
	hasBigIntegers := len(values.Residuals) > 0 || -least >= number.ExactFloats || greatest >= number.ExactFloats
	if c.low == 0 || least < c.least.Float || hasBigIntegers && least == c.least.Float {
		if i := lo + values.Slice(lo, hi).Locate(least, -1); c.low == 0 || values.At(i).Less(c.least) {
			c.least = values.At(i)
			r.pool.Replace(&c.low, rows, i)
		}
	}
	if c.high == 0 || greatest > c.greatest.Float || hasBigIntegers && greatest == c.greatest.Float {
		if i := lo + values.Slice(lo, hi).Locate(greatest, 1); c.high == 0 || c.greatest.Less(values.At(i)) {
			c.greatest = values.At(i)
			r.pool.Replace(&c.high, rows, i)
		}
	}
}

// addTexts needs a point at lo.
func (r *m4Reducer) addTexts(c *corners, extremes *textRange, rows *table.Rows, texts *table.Texts, lo, hi int) {
	low, high := lo, lo
	for i := lo + 1; i < hi; i++ {
		switch text := texts.At(i); {
		case texts.IsNull(i):
		case string(text) < string(texts.At(low)):
			low = i
		case string(text) > string(texts.At(high)):
			high = i
		}
	}
	if c.low == 0 || string(texts.At(low)) < extremes.least {
		extremes.least = string(texts.At(low))
		r.pool.Replace(&c.low, rows, low)
	}
	if c.high == 0 || string(texts.At(high)) > extremes.greatest {
		extremes.greatest = string(texts.At(high))
		r.pool.Replace(&c.high, rows, high)
	}
}

// Close implements windowing.Panes.
func (r *m4Reducer) Close(window *table.Window) {
	r.picks = r.picks[:0]
	if r.splitter.Overlaps {
		r.closeSliding(window)
		return
	}
	for column := range r.Columns {
		r.pick(column, r.corners.At(window.Series, column))
	}
	r.out.Select(window, r.picks)
	for column := range r.Columns {
		c := r.corners.At(window.Series, column)
		r.release(c)
		*c = corners{}
	}
}

// pick adds a column's corners to the picks, in input order and each once.
func (r *m4Reducer) pick(column int, c *corners) {
	r.holdLast(c)
	rows := [...]table.Held{c.first, c.low, c.high, c.last}
	if c.low != 0 && r.pool.Position(c.low) > r.pool.Position(c.high) {
		slices.Reverse(rows[1:3])
	}
	if c.low != 0 && !r.Ends {
		rows[0] = 0 // Without Ends, the first point only stands in for missing extremes.
	}
	latest := int64(-1)
	for _, row := range rows {
		if row != 0 && r.pool.Position(row) > latest {
			r.picks = append(r.picks, table.Pick{Column: column, Row: row})
			latest = r.pool.Position(row)
		}
	}
}

func (r *m4Reducer) release(c *corners) {
	for _, row := range [...]table.Held{c.first, c.last, c.low, c.high} {
		r.pool.Release(row)
	}
}
