package aggregate

import (
	"slices"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Resample computes a row of aggregates for each window. It holds settings only.
type Resample struct {
	Grid    windowing.Grid
	Outputs []Output
	Fill    Fill
	Axis    timestamp.Axis
	Label   windowing.Edge // the bound of a time window that is its row's time; empty means the left
	Places  *int           // the decimal places that floats are rounded to; nil for no rounding
}

// Output is one computed column.
type Output struct {
	algo.Column
	Function *Function
	Weight   algo.Column    // only for a weighted function
	TextKind table.CellKind // of its cells, if it gives text
}

// workspace is what the parts of one reducer share.
type workspace struct {
	traits windowing.Traits
	budget *spill.Account
	err    error // the first failure, which Feed or Finish returns
}

// These name what is charged to the budget, as the subject of a message.
const (
	holdingPanes = "holding the open windows of --slide"
	holdingRows  = "holding the windows that wait for a column's next value (for twmean or --fill)"
)

func (w *workspace) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// require charges bytes to the budget, and sets w.err if they do not fit.
func (w *workspace) require(bytes int64, subject string) { w.fail(w.budget.Require(bytes, subject)) }

// release does nothing after a failure, since the bytes may never have been granted.
func (w *workspace) release(bytes int64) {
	if w.err == nil {
		w.budget.Release(bytes)
	}
}

// reducer resamples the series of one lane.
type reducer struct {
	workspace
	series       algo.Series
	axis         timestamp.Axis
	splitter     *windowing.Splitter
	accumulators []accumulator
	followers    []follower // the accumulators that are also followers
	writer       *rowWriter

	// mayWait says that rows may have to wait, because there is a follower or a filler.
	mayWait bool
	row     *windowRow // reused for every window, unless rows may wait
	waiting table.BySeries[waitingSeries]
	filler  *filler // nil without --fill
}

// waitingSeries is what a series needs only if its rows may wait.
type waitingSeries struct {
	started    bool
	neighbours *table.Neighbours // nil unless there is a range to look beyond
	rows       rowQueue          // the first row that is owed a result, and all later rows
}

// NewReducer returns the reducer of a lane.
func (s Resample) NewReducer(lane *algo.Lane) algo.Reducer {
	r := &reducer{
		workspace: workspace{traits: s.Grid.Traits(), budget: lane.Account},
		series:    lane.Series,
		axis:      s.Axis,
		splitter:  windowing.NewSplitter(s.Grid, lane.Account),
	}
	r.writer = newRowWriter(&r.workspace, s, lane.Output)
	for slot, output := range s.Outputs {
		output.Function.attach(r, target{column: output.Column, weight: output.Weight, slot: slot})
	}
	if s.Fill.Method != "" {
		r.filler = newFiller(r, s.Fill, s.Outputs)
	}
	r.mayWait = len(r.followers) > 0 || r.filler != nil
	r.row = r.writer.newRow()
	return r
}

// extendGroupSize is how many runs go to windowing.Splitter.ExtendAll at a time. Its lists then stay in the cache.
const extendGroupSize = 512

// Feed implements algo.Reducer.
func (r *reducer) Feed(rows *table.Rows, runs []table.Run) error {
	for group := range slices.Chunk(runs, extendGroupSize) {
		extended, declined := r.splitter.ExtendAll(rows, group)
		r.addAll(rows, extended)
		if err := r.feedAcrossPanes(rows, declined); err != nil {
			return err
		}
	}
	return r.err
}

// addAll takes runs that lie within their series' current panes.
func (r *reducer) addAll(rows *table.Rows, all []windowing.PaneRows) {
	for _, a := range r.accumulators {
		if bulk, ok := a.(bulkAccumulator); ok {
			bulk.addAll(rows, all)
			continue
		}
		for _, paneRows := range all {
			a.add(rows, paneRows)
		}
	}
	if r.mayWait {
		for i := range all {
			r.passReady(all[i].Series)
		}
	}
}

// feedAcrossPanes takes runs that may open or close a window.
func (r *reducer) feedAcrossPanes(rows *table.Rows, runs []table.Run) error {
	// While one group of runs is fed, the state of the next is on its way from memory.
	const groupSize = 16
	for len(runs) > 0 {
		group := runs[:min(groupSize, len(runs))]
		runs = runs[len(group):]
		next := runs[:min(groupSize, len(runs))]
		if len(next) > 0 && areScattered(next) {
			r.prefetch(rows, next)
		}
		if err := r.feedRuns(rows, group); err != nil {
			return err
		}
	}
	return nil
}

// areScattered guesses from a few runs whether their series lie far apart.
// The state of a few series, or of series that take turns, reaches the cache without help.
func areScattered(runs []table.Run) bool {
	const nearbySeries = 500
	first := runs[0].Series
	middle := runs[len(runs)/2].Series
	last := runs[len(runs)-1].Series
	return max(first, middle, last)-min(first, middle, last) > nearbySeries
}

// prefetch brings the runs' cells and the state of their series into the cache.
// Waiting for them would be most of the cost of a short run.
func (r *reducer) prefetch(rows *table.Rows, runs []table.Run) {
	if lo, hi := runs[0].From, runs[len(runs)-1].To; lo < hi {
		simd.PrefetchSlice(rows.Times[lo:hi])
		for i := range rows.Numbers {
			simd.PrefetchSlice(rows.Numbers[i].Floats[lo:hi])
		}
	}
	r.splitter.PrefetchForFeed(runs)
	for _, a := range r.accumulators {
		a.prefetch(runs)
	}
	if r.mayWait {
		for _, run := range runs {
			simd.Prefetch(r.waiting.At(run.Series))
		}
	}
	if r.filler != nil {
		r.filler.prefetch(runs)
	}
	if w, ok := r.writer.out.(table.Prefetcher); ok {
		w.Prefetch(runs)
	}
}

func (r *reducer) feedRuns(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		if r.mayWait {
			r.start(run.Series)
		}
		if err := r.splitter.Feed(rows, run, r); err != nil {
			return err
		}
		if r.mayWait {
			r.passReady(run.Series)
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
}

// start tells the followers and the filler what lies before a series, unless they have met it already.
func (r *reducer) start(series int32) {
	waiting := r.waiting.At(series)
	if waiting.started {
		return
	}
	waiting.started = true
	waiting.neighbours = r.series.Neighbours(series)
	var before *table.Side
	if waiting.neighbours != nil {
		before = &waiting.neighbours.Before
	}
	for _, f := range r.followers {
		f.start(series, before)
	}
	if r.filler != nil {
		r.filler.start(series, waiting.neighbours)
	}
}

// Add implements windowing.Panes.
func (r *reducer) Add(rows *table.Rows, paneRows windowing.PaneRows) {
	for _, a := range r.accumulators {
		a.add(rows, paneRows)
	}
}

// Skip implements windowing.Skipper.
func (r *reducer) Skip(rows *table.Rows, paneRows windowing.PaneRows) {
	for _, f := range r.followers {
		f.skip(rows, paneRows)
	}
}

// Close implements windowing.Panes.
func (r *reducer) Close(window *table.Window) {
	if !r.mayWait {
		r.compute(r.row, window)
		r.writer.write(r.row)
		return
	}
	row := r.writer.holdRow()
	row.windowCopy = *window
	r.compute(row, &row.windowCopy)
	r.waiting.At(window.Series).rows.push(row)
	r.passReady(window.Series)
}

func (r *reducer) compute(row *windowRow, window *table.Window) {
	row.window = window
	for _, a := range r.accumulators {
		a.close(row)
	}
}

// passReady hands the leading rows of a series that have all their results to the filler, or else to the writer.
func (r *reducer) passReady(series int32) {
	queue := &r.waiting.At(series).rows
	for queue.first != nil && queue.first.owed == 0 && r.err == nil {
		if r.filler != nil {
			r.filler.add(queue.pop())
		} else {
			r.writer.writeHeld(queue.pop())
		}
	}
}

// Finish implements algo.Reducer.
func (r *reducer) Finish() error {
	for series := range r.splitter.Len() {
		r.splitter.Finish(series, r)
		if r.mayWait {
			r.finishWaiting(series)
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
}

// finishWaiting completes and writes the rows of a series that still wait after its last window has closed.
func (r *reducer) finishWaiting(series int32) {
	waiting := r.waiting.At(series)
	if !waiting.started {
		return // The series belongs to another shard, or has no row in the range.
	}
	var after *table.Side
	if waiting.neighbours != nil {
		after = &waiting.neighbours.After
	}
	for _, f := range r.followers {
		f.finish(series, after)
	}
	r.passReady(series)
	if r.filler != nil {
		r.filler.finish(series)
	}
}

// Pending implements algo.Reducer.
func (r *reducer) Pending(series int32) int64 {
	_, position := r.splitter.Oldest(series)
	if r.mayWait {
		position = min(position, r.waiting.At(series).rows.position())
	}
	if r.filler != nil {
		position = min(position, r.filler.pending(series))
	}
	return position
}
