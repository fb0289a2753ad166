package exec

import (
	"cmp"
	"errors"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Source reads batches. Each of its workers calls newPrepare once, and calls the result on every batch
// that it fills. consume then gets the batches in order, one at a time.
type Source func(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error

// Visitor takes one lane's runs of a batch. Calls for different lanes are concurrent.
// If there is just one lane, it may return table.ErrStop to end the reading early.
type Visitor func(lane int, b *table.Batch, runs []table.Run) error

// Pass is one reading of the input.
type Pass struct {
	Source   Source
	Grouping series.Grouping
	Stamping series.Stamping
	// Directories has one entry for each lane, which numbers its series.
	// Passes that share them give each series the same lane and number.
	Directories []series.Directory
	// Summarizes has the workers fill each batch's Summaries, which leaves the lanes less to do.
	Summarizes bool

	// The next three are optional, and are called for each batch in order.

	// CheckBatch is called before the lanes get the batch.
	CheckBatch func(*table.Batch) error
	// AroundLanes is called before the lanes get the batch. It returns what to call once all lanes have finished it.
	AroundLanes func(*table.Batch) (then func(succeeded bool), err error)
	// CheckBadRows is called after the batch is queued, so a fault that a lane finds in the batch is reported instead of its error.
	// That is input order: the grouper has already cut the batch off at the first bad row that cannot be skipped.
	CheckBadRows func(*table.Batch) error
}

// Run reads until the input ends, a fault is found, or the visitor has had enough.
func (p Pass) Run(visit Visitor) error {
	p.Grouping.Lanes = len(p.Directories)
	states := make([]laneState, len(p.Directories))
	for i := range states {
		states[i] = laneState{lane: i, directory: &p.Directories[i], stamper: series.Stamper{Stamping: p.Stamping}, visit: visit}
	}
	lanes := startLanes(len(states), func(lane int, b *table.Batch) error { return states[lane].take(b) })
	readErr := p.Source(p.newPrepare, func(b *table.Batch) error {
		err := p.consume(lanes, b)
		hasEnough := len(states) == 1 && states[0].hasEnough
		if err == nil && !hasEnough && p.CheckBadRows != nil {
			return p.CheckBadRows(b)
		}
		return err
	})
	laneErr := lanes.wait()
	_, hasFileChanged := errors.AsType[table.ChangedError](readErr)
	switch {
	case hasFileChanged:
		return readErr
	case laneErr != nil:
		return laneErr
	case readErr != nil:
		return readErr
	}
	return firstUnresolvedFold(states)
}

func (p *Pass) newPrepare() func(*table.Batch) {
	grouper := &series.Grouper{Grouping: p.Grouping}
	return func(b *table.Batch) {
		grouper.Prepare(b)
		if p.Stamping.Numbered {
			b.Times = table.Resize(b.Times, b.Len)
		}
		p.summarize(b)
	}
}

// summarize fills the batch's Summaries if they are wanted, the runs are long, and stamping will not change the times.
func (p *Pass) summarize(b *table.Batch) {
	hasLongRuns := b.Len >= 2*table.SummaryRows*len(b.Runs)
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

func (p *Pass) consume(lanes *lanes, b *table.Batch) error {
	if p.CheckBatch != nil {
		if err := p.CheckBatch(b); err != nil {
			return err
		}
	}
	if p.AroundLanes == nil {
		return lanes.send(b, nil)
	}
	then, err := p.AroundLanes(b)
	if err != nil {
		return err
	}
	return lanes.send(b, then)
}

// laneState is what a lane keeps from one batch to the next.
type laneState struct {
	lane      int
	directory *series.Directory
	stamper   series.Stamper
	visit     Visitor
	hasEnough bool // the visitor has returned table.ErrStop
}

func (s *laneState) take(b *table.Batch) error {
	runs, keys := b.Lane(s.lane)
	s.directory.Number(runs, keys, b.KeyBytes)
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
	}
	// The visitor has had enough. What is left is to decide whether the reading may stop.
	if stampErr != nil {
		return stampErr
	}
	// When daylight saving ends, an hour of local times occurs twice. If the visitor took a row from it,
	// reading goes on until the times step back, which shows which of the two was meant.
	if s.stamper.UnresolvedFold() == nil {
		return table.ErrStop
	}
	return nil
}

// firstUnresolvedFold returns the fault of the earliest row in the hour that daylight saving
// repeats, for which the input never showed which of the two hours was meant.
func firstUnresolvedFold(states []laneState) error {
	var first error
	for i := range states {
		if err := states[i].stamper.UnresolvedFold(); err != nil && (first == nil || positionOf(err) < positionOf(first)) {
			first = err
		}
	}
	return first
}
