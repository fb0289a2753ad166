package exec

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/commands/internal/pipeline/order"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Settings say what the lanes of a reduction do. They are only read.
type Settings struct {
	Needs      algo.Needs
	Hints      algo.Hints
	NewReducer func(*algo.Lane) algo.Reducer

	Directories     []series.Directory
	Shard           series.Shard
	Policy          series.Policy           // --on-duplicate; empty if the order of the times is not checked
	NewRowMerger    func() series.RowMerger // for series.Merge
	Span            table.Range             // for algo.Lane.Span
	Guess           *Census                 // the guessed census; nil unless Needs.Counts or Needs.Span is set
	NeighbourSearch *NeighbourSearch        // nil unless Needs.Neighbours is set and there is a time range
	// Live is for a stream that cannot be read again. Each result is written as soon as its series
	// can give no earlier one, and the neighbours are found in the same pass.
	Live bool

	Budget     *spill.Budget
	Threads    int
	Thresholds Thresholds

	// Writer is nil for a job that writes no rows. Reduction.Close closes it, but Writer.Out can still be committed.
	Writer *layout.Writer
}

// Reduction takes one pass over the input through the reducers, and their results to the writer.
type Reduction struct {
	Settings
	ctx    context.Context
	lanes  []*reducingLane
	actual *Census       // counted as the rows are fed, to verify Guess
	merger *order.Merger // nil unless results have to be put in order
	crew   *crew         // goroutines that reduce whole windows beside the lanes; nil unless Hints.Windows allows it
	// writesByBatch says that the results bypass the merger: batches go to the writer whole, with a list of the rows that were kept.
	writesByBatch bool
}

// Totals is what a reduction has counted.
type Totals struct {
	RowsIn     int64 // within the time range, including those of the series that --shard leaves out
	Duplicates int64 // the duplicates that --on-duplicate dropped or merged
}

// NewReduction starts a reducer for each lane. It must be closed.
func NewReduction(ctx context.Context, settings Settings) *Reduction {
	r := &Reduction{Settings: settings, ctx: ctx, actual: NewCensus(len(settings.Directories), len(settings.Needs.Numbers))}
	// A kept row has to wait if the guessed census may prove wrong, or if a later duplicate may replace the row.
	rowsMustWait := r.Guess != nil || r.Policy.HoldsBack()
	r.writesByBatch = r.Writer != nil && r.Hints.KeepsAtOnce && !rowsMustWait
	// The merger puts results back into input order. It is not needed under writesByBatch, whose batches are
	// in that order already. And live results cannot wait for it.
	if r.Writer != nil && !r.writesByBatch && !r.Live {
		r.merger = order.NewMerger(ctx, order.MergerOptions{
			Budget:       r.Budget,
			Threads:      r.Threads,
			Lanes:        len(r.Directories),
			ReleaseBytes: r.Thresholds.ReleaseBytes,
			// A row that was picked twice is written once. For that, the writer must get both picks in one call.
			KeepsTiesTogether: r.Writer.DropsRepeats(),
			HoldsAll:          r.Guess != nil, // Nothing is written until the guess is verified.
			Write:             r.Writer.WriteStretch,
		})
	}
	// A crew finishes windows in any order, so its results need the merger.
	if r.merger != nil && r.Hints.Windows != nil && r.Threads > 1 {
		r.crew = newCrew(r)
	}
	for lane := range r.Directories {
		r.lanes = append(r.lanes, newReducingLane(r, lane))
	}
	return r
}

// Read feeds the reducers with the rows of a pass, which must share Settings.Directories.
func (r *Reduction) Read(pass Pass) error {
	pass.Summarizes = r.Needs.UsesRowLogs // Reducers get at the summaries through their row logs.
	if r.writesByBatch {
		pass.BeforeLanes = r.takeWriterTurn
	}
	err := pass.Run(func(lane int, b *table.Batch, runs []table.Run) error {
		err := r.lanes[lane].visit(b, runs)
		if errors.Is(err, table.ErrStop) && pass.CheckBadRows != nil {
			// The reducer has returned algo.ErrDone, which visit turned into ErrStop. It has stopped at its last kept row.
			// earlystop.go has the whole procedure. The rules of ErrDone ensure that b.Kept is set.
			// CheckBadRows is nil only for sorted rows, whose bad rows the sort has checked.
			return cmp.Or(checkBadRowsBefore(b, b.Kept[lane], pass.CheckBadRows), err)
		}
		return err
	})
	if err != nil && r.Writer != nil {
		// Whatever has reached the writer lies before the fault, so an error in writing those rows comes first.
		return cmp.Or(r.Writer.Drain(), err)
	}
	return err
}

// takeWriterTurn serves as Pass.BeforeLanes when writesByBatch is set. It takes the batch's turn in the writer's queue,
// and returns the step that writes the rows that the lanes have kept.
func (r *Reduction) takeWriterTurn(b *table.Batch) (func(succeeded bool), error) {
	b.Kept = table.Resize(b.Kept, len(r.lanes))
	for lane := range b.Kept {
		b.Kept[lane] = b.Kept[lane][:0]
	}
	turn, err := r.Writer.TakeTurnFor(b)
	return func(succeeded bool) {
		// Even if a lane has failed, live output gets the batch's rows before that fault.
		if succeeded || r.Live {
			r.Writer.WriteBatch(turn, b)
		} else {
			r.Writer.Skip(turn)
		}
	}, err
}

// inAllLanes does a step in every lane at once.
func (r *Reduction) inAllLanes(step func(*reducingLane) error) error {
	failures := make([]error, len(r.lanes))
	var running sync.WaitGroup
	for i, lane := range r.lanes {
		running.Go(func() { failures[i] = step(lane) })
	}
	running.Wait()
	return cmp.Or(cmp.Or(failures...), context.Cause(r.ctx))
}

// EndInput feeds the reducers the rows that the gates have held back, and returns the true census.
func (r *Reduction) EndInput() (*Census, error) {
	return r.actual, r.inAllLanes((*reducingLane).endInput)
}

// Finish ends the reducers, and writes all results that are left.
func (r *Reduction) Finish() error {
	if err := r.inAllLanes((*reducingLane).finish); err != nil {
		return err
	}
	if r.merger != nil {
		if err := r.merger.Finish(); err != nil {
			return err
		}
	}
	if r.Writer != nil {
		return r.Writer.Drain()
	}
	return nil
}

// Totals must not be called while the lanes run.
func (r *Reduction) Totals() Totals {
	var totals Totals
	for _, lane := range r.lanes {
		totals.RowsIn += lane.rowsIn
		totals.Duplicates += lane.gate.Dropped
	}
	return totals
}

// Close waits for all goroutines, and gives back the memory and the temporary files.
func (r *Reduction) Close() {
	if r.crew != nil {
		r.crew.running.Wait()
	}
	if r.Writer != nil {
		r.Writer.Close()
	}
	if r.merger != nil {
		r.merger.Close()
	}
	for _, lane := range r.lanes {
		lane.resources.RowLogs.Close()
		lane.resources.Account.Close()
	}
}
