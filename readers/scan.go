package readers

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"tsthin/internal/condition"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// A scan has four stages:
//
//  1. A fileQueue opens the files, and decompresses the coming ones in parallel (ahead.go).
//  2. A dispenser hands out their blocks in input order (claim.go). Each block comes in a batch that holds a turn:
//     its slot in the order in which the batches will be consumed (package turns).
//  3. Workers load the blocks and fill the batches, in parallel (this file, and convert.go).
//  4. A sequencer takes each batch in its turn, so in input order again, and feeds the consumer (sequence.go).
//     It has no goroutine of its own: the workers run it, one at a time.
//
// Stages 1 to 3 wait when they hold too much memory (memory.go).

const (
	// maxWorkers bounds the workers, since the consumer could not keep up with more.
	maxWorkers = 32
	// maxWaiting is how many finished batches may wait for their turn while the workers go on.
	maxWaiting = 16
)

// extent says how much a scan reads. Only the scans that infer the schema use the two short extents.
// Every other scan has wholeInput, even one that skims or stops early.
type extent int

const (
	wholeInput           extent = iota
	firstRows                   // the consumer will stop it soon, so one worker is enough
	firstBlockOfEachFile        // for what each file has to show by itself, such as its decimal mark
)

// scanSpec says what a scan reads.
type scanSpec struct {
	plan        table.ReadPlan
	newPrepare  func() func(*table.Batch) // may be nil
	wordColumns []int                     // text columns that may yet prove numeric; watch.go counts their non-numeric cells
	includes    func(*part) bool          // nil for every file
	tests       []*condition.Test         // the conditions of --where that this scan applies
	extent      extent
	loadsOnly   bool // the consumer reads the cells of the blocks, so no batch is filled
	// isSearch marks a search: a scan that serves to learn the schema. A search never returns a DoubtError,
	// and it stops before a pipe's copy reaches its size limit, so that the pipe can still be read again.
	isSearch bool
}

// reads reports whether the scan opens a part. A pruned part, which is known to have no wanted row, has no file.
func (s *scanSpec) reads(p *part) bool { return p.file != nil && (s.includes == nil || s.includes(p)) }

// scan calls consume with each batch in input order, and then makes sure that the files have not changed.
func (t *Table) scan(ctx context.Context, spec scanSpec, consume func(*blockBatch) error) error {
	// The probe may have left open whether dates such as 24-01-15 start with the year. No time can be read until that is settled.
	// (A search reads no times, so it does not meet this doubt.)
	if spec.plan.Time != table.TimeUnused && t.inferred.Time.YearDoubt != nil {
		return t.inferred.Time.YearDoubt
	}
	err := t.runWorkers(ctx, &spec, consume)
	// A scan of only the first rows or blocks is always followed by a fuller scan, which verifies the files.
	isVerifiedLater := err == nil && spec.extent != wholeInput
	if isVerifiedLater || ctx.Err() != nil {
		return err
	}
	// A file that has changed explains any other fault, so the change comes first.
	return cmp.Or(t.checkUnchanged(&spec), err)
}

// checkUnchanged returns a ChangedError if a file has changed since it was opened.
// If the file has only grown, that error wraps a DoubtError, so the job starts over and reads the new rows too.
func (t *Table) checkUnchanged(spec *scanSpec) error {
	changeErr := t.dataset.verify()
	if changeErr == nil {
		return nil
	}
	_, hasOnlyGrown := errors.AsType[*table.DoubtError](changeErr)
	if hasOnlyGrown && spec.isSearch {
		return nil // The search has learnt what it could. The next scan will notice the growth.
	}
	return table.ChangedError{Cause: changeErr}
}

// runWorkers sets up the stages, and keeps them going until the input ends, a batch fails or ctx is done.
func (t *Table) runWorkers(ctx context.Context, spec *scanSpec, consume func(*blockBatch) error) error {
	workers := min(t.dataset.Threads(), maxWorkers)
	if spec.extent == firstRows {
		workers = 1
	}
	waiting := min(2*(workers-1), maxWaiting)
	turnQueue := turns.NewQueue(workers + waiting)
	cursors := newOpenCursors()
	defer cursors.releaseAll()
	tasks := new(taskGroup)
	files := t.newFileQueue(spec, cursors, workers, tasks)
	inFlight := newInFlightAccount(t.dataset.spareMemory)
	dispenser := &dispenser{turns: turnQueue, memory: inFlight, files: files}
	sequencer := &sequencer{table: t, spec: spec, cursors: cursors, consume: consume, novelKinds: map[string]table.CellKind{}}

	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		turnQueue.Stop(context.Cause(ctx))
		inFlight.stop()
		files.memory.stop()
	})
	t.dataset.options.Progress.Store(0)
	var working sync.WaitGroup
	for range workers {
		w := &worker{
			spec:      spec,
			dispenser: dispenser,
			converter: t.newConverter(spec),
			sequencer: sequencer,
			memory:    inFlight,
			tasks:     tasks,
		}
		working.Go(func() { w.run(ctx) })
	}
	err := turnQueue.AwaitStop()
	cancel()
	tasks.closeAndWait()
	// A worker that waits for a pipe may wait for ever, so with a pipe the scan does not wait for its workers.
	// If such a worker gets its block after all, it finds the scan over and drops the block.
	if hasPipe := t.dataset.Size() < 0; !hasPipe {
		working.Wait()
	}
	if errors.Is(err, table.ErrStop) || errors.Is(err, errEndOfInput) {
		return nil
	}
	return err
}

// worker loads and converts blocks, on a goroutine of its own.
type worker struct {
	spec      *scanSpec
	dispenser *dispenser
	converter *converter // the worker's own; the other fields are shared
	sequencer *sequencer
	memory    *inFlightAccount
	tasks     *taskGroup
}

// run processes batches until there are no more or the scan is over.
// It calls the consumer's code only between tasks.begin and tasks.end.
// The scan waits for each task that has begun, and then lets no other begin.
// So the consumer's code is never called after the scan has returned.
func (w *worker) run(ctx context.Context) {
	if !w.tasks.begin() {
		return
	}
	prepare := func(*table.Batch) {}
	if w.spec.newPrepare != nil {
		prepare = w.spec.newPrepare()
	}
	w.tasks.end()
	for {
		// claim runs outside tasks.begin and tasks.end, since it may block on a pipe, and the scan must not wait for that.
		b := w.dispenser.claim(ctx)
		if b == nil || !w.tasks.begin() {
			return
		}
		w.process(b, prepare)
		w.tasks.end()
	}
}

// process fills a claimed batch, and queues it for the sequencer.
func (w *worker) process(b *blockBatch, prepare func(*table.Batch)) {
	plan := &w.spec.plan
	estimate := b.fetchAndEstimateMemory(plan)
	w.memory.reserve(&b.charge, estimate)
	var helpLaterBlocks func() // optional work, such as preparing a Parquet page before its block is claimed
	if b.err == nil {
		b.err = b.load()
		helpLaterBlocks = b.block.WorkForLaterBlocks()
	}
	if b.err == nil {
		if !w.spec.loadsOnly {
			w.converter.fill(b)
			prepare(&b.Batch)
		}
		b.Bytes = b.filledMemory(plan)
		w.memory.correct(&b.charge, b.Bytes)
	}
	// From here on, the batch may be in another goroutine's hands.
	b.turn.Finish(func() error {
		defer w.memory.leave(b.charge)
		return w.sequencer.take(b)
	})
	// This comes last, so that it does not delay the batch on its way to the consumer.
	if helpLaterBlocks != nil {
		helpLaterBlocks()
	}
}

// load reads the rows of a claimed block, and copies the block's unsplit lines and new columns into the batch.
func (b *blockBatch) load() error {
	if err := b.block.Load(); err != nil {
		return err
	}
	b.Bad = append(b.Bad[:0], b.block.Faults()...)
	b.Novel = append(b.Novel[:0], b.block.Novel()...)
	return nil
}
