package algo

import (
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// M4 keeps the lowest and the highest point of each window. With Ends, it also keeps the first and the last.
// These four points are called the window's corners.
// A point is a row's time with its cell in one column, unless that is null. A tie goes to the earliest point.
// A window whose points are all NaN has no lowest and highest, so it keeps its first point even without Ends.
type M4 struct {
	Columns []Column
	Grid    windowing.Grid // nil to cut Lane.Span into Width windows
	Width   int
	Ends    bool // also keep the first and the last point
}

// m4Reducer uses the splitter to cut each series into panes: the rows between two adjacent window bounds.
// Unless windows overlap, a pane is a whole window. The reducer tracks the corners of each series' current pane.
// When a window closes, its corners go to the lane's Selection.
type m4Reducer struct {
	M4
	pool      *table.RowPool
	selection table.Selection
	splitter  *windowing.Splitter
	picks     []table.Pick // the corners of the window that is being closed

	// These two describe each series' current pane, by series and column.
	corners ByColumn[corners]
	texts   ByColumn[textRange] // only for columns of text

	retained     retainedBatches // the batches with last rows that are not copied yet; see m4_last.go
	defersCopies bool            // the batch being fed is retained, so its last rows need not be copied yet

	sliding slidingState // only for windows that overlap; see m4_sliding.go
}

// corners are the four points of one column in a pane. Each table.Held names a row in the pool, or is noRow.
type corners struct {
	firstRow, lastRow  table.Held
	minRow, maxRow     table.Held
	minValue, maxValue number.Number // in a column of numbers
	deferredLast       rowRef        // a newer last row that is not copied into lastRow yet; see m4_last.go
}

const noRow table.Held = 0

func (c *corners) hasPoints() bool { return c.firstRow != noRow }

// hasExtremes is false as long as all points are NaN.
func (c *corners) hasExtremes() bool { return c.minRow != noRow }

// textRange is the values of the lowest and highest point in a column of text.
type textRange struct{ minValue, maxValue string }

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
		M4:        m,
		pool:      lane.Pool,
		selection: lane.Selection,
		splitter:  windowing.NewSplitter(m.GridFor(lane.Span), lane.Account),
		corners:   NewByColumn[corners](len(m.Columns)),
		texts:     NewByColumn[textRange](len(m.Columns)),
		sliding:   slidingState{sliders: NewByColumn[windowing.Slider[m4Pane]](len(m.Columns)), budget: lane.Account},
	}
}

func (r *m4Reducer) Feed(rows *table.Rows, runs []table.Run) error {
	r.defersCopies = r.canDeferCopies(rows) && r.deferringPays(rows, runs)
	if r.defersCopies {
		r.retained.add(rows.Batch)
	}
	for group := range slices.Chunk(runs, PrefetchGroupSize) {
		r.prefetch(group)
		// Most runs lie within their series' current pane, and need no cutting.
		// ExtendAll declines a run that leaves its pane. To keep that series' rows in order, it declines its later runs too.
		withinPanes, declined := r.splitter.ExtendAll(rows, group)
		r.extendPanes(rows, withinPanes)
		// The splitter cuts the declined runs at the windows' bounds, and calls r.Add and r.Close.
		for _, run := range declined {
			if err := r.splitter.Feed(rows, run, r); err != nil {
				return err
			}
		}
	}
	r.trimRetained()
	if r.splitter.Overlaps {
		return r.chargeOverlapState()
	}
	return nil
}

// prefetch brings each series' corners into the cache, for the first column only.
// If last rows are copied at once, it also brings the copy that is about to be overwritten.
func (r *m4Reducer) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(r.corners.At(run.Series, 0))
	}
	if r.defersCopies {
		return
	}
	for _, run := range runs {
		r.pool.Prefetch(r.corners.At(run.Series, 0).lastRow)
	}
}

func (r *m4Reducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
	}
	r.retained.releaseBefore(r.retained.nextNumber())
	return nil
}

func (r *m4Reducer) Pending(series int32) int64 {
	_, position := r.splitter.Oldest(series)
	return position
}

// Add implements windowing.Panes. It adds some rows to their series' current pane.
func (r *m4Reducer) Add(rows *table.Rows, paneRows windowing.PaneRows) {
	if r.splitter.Overlaps {
		r.enterPane(paneRows.Series, paneRows.PaneStart)
	}
	for columnIndex := range r.Columns {
		r.updateCorners(rows, &paneRows, columnIndex)
	}
}

// extendPanes takes runs that lie within their series' current panes. Unlike Add, it never has to enter a new pane.
func (r *m4Reducer) extendPanes(rows *table.Rows, withinPanes []windowing.PaneRows) {
	for columnIndex, column := range r.Columns {
		for i := range withinPanes {
			paneRows := &withinPanes[i]
			c := r.corners.At(paneRows.Series, columnIndex)
			// With many series, most runs are a single point between the extremes. Such a point can only become the pane's last.
			isOneNumber := paneRows.Hi-paneRows.Lo == 1 && !column.IsText
			if isOneNumber && c.surrounds(rows.Numbers[column.Index].Floats[paneRows.Lo]) {
				r.setLast(c, rows, paneRows.Lo)
			} else {
				r.updateCorners(rows, paneRows, columnIndex)
			}
		}
	}
}

// surrounds reports whether a value lies strictly between the extremes. It is false for NaN, and so for a null.
// Before the first extreme, minValue and maxValue are both zero, so no value lies between them.
func (c *corners) surrounds(value float64) bool {
	return value > c.minValue.Float && value < c.maxValue.Float
}

// updateCorners adds some rows to one column of their series' current pane.
func (r *m4Reducer) updateCorners(rows *table.Rows, paneRows *windowing.PaneRows, columnIndex int) {
	column := r.Columns[columnIndex]
	first, last := column.FirstAndLast(rows, paneRows.Lo, paneRows.Hi)
	if first > last {
		return // All cells are null.
	}
	c := r.corners.At(paneRows.Series, columnIndex)
	if !c.hasPoints() {
		c.firstRow = r.pool.Hold(rows, first)
	}
	r.setLast(c, rows, last)
	if column.IsText {
		r.updateTextExtremes(c, r.texts.At(paneRows.Series, columnIndex), rows, &rows.Texts[column.Index], first, last+1)
	} else {
		r.updateExtremes(c, rows, &rows.Numbers[column.Index], first, last+1)
	}
}

// updateExtremes updates the lowest and highest point of a column of numbers, with the rows from start up to end.
//
// The least and greatest float are found quickly. Finding their rows, and comparing 64-bit integers exactly,
// is slower. So that is done only where the floats show that an extreme may change.
func (r *m4Reducer) updateExtremes(c *corners, rows *table.Rows, values *table.Numbers, start, end int) {
	minFloat, maxFloat := simd.MinMax(values.Floats[start:end])
	if minFloat > maxFloat {
		return // There is nothing but NaN.
	}
	hadNone := !c.hasExtremes()
	if hadNone || number.MayBeLess(minFloat, c.minValue.Float) {
		i := start + values.Slice(start, end).IndexOfMin(minFloat)
		if hadNone || values.At(i).Less(c.minValue) {
			c.minValue = values.At(i)
			r.pool.Replace(&c.minRow, rows, i)
		}
	}
	if hadNone || number.MayBeLess(c.maxValue.Float, maxFloat) {
		i := start + values.Slice(start, end).IndexOfMax(maxFloat)
		if hadNone || c.maxValue.Less(values.At(i)) {
			c.maxValue = values.At(i)
			r.pool.Replace(&c.maxRow, rows, i)
		}
	}
}

// updateTextExtremes is updateExtremes for a column of text. The cell at start must not be null.
func (r *m4Reducer) updateTextExtremes(c *corners, extremes *textRange, rows *table.Rows, texts *table.Texts, start, end int) {
	minIndex, maxIndex := start, start
	for i := start + 1; i < end; i++ {
		if texts.IsNull(i) {
			continue
		}
		text := texts.At(i)
		if string(text) < string(texts.At(minIndex)) {
			minIndex = i
		} else if string(text) > string(texts.At(maxIndex)) {
			maxIndex = i
		}
	}
	hadNone := !c.hasExtremes()
	if hadNone || string(texts.At(minIndex)) < extremes.minValue {
		extremes.minValue = string(texts.At(minIndex))
		r.pool.Replace(&c.minRow, rows, minIndex)
	}
	if hadNone || string(texts.At(maxIndex)) > extremes.maxValue {
		extremes.maxValue = string(texts.At(maxIndex))
		r.pool.Replace(&c.maxRow, rows, maxIndex)
	}
}

// Close implements windowing.Panes. It gives a finished window's corners to the selection.
func (r *m4Reducer) Close(window *table.Window) {
	r.picks = r.picks[:0]
	if r.splitter.Overlaps {
		r.closeSliding(window)
		return
	}
	for columnIndex := range r.Columns {
		r.appendPicks(columnIndex, r.corners.At(window.Series, columnIndex))
	}
	r.selection.Select(window, r.picks)
	for columnIndex := range r.Columns {
		c := r.corners.At(window.Series, columnIndex)
		r.releaseRows(c)
		*c = corners{}
	}
}

// appendPicks adds a column's corners to the picks, in input order. A row that is several corners is added once.
func (r *m4Reducer) appendPicks(columnIndex int, c *corners) {
	r.copyDeferredLast(c)
	previous := int64(-1)
	for _, row := range r.rowsToKeep(c) {
		if row == noRow {
			continue
		}
		if position := r.pool.Position(row); position > previous {
			r.picks = append(r.picks, table.Pick{Column: columnIndex, Row: row})
			previous = position
		}
	}
}

// rowsToKeep returns the corners that are wanted, in input order. The other entries are noRow.
func (r *m4Reducer) rowsToKeep(c *corners) [4]table.Held {
	earlier, later := c.minRow, c.maxRow
	if c.hasExtremes() && r.pool.Position(earlier) > r.pool.Position(later) {
		earlier, later = later, earlier
	}
	switch {
	case r.Ends:
		return [4]table.Held{c.firstRow, earlier, later, c.lastRow}
	case c.hasExtremes():
		return [4]table.Held{earlier, later}
	}
	return [4]table.Held{c.firstRow}
}

func (r *m4Reducer) releaseRows(c *corners) {
	for _, row := range [...]table.Held{c.firstRow, c.lastRow, c.minRow, c.maxRow} {
		r.pool.Release(row)
	}
}
