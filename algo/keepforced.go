package algo

import "tsthin/internal/table"

// Wrap wraps the reducer that newReducer makes, so that the forced rows are kept in addition to that reducer's results.
//
// decidesInFeed is the inner reducer's Hints.DecidesInFeed. If it is true, each row is written once.
// Otherwise both reducers may write the same row, and the writer has to drop the repeat.
func (f Forcing) Wrap(lane *Lane, newReducer func(*Lane) Reducer, decidesInFeed bool) Reducer {
	r := &forcedKeeper{forcer: f.NewForcer(), pool: lane.Pool, out: lane.Output}
	if decidesInFeed {
		r.recorder = &keepRecorder{Output: lane.Output}
		innerLane := *lane
		innerLane.Output = r.recorder
		lane = &innerLane
	}
	r.inner = newReducer(lane)
	return r
}

// forcedKeeper is the reducer that Wrap returns.
type forcedKeeper struct {
	inner    Reducer
	recorder *keepRecorder // the Output of inner if inner keeps at once, or else nil
	forcer   *Forcer
	pool     *table.RowPool
	out      table.Output

	// undecided holds each series' latest row, unless that row is kept already. The series' next row may still force it.
	undecided table.BySeries[table.Held]
	row       table.Row
}

// keepRecorder is an Output that only notes which of the rows being fed are kept. The forcedKeeper then writes them.
type keepRecorder struct {
	table.Output
	isKept []bool
}

// Keep implements table.Output.
func (c *keepRecorder) Keep(_ *table.Rows, lo, hi int) {
	for i := lo; i < hi; i++ {
		c.isKept[i] = true
	}
}

func (r *forcedKeeper) Feed(rows *table.Rows, runs []table.Run) error {
	if r.recorder != nil {
		r.recorder.isKept = table.Resize(r.recorder.isKept, rows.Len)
		for _, run := range runs {
			clear(r.recorder.isKept[run.From:run.To])
		}
	}
	if err := r.inner.Feed(rows, runs); err != nil {
		return err
	}
	for _, run := range runs {
		r.feedRun(rows, run)
	}
	return nil
}

// feedRun writes the rows of a run that are forced, or that the recorder has noted.
func (r *forcedKeeper) feedRun(rows *table.Rows, run table.Run) {
	kept, forcesPrevious := r.forcer.Mark(rows, run)
	if r.recorder != nil {
		for k, isKeptByInner := range r.recorder.isKept[run.From:run.To] {
			kept[k] = kept[k] || isKeptByInner
		}
	}
	if r.forcer.LooksBack() {
		undecided := r.undecided.At(run.Series)
		if forcesPrevious && *undecided != noRow {
			r.pool.View(&r.row, *undecided)
			r.out.KeepAs(r.row.Position, &r.row, nil)
		}
		if kept[len(kept)-1] {
			r.pool.Release(*undecided)
			*undecided = noRow
		} else {
			r.pool.Replace(undecided, rows, int(run.To)-1)
		}
	}
	for k, isKept := range kept {
		if isKept {
			i := int(run.From) + k
			r.out.Keep(rows, i, i+1)
		}
	}
}

func (r *forcedKeeper) Finish() error { return r.inner.Finish() }

func (r *forcedKeeper) Pending(series int32) int64 {
	pending := r.inner.Pending(series)
	if !r.forcer.LooksBack() {
		return pending
	}
	if undecided := *r.undecided.At(series); undecided != noRow {
		return min(pending, r.pool.Position(undecided))
	}
	return pending
}
