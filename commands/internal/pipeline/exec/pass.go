package exec

import (
	"errors"
	"sync/atomic"

	"tsthin/internal/table"
	"tsthin/windowing/series"
)

// Source reads batches on several workers, and gives them all to consume in input order, one at a time.
//
// Each worker gets a Preparer of its own from newPreparer, and calls it on every batch that it fills.
// A worker must prepare its batches in input order, since a batch may use an alias that an earlier batch has introduced.
type Source func(newPreparer func() table.Preparer, consume func(*table.Batch) error) error

// Visitor takes one lane's runs of a batch. Calls for different lanes are concurrent.
//
// If there is just one lane, the visitor can end the reading early. With table.ErrStop, that happens at once.
// With an algo.DoneError, the pass first finishes checking the rows that the visitor has used (earlystop.go).
type Visitor func(lane int, b *table.Batch, runs []table.Run) error

// Pass is one reading of the input.
type Pass struct {
	Source   Source
	Grouping series.Grouping
	Stamping series.Stamping
	// Directories has one entry for each lane, which numbers its series.
	// Passes that share them give each series the same lane and number.
	Directories []series.Directory
	// If Summarizes is set, the workers fill each batch's Summaries: the mean and the bounding box of every 128 rows,
	// which let LTTB skip those rows. Otherwise the lanes would have to work them out.
	Summarizes bool

	// The hooks below are optional. They are called for each batch in this order, until one fails.

	// TrimBatch may cut the batch short before the lanes get it.
	TrimBatch func(*table.Batch)
	// BeforeLanes is called just before the lanes get the batch.
	// The function that it returns is called once they have all finished it.
	BeforeLanes func(*table.Batch) (afterLanes func(succeeded bool), err error)
	// CheckBadRows takes the batch's bad rows, and may return an error for one that cannot be skipped.
	// The grouper has already dropped all rows after the first bad row for which Grouping.CanSkip is false.
	// The lanes may still be working on the batch during the call.
	CheckBadRows func(*table.Batch) error
}

// Run reads until the input ends, a fault is found, or the visitor ends the reading.
func (p Pass) Run(visit Visitor) error {
	p.Grouping.Lanes = len(p.Directories)
	lanes := make([]lane, len(p.Directories))
	for i := range lanes {
		lanes[i] = lane{number: i, directory: &p.Directories[i], stamper: series.Stamper{Stamping: p.Stamping}, visit: visit}
	}
	dispatcher := startDispatcher(len(lanes), func(i int, b *table.Batch) error { return lanes[i].process(b) })
	var grouperCount atomic.Int32
	newPreparer := func() table.Preparer { return p.newPreparer(int(grouperCount.Add(1) - 1)) }
	readErr := p.Source(newPreparer, func(b *table.Batch) error {
		// The lanes get the batch first, since the rows before a bad row must still be used.
		if err := p.dispatch(dispatcher, b); err != nil {
			return err
		}
		// Only a pass with one lane can stop early. That lane has no goroutine of its own, so it has finished the batch by now.
		if len(lanes) == 1 && lanes[0].done != nil {
			return p.tryToStop(&lanes[0], b)
		}
		return p.checkBadRows(b)
	})
	laneErr := dispatcher.wait()
	_, hasFileChanged := errors.AsType[table.ChangedError](readErr)
	switch {
	case hasFileChanged: // The change may be what caused a lane's fault.
		return readErr
	case laneErr != nil: // The lanes got only rows that were read without error, so their fault is the earlier one.
		return laneErr
	case readErr != nil:
		return readErr
	}
	return firstUnresolvedFold(lanes)
}

// newPreparer returns what one worker does with each of its batches: it groups the rows into runs.
func (p *Pass) newPreparer(grouperNumber int) table.Preparer {
	grouper := &series.Grouper{Grouping: p.Grouping, Number: grouperNumber}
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
	// A summary is of use only if all its rows lie in one run. That is rare unless the runs are much longer than a summary.
	const minAverageRun = 2 * table.SummaryRows
	hasLongRuns := b.Len >= minAverageRun*b.RunCount()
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

func (p *Pass) dispatch(dispatcher *dispatcher, b *table.Batch) error {
	if p.TrimBatch != nil {
		p.TrimBatch(b)
	}
	if p.BeforeLanes == nil {
		return dispatcher.send(b, nil)
	}
	afterLanes, err := p.BeforeLanes(b)
	if err != nil {
		return err
	}
	return dispatcher.send(b, afterLanes)
}

func (p *Pass) checkBadRows(b *table.Batch) error {
	if p.CheckBadRows == nil {
		return nil
	}
	return p.CheckBadRows(b)
}
