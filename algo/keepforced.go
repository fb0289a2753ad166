package algo

import "tsthin/internal/table"

// Around returns a reducer that keeps the forced rows, beside those of another that knows nothing of them.
//
// If that one has Hints.KeepsAtOnce, each row is given once. Otherwise a row may come twice, and the writer has to drop repeats.
func (f Forcing) Around(lane *Lane, newReducer func(*Lane) Reducer, keepsAtOnce bool) Reducer {
	r := &forcedKeeper{forcer: f.NewForcer(), pool: lane.Pool, out: lane.Output}
	if keepsAtOnce {
		r.chosen = &chosenRows{Output: lane.Output}
		own := *lane
		own.Output = r.chosen
		lane = &own
	}
	r.inner = newReducer(lane)
	return r
}

type forcedKeeper struct {
	inner  Reducer
	chosen *chosenRows // nil unless inner keeps at once
	forcer *Forcer
	pool   *table.RowPool
	out    table.Output

	undecided table.BySeries[table.Held] // each series' latest row, if it is not kept and the next may force it
	row       table.Row
}

// chosenRows notes the rows that a reducer keeps of those it is being fed, in place of writing them.
type chosenRows struct {
	table.Output
	isKept []bool
}

// Keep implements table.Output.
func (c *chosenRows) Keep(_ *table.Rows, lo, hi int) {
	for i := lo; i < hi; i++ {
		c.isKept[i] = true
	}
}

func (r *forcedKeeper) Feed(rows *table.Rows, runs []table.Run) error {
	if r.chosen != nil {
		r.chosen.isKept = table.Resize(r.chosen.isKept, rows.Len)
		for _, run := range runs {
			clear(r.chosen.isKept[run.From:run.To])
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

func (r *forcedKeeper) feedRun(rows *table.Rows, run table.Run) {
	kept, forcesPrevious := r.forcer.Mark(rows, run)
	if r.chosen != nil {
		for k, isChosen := range r.chosen.isKept[run.From:run.To] {
			kept[k] = kept[k] || isChosen
		}
	}
	if r.forcer.LooksBack() {
		undecided := r.undecided.At(run.Series)
		if forcesPrevious && *undecided != 0 {
			r.pool.View(&r.row, *undecided)
			r.out.KeepAs(r.row.Position, &r.row, nil)
		}
		if kept[len(kept)-1] {
			r.pool.Release(*undecided)
			*undecided = 0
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
	if undecided := *r.undecided.At(series); undecided != 0 {
		return min(pending, r.pool.Position(undecided))
	}
	return pending
}
