package readers

import (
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
//  3. Workers load the blocks and fill the batches, in parallel (worker.go and convert.go).
//  4. A sequencer takes each batch in its turn, so in input order again, and feeds the consumer (sequence.go).
//     It has no goroutine of its own: the workers run it, one at a time.
//     In Table.Scan, a doubtWatch then looks at each batch before the consumer does (doubts.go).
//
// Stages 1 to 3 wait when they hold too much memory (memory.go).

const (
	// maxWorkers bounds the workers, since the consumer could not keep up with more.
	maxWorkers = 32
	// maxWaitingBatches is how many filled batches may wait for their turn while the workers go on.
	maxWaitingBatches = 16
)

// scanLimit restricts a scan to the start of the input, which is enough for inferring a schema.
type scanLimit int

const (
	noLimit              scanLimit = iota
	firstRows                      // the probe: about a thousand rows, after which the consumer stops the scan
	firstBlockOfEachFile           // for what can differ between the files, such as the decimal mark
)

// scanSpec says what a scan reads.
type scanSpec struct {
	plan  table.ReadPlan
	limit scanLimit
	tests []*condition.Test // the conditions of --where that this scan applies
	// includes chooses the files to read. If it is nil, all are read.
	includes func(*part) bool
	// wordColumns lists the text columns that may yet prove numeric. The workers count their words and numbers (watch.go).
	wordColumns []int
	// newPreparer, if set, is called once by each worker. The worker calls the result on each batch that it has filled.
	newPreparer func() table.Preparer
	// skipsFilling leaves the batches' columns empty, for a consumer that takes its cells straight from the blocks.
	skipsFilling bool
	// isSchemaSearch marks a scan that reads past the probe to learn the schema. The main scan must still be able
	// to read a pipe from its start, so this one stops before the pipe's copy reaches its size limit.
	isSchemaSearch bool
}

// opens reports whether the scan opens a part. A pruned part, which is known to have no wanted row, has no file.
func (s *scanSpec) opens(p *part) bool { return p.file != nil && (s.includes == nil || s.includes(p)) }

// scan calls consume with each batch in input order, and then makes sure that the files have not changed.
func (t *Table) scan(ctx context.Context, spec scanSpec, consume func(*blockBatch) error) error {
	scanErr := t.newScanner(&spec, consume).run(ctx)
	if ctx.Err() != nil {
		return scanErr // The job is cancelled, so the files need no check.
	}
	if scanErr == nil && spec.limit != noLimit {
		return nil // A scan of the whole input will follow, and check the files.
	}
	// A change to a file may be the cause of scanErr, so it takes precedence.
	if change := t.dataset.verify(); change != nil {
		return table.ChangedError{Cause: change}
	}
	return scanErr
}

// scanner holds the stages of one scan. Its workers share it.
type scanner struct {
	table       *Table
	spec        *scanSpec
	workerCount int

	files     *fileQueue
	dispenser *dispenser
	sequencer *sequencer

	turns    *turns.Queue
	cursors  *openCursors
	inFlight *inFlightAccount
	guard    *shutdownGuard
}

func (t *Table) newScanner(spec *scanSpec, consume func(*blockBatch) error) *scanner {
	workerCount := min(t.dataset.Threads(), maxWorkers)
	if spec.limit == firstRows {
		workerCount = 1 // More would load blocks that nobody looks at.
	}
	waitingBatches := min(2*(workerCount-1), maxWaitingBatches)
	s := &scanner{
		table:       t,
		spec:        spec,
		workerCount: workerCount,
		turns:       turns.NewQueue(workerCount + waitingBatches),
		cursors:     newOpenCursors(),
		inFlight:    newInFlightAccount(t.dataset.spareMemory),
		guard:       new(shutdownGuard),
	}
	s.files = newFileQueue(s)
	s.dispenser = &dispenser{turns: s.turns, inFlight: s.inFlight, files: s.files}
	s.sequencer = &sequencer{table: t, spec: spec, cursors: s.cursors, consume: consume, newKinds: map[string]table.CellKind{}}
	return s
}

// run keeps the stages going until the input ends, a batch fails or ctx is done.
func (s *scanner) run(ctx context.Context) error {
	defer s.cursors.releaseAll()
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { s.endAllWaiting(context.Cause(ctx)) })
	s.table.dataset.options.Progress.Store(0)
	var workers sync.WaitGroup
	for range s.workerCount {
		w := &worker{scanner: s, converter: s.table.newConverter(s.spec)}
		workers.Go(func() { w.run(ctx) })
	}

	// The queue of turns stops when a batch's turn returns an error. At the end of the input, that is errEndOfInput.
	err := s.turns.AwaitStop()
	cancel()
	s.guard.shutDown()
	// If an input is a pipe, a worker may be blocked on it for ever, so the workers are not waited for.
	// The guard keeps them from calling the consumer's code after the scan has returned.
	if !s.table.dataset.hasPipe() {
		workers.Wait()
	}
	if errors.Is(err, table.ErrStop) || errors.Is(err, errEndOfInput) {
		return nil
	}
	return err
}

// endAllWaiting wakes the goroutines that wait for a turn or for memory.
func (s *scanner) endAllWaiting(cause error) {
	s.turns.Stop(cause)
	s.inFlight.stop()
	s.files.account.stop()
}
