package lttb

import (
	"slices"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// windowedReducer keeps one point of each column in each window.
// With Endpoints, it also keeps the column's first and last point.
type windowedReducer struct {
	chooser
	splitter  *windowing.Splitter
	hasClosed bool // a window has closed during the current run

	// The rest is only for Endpoints.
	ends           algo.ByColumn[columnEnds]
	budget         *spill.Account
	unchargedBytes int64 // the growth of the lists of deferred windows during this call of Feed
}

// columnEnds keeps a column's first and last point out of its buckets, since those two are kept anyway.
// The latest point may prove to be the last. So a window that holds the latest point is deferred: its bucket is not closed
// until another point comes, or the series ends.
type columnEnds struct {
	firstRow, latestRow int64 // the rows of the first and the latest point
	hasPoint            bool
	isFirstKept         bool
	deferred            []closedBucket // there can be several only if windows overlap
}

func (r *windowedReducer) Feed(rows *table.Rows, runs []table.Run) error {
	defer r.results.flush()
	for group := range slices.Chunk(runs, algo.PrefetchGroupSize) {
		r.prefetch(group)
		r.splitter.PrefetchForExtend(group)
		for _, run := range group {
			if err := r.feedRun(rows, run); err != nil {
				return err
			}
		}
	}
	grown := r.unchargedBytes
	r.unchargedBytes = 0
	return r.budget.Require(grown, "holding the open windows of --slide")
}

func (r *windowedReducer) feedRun(rows *table.Rows, run table.Run) error {
	log := r.store.Log(run.Series)
	paneRows := windowing.PaneRows{Series: run.Series, Lo: int(run.From), Hi: int(run.To), Row: log.Len()}
	log.Append(rows, paneRows.Lo, paneRows.Hi)
	if r.splitter.Extend(rows, run) {
		r.Add(rows, paneRows)
		return nil
	}
	r.hasClosed = false
	if err := r.splitter.Feed(rows, run, r); err != nil {
		return err
	}
	if firstNeeded, position := r.splitter.Oldest(run.Series); r.hasClosed || position == table.NothingPending {
		r.addDeferredSpans(run.Series)
		r.trim(run.Series, firstNeeded)
	}
	return nil
}

// addDeferredSpans adds the rows of a series' deferred windows to spansToKeep.
func (r *windowedReducer) addDeferredSpans(series int32) {
	if !r.Endpoints {
		return
	}
	for column := range r.Columns {
		if deferred := r.ends.At(series, column).deferred; len(deferred) > 0 {
			r.spansToKeep = append(r.spansToKeep, spill.Span{From: deferred[0].rows.From, To: deferred[len(deferred)-1].rows.To})
		}
	}
}

// Add implements windowing.Panes. The log has the rows already, so Add only tracks the endpoints.
func (r *windowedReducer) Add(rows *table.Rows, paneRows windowing.PaneRows) {
	if !r.Endpoints {
		return
	}
	rowOffset := paneRows.Row - int64(paneRows.Lo)
	for i, column := range r.Columns {
		first, last := column.FirstAndLast(rows, paneRows.Lo, paneRows.Hi)
		if first > last {
			continue
		}
		ends := r.ends.At(paneRows.Series, i)
		if !ends.hasPoint {
			ends.hasPoint = true
			ends.firstRow = rowOffset + int64(first)
			r.setAnchor(r.columnOf(paneRows.Series, i), point{time: rows.Times[first], value: rows.Numbers[column.Index].At(first)})
		}
		ends.latestRow = rowOffset + int64(last)
		if len(ends.deferred) > 0 {
			r.closeDeferred(r.columnOf(paneRows.Series, i), ends)
		}
	}
}

// Close implements windowing.Panes.
func (r *windowedReducer) Close(window *table.Window) {
	closed := closedBucket{
		rows:     spill.Span{From: window.From, To: window.To},
		position: window.Position,
		picks:    r.results.open(window),
	}
	for column := range r.Columns {
		if sc := r.columnOf(window.Series, column); r.Endpoints {
			r.deferBucket(sc, closed)
		} else {
			r.closeBucket(sc, closed)
		}
	}
	r.results.done(closed.picks)
	r.hasClosed = true
}

// deferBucket takes a window that has ended, under Endpoints. If the window has any point of the column, it has the latest.
func (r *windowedReducer) deferBucket(sc seriesColumn, closed closedBucket) {
	ends := r.ends.At(sc.series, sc.column)
	if ends.hasPoint && !ends.isFirstKept {
		r.pick(sc, ends.firstRow, closed.picks, leading)
		ends.isFirstKept = true
	}
	if ends.latestRow == ends.firstRow || ends.latestRow < closed.rows.From {
		return // The window has no point, or only the column's first.
	}
	closed.rows.From = max(closed.rows.From, ends.firstRow+1)
	closed.picks.expect()
	capBefore := cap(ends.deferred)
	ends.deferred = append(ends.deferred, closed)
	if r.splitter.Overlaps {
		r.unchargedBytes += int64(cap(ends.deferred)-capBefore) * int64(unsafe.Sizeof(closed))
	}
}

// closeDeferred closes the buckets of the deferred windows. It leaves the column's latest point out of them.
func (r *windowedReducer) closeDeferred(sc seriesColumn, ends *columnEnds) {
	for _, closed := range ends.deferred {
		closed.rows.To = min(closed.rows.To, ends.latestRow)
		r.closeBucket(sc, closed)
		r.results.done(closed.picks)
	}
	ends.deferred = ends.deferred[:0]
}

func (r *windowedReducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
		for column := range r.Columns {
			sc := r.columnOf(series, column)
			r.finishColumn(sc, r.keepLast(sc))
		}
		r.trim(series, r.store.Log(series).Len())
	}
	r.results.flush()
	return r.store.Err()
}

// keepLast picks a column's last point under Endpoints, and returns its row. It returns noRow if there is none to pick.
func (r *windowedReducer) keepLast(sc seriesColumn) int64 {
	if !r.Endpoints {
		return noRow
	}
	ends := r.ends.At(sc.series, sc.column)
	if len(ends.deferred) == 0 {
		return noRow
	}
	r.pick(sc, ends.latestRow, ends.deferred[len(ends.deferred)-1].picks, trailing)
	r.closeDeferred(sc, ends)
	ends.deferred = nil
	return ends.latestRow
}

func (r *windowedReducer) Pending(series int32) int64 {
	_, pending := r.splitter.Oldest(series)
	for column := range r.Columns {
		if progress := r.progress.At(series, column); progress.isWaiting() {
			pending = min(pending, progress.waiting.position)
		}
		if !r.Endpoints {
			continue
		}
		if deferred := r.ends.At(series, column).deferred; len(deferred) > 0 {
			pending = min(pending, deferred[0].position)
		}
	}
	return pending
}
