package readers

import (
	"context"
	"errors"
	"sync"

	"tsthin/internal/table"
	"tsthin/internal/turns"
	"tsthin/readers/internal/format"
)

// A scan has four parts. The coming files are opened and unpacked in parallel (ahead.go). A dispenser hands out their
// blocks in input order (claim.go), as far as there is memory for them (inflight.go). Workers load and convert them
// in parallel (this file). A sequencer takes the batches in input order again, and feeds the consumer (sequence.go).

const (
	// mostWorkers is as many as the consumer could keep up with.
	mostWorkers = 32
	// mostWaiting is how many finished batches may wait for their turn while the workers go on.
	mostWaiting = 16
)

// extent is how much of the input a scan is expected to read.
type extent int

const (
	allRows     extent = iota
	firstRows          // the consumer will stop it soon, so one worker is enough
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
	isVerifiedLater := err == nil && spec.extent != allRows
	if isVerifiedLater || ctx.Err() != nil {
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
	workers := min(t.dataset.Threads(), mostWorkers)
	if spec.extent == firstRows {
		workers = 1
	}
	waiting := min(2*(workers-1), mostWaiting)
	queue := turns.NewQueue(workers + waiting)
	cursors := newOpenCursors()
	defer cursors.releaseAll()
	tasks := new(taskGroup)
	files := t.newFileQueue(spec, cursors, workers, tasks)
	memory := newInFlight(t.dataset.spareMemory)
	blocks := &dispenser{queue: queue, inFlight: memory, files: files}
	batches := &sequencer{table: t, spec: spec, cursors: cursors, consume: consume, novelKinds: map[string]table.CellKind{}}

	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() {
		queue.Stop(context.Cause(ctx))
		memory.stop()
		files.stop()
	})
	options.Progress.Store(0)
	var working sync.WaitGroup
	for range workers {
		w := &worker{spec: spec, blocks: blocks, batches: batches, tasks: tasks, converter: t.newConverter(spec)}
		working.Go(func() { w.run(ctx) })
	}
	err := queue.AwaitStop()
	cancel()
	tasks.closeAndWait()
	// A worker that waits for a pipe may wait for ever, so it is left behind. It drops whatever it then claims.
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
	blocks    *dispenser
	batches   *sequencer
	tasks     *taskGroup
	converter *converter
}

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
		// The claim is no task, since it may wait for a pipe.
		b := w.blocks.claim(ctx)
		if b == nil || !w.tasks.begin() {
			return
		}
		w.process(b, prepare)
		w.tasks.end()
	}
}

// process fills a claimed batch, and hands in the step of its turn.
func (w *worker) process(b *blockBatch, prepare func(*table.Batch)) {
	memory := w.blocks.inFlight
	plan := &w.spec.plan
	mostBytes := b.fetch(plan)
	memory.grow(&b.charge, mostBytes)
	workAhead := b.load()
	if b.err == nil && !w.spec.loadsOnly {
		w.converter.fill(b)
		prepare(&b.Batch)
	}
	if b.err == nil {
		b.Bytes = b.size(plan)
		memory.settle(&b.charge, b.Bytes)
	}
	// From here on, the batch may be in another goroutine's hands.
	b.turn.Finish(func() error {
		defer memory.leave(b.charge)
		return w.batches.take(b)
	})
	if workAhead != nil {
		workAhead()
	}
}

// fetch reads the bytes of a claimed block of text. For any block, it returns the most memory that it is likely to take.
// For text, that is what it takes if all its rows are bad.
func (b *blockBatch) fetch(plan *table.Plan) int64 {
	if b.err != nil {
		return 0
	}
	if paged, ok := b.block.(format.LeafBlock); ok {
		return max(paged.FreshSize(), b.block.Size()) + int64(b.block.Len())*rowMemory(plan)
	}
	fetcher, canFetch := b.block.(format.Fetcher)
	if !canFetch {
		return b.block.Size() + int64(b.block.Len())*rowMemory(plan)
	}
	lines := int64(fetcher.Fetch())
	return b.block.Size() + lines*(rowMemory(plan)+badRowMemory)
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
