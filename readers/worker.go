package readers

import (
	"context"

	"tsthin/internal/table"
)

// worker loads blocks and fills batches, on a goroutine of its own.
type worker struct {
	scanner   *scanner
	converter *converter
	prepare   table.Preparer // nil if the scan has none
}

// run processes batches until there are no more or the scan is over.
// Every call into the consumer's code is made under the guard, so none can come after the scan has returned.
func (w *worker) run(ctx context.Context) {
	s := w.scanner
	if s.spec.newPreparer != nil {
		s.guard.do(func() { w.prepare = s.spec.newPreparer() })
	}
	for {
		// This may block on a pipe, so it must not run under the guard.
		b := s.dispenser.claim(ctx)
		if b == nil {
			return
		}
		if didRun := s.guard.do(func() { w.process(b) }); !didRun {
			return
		}
	}
}

// process fills a claimed batch, and queues it for the sequencer. A batch that has failed is queued too, to report its error.
func (w *worker) process(b *blockBatch) {
	if b.err != nil {
		w.queue(b)
		return
	}
	b.err = w.loadAndFill(b)
	// The block may offer optional work, such as decompressing a Parquet page that a later block will need.
	// Get the work before queueing b, which may then be reused. Run it after queueing, so as not to delay b.
	laterWork := b.block.WorkForLaterBlocks()
	w.queue(b)
	if laterWork != nil {
		laterWork()
	}
}

func (w *worker) loadAndFill(b *blockBatch) error {
	spec := w.scanner.spec
	estimate := b.fetchAndEstimateMemory(&spec.plan)
	b.reservation.awaitResize(estimate)
	if err := b.block.Load(); err != nil {
		return err
	}
	b.Bad = append(b.Bad[:0], b.block.UnsplitLines()...)
	if !spec.skipsFilling {
		w.converter.fill(b)
	}
	if w.prepare != nil {
		w.prepare(&b.Batch)
	}
	b.Bytes = b.filledMemory(&spec.plan)
	b.reservation.setActual(b.Bytes)
	return nil
}

// queue passes a batch on to the sequencer, which takes it in its turn: at once, or later on another worker's goroutine.
func (w *worker) queue(b *blockBatch) {
	reservation := b.reservation // The batch may be reused as soon as the sequencer is done with it.
	b.turn.Finish(func() error {
		defer reservation.release()
		return w.scanner.sequencer.take(b)
	})
}
