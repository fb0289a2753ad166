package exec

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Source reads batches. Each of its workers calls newPrepare once, and calls the result on every batch
// that it fills. consume then gets the batches in order, one at a time.
//
// Workers prepare in parallel. But each must take its own batches in input order,
// since a batch uses aliases that the same worker's earlier batches have defined.
type Source func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error

// Visitor takes one lane's runs of a batch. Calls for different lanes are concurrent.
// If there is just one lane, it may return table.ErrStop to end the reading early. earlystop.go has the rules for that.
type Visitor func(lane int, b *table.Batch, runs []table.Run) error

// Pass is one reading of the input.
type Pass struct {
	Source   Source
	Grouping series.Grouping
	Stamping series.Stamping
	// Directories has one entry for each lane, which numbers its series.
	// Passes that share them give each series the same lane and number.
	Directories []series.Directory
	// Summarizes has the workers fill each batch's Summaries: the mean and the bounding box of every 128 rows, which let
	// LTTB skip those rows. Otherwise the lanes would have to work them out.
	Summarizes bool

	// The hooks below are optional, and are called for each batch in order.
	// After an early stop, CheckBadRows follows other rules; see earlystop.go.

	// CheckBatch is called before the lanes get the batch.
	CheckBatch func(*table.Batch) error
	// BeforeLanes is called next. It returns afterLanes, which is called once all lanes have finished the batch.
	BeforeLanes func(*table.Batch) (afterLanes func(succeeded bool), err error)
	// CheckBadRows is called once the batch has been sent to the lanes. A single lane has finished it by then,
	// but several lanes may still be working on it. The grouper has cut the batch off at its first bad row
	// that cannot be skipped. So any fault that a lane finds lies before that row, and is the one reported.
	CheckBadRows func(*table.Batch) error
}

// Run reads until the input ends, a fault is found, or the visitor has had enough and returns table.ErrStop.
func (p Pass) Run(visit Visitor) error {
	p.Grouping.Lanes = len(p.Directories)
	states := make([]laneState, len(p.Directories))
	for i := range states {
		states[i] = laneState{lane: i, directory: &p.Directories[i], stamper: series.Stamper{Stamping: p.Stamping}, visit: visit}
	}
	lanes := startLanes(len(states), func(lane int, b *table.Batch) error { return states[lane].take(b) })
	var groupers atomic.Int32
	newPrepare := func() func(*table.Batch) { return p.prepareWithGrouper(int(groupers.Add(1) - 1)) }
	readErr := p.Source(newPrepare, func(b *table.Batch) error {
		if err := p.sendToLanes(lanes, b); err != nil {
			return err
		}
		if p.CheckBadRows == nil {
			return nil
		}
		if isReadingOnForFold(states) {
			b.Bad = slices.DeleteFunc(b.Bad, p.Grouping.CanSkip) // Step 4 in earlystop.go says why.
		}
		return p.CheckBadRows(b)
	})
	laneErr := lanes.wait()
	_, hasFileChanged := errors.AsType[table.ChangedError](readErr)
	switch {
	case hasFileChanged: // The change may be what caused a lane's fault.
		return readErr
	case laneErr != nil: // The lanes got only rows from before any fault of the reading.
		return laneErr
	case readErr != nil:
		return readErr
	}
	return firstUnresolvedFold(states)
}

func (p *Pass) prepareWithGrouper(number int) func(*table.Batch) {
	grouper := &series.Grouper{Grouping: p.Grouping, Number: number}
	return func(b *table.Batch) {
		grouper.Prepare(b)
		if p.Stamping.Numbered {
			b.Times = table.Resize(b.Times, b.Len) // The lanes fill it in when they stamp their runs.
		}
		p.summarize(b)
	}
}

// summarize fills the batch's Summaries, if they are wanted and can be of use.
func (p *Pass) summarize(b *table.Batch) {
	// A summary is of use only if all its rows belong to one run.
	hasLongRuns := b.Len >= 2*table.SummaryRows*b.RunCount()
	// A summary includes the rows' times, so stamping must not change them afterwards.
	hasFinalTimes := !p.Stamping.Numbered && !p.Stamping.LacksYear() && len(b.Folds) == 0
	if !p.Summarizes || !hasLongRuns || !hasFinalTimes {
		b.Summaries.Reset(0)
		return
	}
	b.Summaries.Reset(len(b.Numbers))
	for column := range b.Numbers {
		b.Summaries.Extend(&b.Rows, column)
	}
}

func (p *Pass) sendToLanes(lanes *lanes, b *table.Batch) error {
	if p.CheckBatch != nil {
		if err := p.CheckBatch(b); err != nil {
			return err
		}
	}
	if p.BeforeLanes == nil {
		return lanes.send(b, nil)
	}
	afterLanes, err := p.BeforeLanes(b)
	if err != nil {
		return err
	}
	return lanes.send(b, afterLanes)
}

// laneState is what a lane keeps from one batch to the next.
type laneState struct {
	lane      int
	directory *series.Directory
	aliases   series.Aliases
	stamper   series.Stamper
	visit     Visitor
	hasEnough bool  // the visitor has returned table.ErrStop
	lastUsed  int64 // once it has: the position of the last row that it used
}

func (s *laneState) take(b *table.Batch) error {
	runs := s.aliases.Resolve(b, s.lane, s.directory)
	// The rows before a stamping fault are still visited, since one of them may have an earlier fault.
	// Otherwise, which fault is reported would depend on where batches end.
	var stampErr error
	if s.stamper.IsNeeded() {
		runs, stampErr = s.stamper.Stamp(b, runs)
	}
	if !s.hasEnough {
		err := s.visit(s.lane, b, runs)
		if !errors.Is(err, table.ErrStop) {
			return cmp.Or(err, stampErr)
		}
		s.hasEnough = true
		s.lastUsed = lastUsedPosition(b, s.lane)
	}
	return s.tryToStop(stampErr)
}

// firstUnresolvedFold returns the fault of the earliest unresolved fold, or nil. A fold is a time in the hour that
// daylight saving repeats. It is unresolved if the input never showed which of the two hours was meant.
func firstUnresolvedFold(states []laneState) error {
	var first error
	for i := range states {
		err := states[i].unresolvedFold()
		if err == nil {
			continue
		}
		if first == nil || positionOf(err) < positionOf(first) {
			first = err
		}
	}
	return first
}
