package algo

import (
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// M4 keeps each window's lowest and highest point and, with Ends, its first and last. These four are the window's corners.
// A tie goes to the earliest point. A window whose points are all NaN has no extremes, and keeps its first point.
// (A null is no point.)
type M4 struct {
	Columns []Column
	Grid    windowing.Grid // nil to cut Lane.Span into Width windows
	Width   int
	Ends    bool
}

// m4Reducer uses the splitter to cut each series into panes: the rows between two adjacent window bounds.
// Unless windows overlap, a pane is a whole window. The reducer tracks the corners of each series' current pane.
// When a window closes, its corners go to the lane's Selection.
type m4Reducer struct {
	M4
	pool     *table.RowPool
	out      table.Selection
	splitter *windowing.Splitter
	picks    []table.Pick // the corners of the window that is being closed

	// These two describe each series' current pane.
	corners ByColumn[corners]
	texts   ByColumn[textRange] // only for columns of text

	retained     retainedBatches // see m4_last.go
	defersCopies bool            // the current batch is retained, so its last rows need not be copied yet

	sliding slidingState // only for windows that overlap; see m4_sliding.go
}

// corners are the four points of one column in a pane. Each names a row in the pool, or is zero while there is none.
type corners struct {
	first, last, low, high table.Held
	deferredLast           rowRef        // a row that is yet to be copied into last, or none
	least, greatest        number.Number // the values of low and high, in a column of numbers
}

func (c *corners) hasPoints() bool { return c.first != 0 }

// hasExtremes is false as long as all points are NaN.
func (c *corners) hasExtremes() bool { return c.low != 0 }

// textRange is the values of the lowest and highest point in a column of text.
type textRange struct{ least, greatest string }

// GridFor returns the windows for an input whose times cover span.
func (m M4) GridFor(span table.Range) windowing.Grid {
	if m.Grid == nil {
		return windowing.PixelColumns(m.Width, span.From, span.Last)
	}
	return m.Grid
}

// NewReducer returns the reducer of a lane.
func (m M4) NewReducer(lane *Lane) Reducer {
	return &m4Reducer{
		M4:       m,
		pool:     lane.Pool,
		out:      lane.Selection,
		splitter: windowing.NewSplitter(m.GridFor(lane.Span), lane.Account),
		corners:  NewByColumn[corners](len(m.Columns)),
		texts:    NewByColumn[textRange](len(m.Columns)),
		sliding:  slidingState{sliders: NewByColumn[windowing.Slider[m4Pane]](len(m.Columns)), budget: lane.Account},
	}
}

func (r *m4Reducer) Feed(rows *table.Rows, runs []table.Run) error {
	r.defersCopies = r.isWorthRetaining(rows, runs)
	if r.defersCopies {
		r.retained.add(rows.Batch)
	}
	for group := range slices.Chunk(runs, PrefetchGroupSize) {
		r.prefetch(group)
		// Most runs lie within their series' current pane, and are added without being cut. ExtendAll declines a run that does not,
		// and with it all later runs of that series, so each series stays in order.
		withinPanes, declined := r.splitter.ExtendAll(rows, group)
		r.addAll(rows, withinPanes)
		// The splitter cuts the declined runs at the windows' bounds, and calls r.Add and r.Close.
		for _, run := range declined {
			if err := r.splitter.Feed(rows, run, r); err != nil {
				return err
			}
		}
	}
	r.trimRetained()
	return r.chargeOverlapState()
}

// prefetch brings each series' corners into the cache. Unless copies are deferred, it also brings
// the pool's copy of the series' last row, which is about to be overwritten.
func (r *m4Reducer) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(r.corners.At(run.Series, 0))
	}
	if r.defersCopies {
		return
	}
	for _, run := range runs {
		r.pool.Prefetch(r.corners.At(run.Series, 0).last)
	}
}

func (r *m4Reducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
	}
	r.retained.releaseOldest(len(r.retained.batches))
	return nil
}

func (r *m4Reducer) Pending(series int32) int64 {
	_, position := r.splitter.Oldest(series)
	return position
}

// Add implements windowing.Panes.
func (r *m4Reducer) Add(rows *table.Rows, paneRows windowing.PaneRows) {
	if r.splitter.Overlaps {
		r.enterPane(paneRows.Series, paneRows.PaneStart)
	}
	for column := range r.Columns {
		r.addToPane(rows, &paneRows, column)
	}
}

// addAll takes runs that lie within their series' current panes.
func (r *m4Reducer) addAll(rows *table.Rows, all []windowing.PaneRows) {
	for i, column := range r.Columns {
		for j := range all {
			paneRows := &all[j]
			c := r.corners.At(paneRows.Series, i)
			// With many series, most runs are a single point between the extremes. That changes only the last row.
			isOneNumber := paneRows.Hi-paneRows.Lo == 1 && !column.IsText
			if isOneNumber && c.surrounds(rows.Numbers[column.Index].Floats[paneRows.Lo]) {
				r.setLast(c, rows, paneRows.Lo)
			} else {
				r.addToPane(rows, paneRows, i)
			}
		}
	}
}

// addToPane updates the corners of the i-th column in a series' current pane.
func (r *m4Reducer) addToPane(rows *table.Rows, paneRows *windowing.PaneRows, i int) {
	column := r.Columns[i]
	first, last := column.FirstAndLast(rows, paneRows.Lo, paneRows.Hi)
	if first > last {
		return // All cells are null.
	}
	c := r.corners.At(paneRows.Series, i)
	if !c.hasPoints() {
		c.first = r.pool.Hold(rows, first)
	}
	r.setLast(c, rows, last)
	if column.IsText {
		r.addTexts(c, r.texts.At(paneRows.Series, i), rows, &rows.Texts[column.Index], first, last+1)
	} else {
		r.addNumbers(c, rows, &rows.Numbers[column.Index], first, last+1)
	}
}

// surrounds reports whether a value lies strictly between the extremes. While there are none, both are zero, so it is false.
func (c *corners) surrounds(value float64) bool {
	return value > c.least.Float && value < c.greatest.Float
}

// The directions of table.Numbers.Locate, which finds the row of an extreme. Among big integers that share
// one float, it picks the lowest (downward) or the highest (upward).
const (
	downward = -1
	upward   = 1
)

// addNumbers updates the extremes with the rows from lo up to hi.
func (r *m4Reducer) addNumbers(c *corners, rows *table.Rows, values *table.Numbers, lo, hi int) {
	least, greatest := simd.MinMax(values.Floats[lo:hi])
	if least > greatest {
		return // There is nothing but NaN.
	}
	// Integers beyond 2^53 can differ though their floats are equal, so for them a tie needs the exact comparison.
	// Rows with no residuals can still tie with a stored extreme that has a residual.
	// Their float is then at least 2^53 in magnitude, so that is tested too.
	hasBigIntegers := len(values.Residuals) > 0 || -least >= number.ExactFloats || greatest >= number.ExactFloats
	isFirst := !c.hasExtremes()
	mayBeLower := least < c.least.Float || hasBigIntegers && least == c.least.Float
	if isFirst || mayBeLower {
		low := lo + values.Slice(lo, hi).Locate(least, downward)
		if isFirst || values.At(low).Less(c.least) {
			c.least = values.At(low)
			r.pool.Replace(&c.low, rows, low)
		}
	}
	mayBeHigher := greatest > c.greatest.Float || hasBigIntegers && greatest == c.greatest.Float
	if isFirst || mayBeHigher {
		high := lo + values.Slice(lo, hi).Locate(greatest, upward)
		if isFirst || c.greatest.Less(values.At(high)) {
			c.greatest = values.At(high)
			r.pool.Replace(&c.high, rows, high)
		}
	}
}

// addTexts updates the extremes of a column of text with the rows from lo up to hi. The cell at lo must not be null.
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
	isFirst := !c.hasExtremes()
	if isFirst || string(texts.At(low)) < extremes.least {
		extremes.least = string(texts.At(low))
		r.pool.Replace(&c.low, rows, low)
	}
	if isFirst || string(texts.At(high)) > extremes.greatest {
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
		r.releaseRows(c)
		*c = corners{}
	}
}

// pick adds a column's corners to the picks, each row once, in the order in which the rows were fed.
func (r *m4Reducer) pick(column int, c *corners) {
	r.copyDeferredLast(c)
	var first table.Held
	if r.Ends || !c.hasExtremes() { // Even without Ends, a window with nothing but NaN keeps its first point.
		first = c.first
	}
	early, late := c.low, c.high
	if c.hasExtremes() && r.pool.Position(early) > r.pool.Position(late) {
		early, late = late, early
	}
	pickedUpTo := int64(-1) // One row may be several corners.
	// c.last is set only under Ends, so unlike c.first it needs no test here.
	for _, row := range [...]table.Held{first, early, late, c.last} {
		if row != 0 && r.pool.Position(row) > pickedUpTo {
			r.picks = append(r.picks, table.Pick{Column: column, Row: row})
			pickedUpTo = r.pool.Position(row)
		}
	}
}

func (r *m4Reducer) releaseRows(c *corners) {
	for _, row := range [...]table.Held{c.first, c.last, c.low, c.high} {
		r.pool.Release(row)
	}
}
