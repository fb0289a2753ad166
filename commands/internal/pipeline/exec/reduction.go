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

// Settings say what the lanes of a reduction do.
type Settings struct {
	Needs      algo.Needs
	Hints      algo.Hints
	NewReducer func(*algo.Lane) algo.Reducer

	Directories     []series.Directory
	Shard           series.Shard
	Policy          series.Policy           // --on-duplicate; empty if the order of the times is not checked
	NewRowMerger    func() series.RowMerger // for series.Merge
	Span            table.Range             // for algo.Lane.Span
	Guess           *Census                 // the census that the reducers are given; nil unless Needs.Counts or Needs.Span is set
	NeighbourSearch *NeighbourSearch        // nil unless Needs.Neighbours is set and there is a time range
	// Live is for a stream that cannot be read again. Each result is written as soon as its series
	// can give no earlier one, and the neighbours are found in the same pass.
	Live bool

	Budget     *spill.Budget
	Threads    int
	Thresholds Thresholds

	Writer *layout.Writer // nil if no rows are written
}

// route is how the results of the reducers get to the writer.
type route uint8

const (
	// nowhere is for a pass that writes no rows.
	nowhere route = iota
	// withBatches sends each batch to the writer whole, with a list of the rows that were kept. That is the fastest route.
	withBatches
	// viaLiveQueue writes each result as soon as its series can give no earlier one.
	viaLiveQueue
	// viaMerger puts the results of all series back into input order.
	viaMerger
)

func (s *Settings) chooseRoute() route {
	// A kept row has to wait if the guessed census may prove wrong, or if a later duplicate may replace the row.
	rowsMustWait := s.Guess != nil || s.Policy.HoldsBack()
	switch {
	case s.Writer == nil:
		return nowhere
	case s.Hints.DecidesInFeed && !rowsMustWait:
		return withBatches
	case s.Live:
		return viaLiveQueue
	}
	return viaMerger
}

// Reduction takes one pass over the input through the reducers, and their results to the writer.
type Reduction struct {
	Settings
	ctx    context.Context
	route  route
	lanes  []*reducingLane
	actual *Census       // counted as the rows are fed, to verify Guess
	merger *order.Merger // only for viaMerger
	crew   *crew         // goroutines that reduce whole windows beside the lanes; may be nil
}

// Totals is what a reduction has counted.
type Totals struct {
	RowsIn     int64 // the rows read within the time range, including those of the series that --shard leaves out
	Duplicates int64 // the duplicates that --on-duplicate dropped or merged
}

// NewReduction starts a reducer for each lane. The caller must close the Reduction.
func NewReduction(ctx context.Context, settings Settings) *Reduction {
	r := &Reduction{
		Settings: settings,
		ctx:      ctx,
		route:    settings.chooseRoute(),
		actual:   NewCensus(len(settings.Directories), len(settings.Needs.Numbers)),
	}
	if r.route == viaMerger {
		r.merger = r.newMerger()
		// A crew finishes windows in any order, so it can serve no other route.
		if r.Hints.Windows != nil && r.Threads > 1 {
			r.crew = newCrew(r)
		}
	}
	for lane := range r.Directories {
		r.lanes = append(r.lanes, newReducingLane(r, lane))
	}
	return r
}

func (r *Reduction) newMerger() *order.Merger {
	return order.NewMerger(r.ctx, order.MergerOptions{
		Budget:       r.Budget,
		Threads:      r.Threads,
		Lanes:        len(r.Directories),
		ReleaseBytes: r.Thresholds.ReleaseBytes,
		// If the writer drops repeats, a row that two columns or windows have picked is written once.
		// For that, the writer must get such ties (results with the same position) in one call.
		KeepsTiesTogether: r.Writer.DropsRepeats(),
		HoldsAll:          r.Guess != nil, // Nothing is written until the guess is verified.
		Write:             r.Writer.WriteStretch,
	})
}

// Read feeds the reducers with the rows of a pass, which must share Settings.Directories.
func (r *Reduction) Read(pass Pass) error {
	pass.Summarizes = r.Needs.UsesRowLogs // Only a row log hands summaries to a reducer.
	if r.route == withBatches {
		pass.BeforeLanes = r.reserveWriterTurn
	}
	readErr := pass.Run(func(lane int, b *table.Batch, runs []table.Run) error { return r.lanes[lane].visit(b, runs) })
	if readErr == nil || r.route == nowhere {
		return readErr
	}
	writeErr := r.Writer.Drain()
	if _, hasFileChanged := errors.AsType[table.ChangedError](readErr); hasFileChanged {
		return readErr // The change may be what caused writeErr.
	}
	// The rows that have reached the writer were read before readErr arose, so a fault in one of them comes first.
	return cmp.Or(writeErr, readErr)
}

// reserveWriterTurn serves as Pass.BeforeLanes on the route withBatches. It reserves the batch's turn in the writer's queue,
// and returns the step that writes the rows that the lanes have kept.
func (r *Reduction) reserveWriterTurn(b *table.Batch) (func(succeeded bool), error) {
	b.Kept = table.Resize(b.Kept, len(r.lanes))
	for lane := range b.Kept {
		b.Kept[lane] = b.Kept[lane][:0]
	}
	turn, err := r.Writer.TakeTurnFor(b)
	if err != nil {
		return nil, err
	}
	writeKeptRows := func(succeeded bool) {
		// Even if a lane has failed, live output gets the batch's rows before that fault.
		if succeeded || r.Live {
			r.Writer.WriteBatch(turn, b)
		} else {
			r.Writer.Skip(turn)
		}
	}
	return writeKeptRows, nil
}

// inAllLanes does a step in every lane at once. Of several faults, it returns the one that comes first in the input.
func (r *Reduction) inAllLanes(step func(*reducingLane) error) error {
	failures := make([]error, len(r.lanes))
	var running sync.WaitGroup
	for i, lane := range r.lanes {
		running.Go(func() { failures[i] = step(lane) })
	}
	running.Wait()
	if err := earliestOf(failures); err != nil {
		return err
	}
	return context.Cause(r.ctx)
}

// EndInput feeds the reducers the rows that the gates have held back, and returns the true census.
func (r *Reduction) EndInput() (*Census, error) {
	err := r.inAllLanes((*reducingLane).endInput)
	return r.actual, err
}

// Finish ends the reducers, and writes all results that are left.
func (r *Reduction) Finish() error {
	if r.Live && r.NeighbourSearch != nil {
		r.NeighbourSearch.EndInput()
	}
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
		r.Writer.Stop()
	}
	if r.merger != nil {
		r.merger.Close()
	}
	for _, lane := range r.lanes {
		lane.resources.RowLogs.Close()
		lane.resources.Account.Close()
	}
}
