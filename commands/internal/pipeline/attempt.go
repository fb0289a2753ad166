package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// attempt is one run of the reducers over the input.
type attempt struct {
	*runner
	stage      Stage
	newReducer func(Series) table.Reducer
	reducers   []table.Reducer // by series; nil until it appears, and outside the shard
	gate       *windowing.Gate
	results    *collector
	actual     *census
	outskirts  *outskirts // nil unless the task needs neighbours
	view       table.Rows
	keyRow     table.Row
}

func (r *runner) attempt() error {
	if r.task == nil {
		if err := r.plan(); err != nil {
			return err
		}
	}
	r.tally.in, r.tally.out = 0, 0
	a := &attempt{runner: r, actual: newCensus(len(r.task.Numbers))}
	a.stage = Stage{Pool: new(table.RowPool), Shelf: spill.NewStore(r.ctx, r.Budget), Budget: r.Budget, Sorted: r.sorting, Explain: r.explain}
	a.stage.RowsRead = func() int64 { return r.tally.in }
	defer a.close()
	if err := a.start(); err != nil {
		return err
	}
	if err := a.feedAll(); err != nil && !errors.Is(err, table.ErrStop) {
		return err
	}
	return a.finish()
}

// start opens the output first, so that a wrong flag is refused before anything is read.
func (a *attempt) start() (err error) {
	if a.isOrdered() {
		a.gate = &windowing.Gate{Policy: cmp.Or(a.Policy, windowing.Refuse), Repeats: a.task.Repeats, Pass: a.feed}
	}
	if a.output == nil {
		return nil
	}
	if a.results, err = a.newCollector(); err == nil {
		a.stage.Output, a.stage.Selection = a.results, a.results.selection(a.job.Layout)
	}
	return err
}

// lookBeyond finds the neighbours, if the task needs them. A live run comes upon them as it reads.
func (a *attempt) lookBeyond() (err error) {
	switch {
	case !a.task.NeedsNeighbours || a.span == nil:
	case a.Read.Live:
		a.outskirts = a.newOutskirts()
	case a.task.outskirts != nil:
		a.outskirts = a.task.outskirts
	default:
		a.outskirts, err = a.findOutskirts()
		if err == nil {
			a.task.outskirts = a.outskirts
		}
	}
	return err
}

func (a *attempt) feedAll() (err error) {
	if err := a.lookBeyond(); err != nil {
		return err
	}
	switch {
	case a.sorting:
		err = a.sortRows()
	case a.guess == nil && a.task.needsCensus():
		a.guess, err = a.survey()
	}
	if err != nil {
		return err
	}
	a.stage.Span = cmp.Or(a.guess, a.actual).bounds(a.setting)
	if a.newReducer, err = a.task.Start(&a.stage); err != nil {
		return err
	}
	if a.sorting {
		return a.sorted.replay(a.runner, a.consume)
	}
	plan := a.readPlan()
	if a.tally.skipped = 0; a.task.Borrows {
		if err := a.Budget.Require(a.Budget.Retained(), "reading"); err != nil {
			return err
		}
	}
	visit := a.consume
	if a.Read.Live && a.outskirts != nil {
		plan.Range = nil
		visit = func(b *table.Batch) error {
			a.outskirts.take(b)
			return a.consume(b)
		}
	}
	return a.read(pass{plan: plan, adjacent: a.Read.Live, visit: visit})
}

func (a *attempt) close() {
	if a.stage.Shelf.Close(); a.results != nil {
		a.results.close()
	}
	a.Budget.ReleaseRequired()
}

type clashError struct{ *windowing.Clash }

func (clashError) Error() string { return "a row is not after the one before it" }

func (a *attempt) consume(b *table.Batch) error {
	if a.task.NeedsSpan {
		a.actual.widen(b)
	}
	var earliest *windowing.Clash
	for _, group := range b.Runs {
		if a.tally.in += int64(group.To - group.From); !a.Shard.Holds(group.Key) {
			continue
		}
		a.view.View(&b.Rows, int(group.From), int(group.To))
		clash, err := a.admit(group)
		if err != nil {
			return err
		}
		if clash != nil && (earliest == nil || clash.After.Position < earliest.After.Position) {
			if earliest = clash; a.Read.Live {
				break
			}
		}
	}
	if err := a.deliver(earliest == nil); err != nil || earliest == nil {
		return err
	}
	return clashError{earliest}
}

func (a *attempt) admit(group table.Run) (*windowing.Clash, error) {
	if a.gate == nil {
		return nil, a.feed(group.Series, &a.view)
	}
	return a.gate.Admit(group.Series, &a.view, group.Rising)
}

func (a *attempt) hasStarted(series int32) bool {
	return int(series) < len(a.reducers) && a.reducers[series] != nil
}

// startSeries makes a series' reducer. The row is any of the series, and gives its keys.
func (a *attempt) startSeries(series int32, row *table.Row) {
	for int(series) >= len(a.reducers) {
		a.reducers = append(a.reducers, nil)
	}
	a.reducers[series] = a.newReducer(a.describe(series))
	if a.results != nil {
		a.results.addSeries(series, row)
	}
}

func (a *attempt) feed(series int32, run *table.Rows) error {
	if !a.hasStarted(series) {
		if a.job.Layout.spellsKeys() {
			run.CopyRow(&a.keyRow, 0)
		}
		a.startSeries(series, &a.keyRow)
	}
	if a.task.NeedsCounts {
		a.actual.count(series, run, nil)
	}
	err := a.reducers[series].Feed(run)
	if a.Read.Live && a.results != nil {
		a.results.releaseLive(series, a.pending(series))
	}
	return err
}

func (a *attempt) describe(id int32) Series {
	s := Series{ID: id, Key: a.series.Key(id)}
	if a.outskirts != nil {
		s.Neighbours = a.outskirts.neighbours(id)
	}
	if a.task.NeedsCounts {
		counts := a.guess.of(id)
		s.Rows = counts[0]
		for _, nulls := range counts[1:] {
			s.Points = append(s.Points, s.Rows-nulls)
		}
	}
	return s
}

func (a *attempt) pending(series int32) int64 {
	pending := int64(table.NothingPending)
	if a.hasStarted(series) {
		pending = a.reducers[series].Pending()
	}
	if a.gate != nil {
		pending = min(pending, a.gate.Pending(series))
	}
	return pending
}

// deliver writes the results that are final. Those that rest on a guess are not.
func (a *attempt) deliver(sound bool) error {
	a.fitMemoryLimit()
	a.stage.Shelf.ReturnBatches()
	if err := a.stage.Shelf.Err(); err != nil || a.results == nil {
		return err
	}
	if sound && a.guess == nil && a.results.isDue(a.series.Len()) {
		earliest := int64(table.NothingPending)
		for series := range int32(a.series.Len()) {
			earliest = min(earliest, a.pending(series))
		}
		a.results.release(earliest)
	}
	return a.results.endBatch()
}

func (a *attempt) isGuessRight() bool {
	if a.task.NeedsSpan && a.actual.bounds(a.setting) != a.stage.Span && a.tally.in > 0 {
		return false
	}
	for series, reducer := range a.reducers {
		if reducer != nil && a.task.NeedsCounts && !slices.Equal(a.actual.of(int32(series)), a.guess.of(int32(series))) {
			return false
		}
	}
	return true
}

func (a *attempt) finish() error {
	if a.gate != nil {
		if err := a.gate.Finish(); err != nil && !errors.Is(err, table.ErrStop) {
			return err
		}
		a.tally.settled = a.gate.Settled
	}
	if !a.isGuessRight() {
		a.guess = a.actual
		return errWrongGuess
	}
	if a.outskirts != nil {
		a.startSurrounded()
	}
	for series, reducer := range a.reducers {
		if reducer == nil {
			continue
		}
		if err := cmp.Or(reducer.Finish(), context.Cause(a.ctx)); err != nil {
			return err
		}
		if a.reducers[series] = nil; a.Read.Live && a.results != nil {
			a.results.releaseLive(int32(series), table.NothingPending)
		}
	}
	if a.task.Done != nil {
		if err := a.task.Done(); err != nil {
			return err
		}
	}
	if a.results == nil {
		return nil
	}
	var err error
	a.tally.notes, err = a.results.commit()
	return err
}
