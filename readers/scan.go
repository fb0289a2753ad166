package readers

import (
	"context"
	"errors"
	"sync"

	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// A scan has three parts. A dispenser hands out blocks in input order (claim.go). Workers load and convert them
// in parallel (this file). A sequencer takes the batches in input order again, and feeds the consumer (sequence.go).

const (
	// mostWorkers bounds the memory of the blocks in flight. The consumer could not keep up with more.
	mostWorkers = 32
	// mostWaiting is how many finished batches may wait for their turn while the workers go on.
	mostWaiting = 16
)

// extent is how much of the input a scan is expected to read.
type extent int

const (
	allRows     extent = iota
	firstRows          // the consumer will stop it soon, so one worker does
	firstBlocks        // one block of each file
)

// scanSpec says what a scan reads.
type scanSpec struct {
	plan        table.Plan
	newPrepare  func() func(*table.Batch) // may be nil
	wordColumns []int                     // their words are tallied
	includes    func(*part) bool          // nil for every file
	extent      extent
	loadsOnly   bool // the consumer reads the cells of the blocks, so no batch is filled
	isSearch    bool // it looks for evidence: it raises no doubt, and reads no more of a pipe than is kept
}

func (s *scanSpec) reads(p *part) bool { return p.file != nil && (s.includes == nil || s.includes(p)) }

// scan calls consume with each batch in input order, and then makes sure that the files have not changed.
func (t *Table) scan(ctx context.Context, spec scanSpec, consume func(*blockBatch) error) error {
	if spec.plan.Time != table.TimeUnused && t.inferred.Time.YearDoubt != nil {
		return t.inferred.Time.YearDoubt
	}
	err := t.runWorkers(ctx, &spec, consume)
	// A look at the start is always followed by a fuller scan, which verifies the files.
	if ctx.Err() != nil || err == nil && spec.extent != allRows {
		return err
	}
	// A file that changed explains any other fault, so it is reported instead.
	changed := t.dataset.verify()
	_, hasOnlyGrown := errors.AsType[*table.DoubtError](changed)
	if changed == nil || hasOnlyGrown && spec.isSearch {
		return err
	}
	return changed
}

func (t *Table) runWorkers(ctx context.Context, spec *scanSpec, consume func(*blockBatch) error) error {
	options := &t.dataset.options
	workers := min(max(options.Threads, 1), mostWorkers)
	if spec.extent == firstRows {
		workers = 1
	}
	queue := turns.NewQueue(workers + min(2*(workers-1), mostWaiting))
	cursors := newOpenCursors()
	defer cursors.releaseAll()
	blocks := &dispenser{table: t, spec: spec, queue: queue, cursors: cursors, pool: &batchPool{holdsCursors: spec.plan.Sparse}}
	batches := &sequencer{table: t, spec: spec, cursors: cursors, consume: consume, novelKinds: map[string]table.CellKind{}}

	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { queue.Stop(context.Cause(ctx)) })
	options.Progress.Store(0)
	var working sync.WaitGroup
	for range workers {
		working.Go(func() { t.work(ctx, spec, blocks, batches) })
	}
	err := queue.AwaitStop()
	cancel()
	// A worker that waits for a pipe may wait for ever, so it is left behind. It can no longer reach the consumer.
	if hasPipe := t.dataset.Size() < 0; !hasPipe {
		working.Wait()
	}
	if errors.Is(err, table.ErrStop) || errors.Is(err, errEndOfInput) {
		return nil
	}
	return err
}

// work is the loop of one worker.
func (t *Table) work(ctx context.Context, spec *scanSpec, blocks *dispenser, batches *sequencer) {
	converter := t.newConverter(spec)
	prepare := func(*table.Batch) {}
	if spec.newPrepare != nil {
		prepare = spec.newPrepare()
	}
	for {
		b := blocks.claim(ctx)
		if b == nil {
			return
		}
		workAhead := b.load()
		if b.err == nil && !spec.loadsOnly {
			converter.fill(b)
			prepare(&b.Batch)
		}
		// From here on, the batch may be in another goroutine's hands.
		b.turn.Finish(func() error { return batches.take(b) })
		if workAhead != nil {
			workAhead()
		}
	}
}

// load reads a claimed block. It may return work that later blocks will need, to be done once this one is handed on.
func (b *blockBatch) load() (workAhead func()) {
	if b.err != nil {
		return nil
	}
	b.err = b.block.Load()
	if b.err == nil {
		b.Bad = append(b.Bad[:0], b.block.Faults()...)
		b.Novel = append(b.Novel[:0], b.block.Novel()...)
	}
	return b.block.Ahead()
}
