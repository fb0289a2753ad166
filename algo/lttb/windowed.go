package lttb

import (
	"slices"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// windowedReducer keeps a point of each column for each window and, with Endpoints, the column's first and last.
type windowedReducer struct {
	chooser
	splitter  *windowing.Splitter
	hasClosed bool // a window has closed during the current run

	// The rest is only for Endpoints.
	ends      algo.ByColumn[columnEnds]
	budget    *spill.Account
	uncharged int64 // what the deferred windows have grown by
}

// columnEnds keeps a column's first and last point out of its buckets. Any point may prove to be the last, so
// a window that holds the latest one is deferred until another point comes, or the series ends.
type columnEnds struct {
	first, latest int64 // their rows
	hasPoint      bool
	isFirstKept   bool
	deferred      []closedBucket
}

func (r *windowedReducer) Feed(rows *table.Rows, runs []table.Run) error {
	defer r.results.flush()
	for group := range slices.Chunk(runs, algo.PrefetchGroupSize) {
		r.prefetch(group)
		r.splitter.Prefetch(group)
		for _, run := range group {
			if err := r.feedRun(rows, run); err != nil {
				return err
			}
		}
	}
	grown := r.uncharged
	r.uncharged = 0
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
	if needed, position := r.splitter.Oldest(run.Series); r.hasClosed || position == table.NothingPending {
		r.keepDeferred(run.Series)
		r.trim(run.Series, needed)
	}
	return nil
}

// keepDeferred adds the rows of a series' deferred windows to the islands.
func (r *windowedReducer) keepDeferred(series int32) {
	if !r.Endpoints {
		return
	}
	for column := range r.Columns {
		if deferred := r.ends.At(series, column).deferred; len(deferred) > 0 {
			r.islands = append(r.islands, spill.Span{From: deferred[0].rows.From, To: deferred[len(deferred)-1].rows.To})
		}
	}
}

// Add implements windowing.Panes. The log has the rows already, so only the endpoints need a look at them.
func (r *windowedReducer) Add(rows *table.Rows, paneRows windowing.PaneRows) {
	if !r.Endpoints {
		return
	}
	origin := paneRows.Row - int64(paneRows.Lo)
	for i, column := range r.Columns {
		first, last := column.FirstAndLast(rows, paneRows.Lo, paneRows.Hi)
		if first > last {
			continue
		}
		ends := r.ends.At(paneRows.Series, i)
		if !ends.hasPoint {
			ends.hasPoint = true
			ends.first = origin + int64(first)
			r.start(r.trackOf(paneRows.Series, i), point{time: rows.Times[first], value: rows.Numbers[column.Index].At(first)})
		}
		ends.latest = origin + int64(last)
		if len(ends.deferred) > 0 {
			r.closeDeferred(r.trackOf(paneRows.Series, i), ends)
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
		if t := r.trackOf(window.Series, column); r.Endpoints {
			r.deferBucket(t, closed)
		} else {
			r.closeBucket(t, closed)
		}
	}
	r.results.done(closed.picks)
	r.hasClosed = true
}

// deferBucket takes a window under Endpoints. If that has any point, it has the column's latest.
func (r *windowedReducer) deferBucket(t track, closed closedBucket) {
	ends := r.ends.At(t.series, t.column)
	if ends.hasPoint && !ends.isFirstKept {
		r.pick(t, ends.first, closed.picks, leading)
		ends.isFirstKept = true
	}
	if ends.latest == ends.first || ends.latest < closed.rows.From {
		return
	}
	closed.rows.From = max(closed.rows.From, ends.first+1)
	closed.picks.expect()
	room := cap(ends.deferred)
	ends.deferred = append(ends.deferred, closed)
	if r.splitter.Overlaps {
		r.uncharged += int64(cap(ends.deferred)-room) * int64(unsafe.Sizeof(closed))
	}
}

// closeDeferred closes the deferred windows, without the latest point.
func (r *windowedReducer) closeDeferred(t track, ends *columnEnds) {
	for _, closed := range ends.deferred {
		closed.rows.To = min(closed.rows.To, ends.latest)
		r.closeBucket(t, closed)
		r.results.done(closed.picks)
	}
	ends.deferred = ends.deferred[:0]
}

func (r *windowedReducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
		for column := range r.Columns {
			t := r.trackOf(series, column)
			r.finish(t, r.keepLast(t))
		}
		r.trim(series, r.store.Log(series).Len())
	}
	r.results.flush()
	return r.store.Err()
}

// keepLast picks a column's last point under Endpoints, and returns its row. It is noRow if there is none to pick.
func (r *windowedReducer) keepLast(t track) int64 {
	if !r.Endpoints {
		return noRow
	}
	ends := r.ends.At(t.series, t.column)
	if len(ends.deferred) == 0 {
		return noRow
	}
	r.pick(t, ends.latest, ends.deferred[len(ends.deferred)-1].picks, trailing)
	r.closeDeferred(t, ends)
	ends.deferred = nil
	return ends.latest
}

func (r *windowedReducer) Pending(series int32) int64 {
	_, pending := r.splitter.Oldest(series)
	for column := range r.Columns {
		if chain := r.chains.At(series, column); chain.isWaiting() {
			pending = min(pending, chain.waiting.position)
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
