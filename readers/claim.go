package readers

import (
	"context"
	"errors"
	"sync"

	"tsthin/internal/turns"
)

// errEndOfInput is carried by the last batch of a scan, which has no block.
var errEndOfInput = errors.New("there is no more input")

// dispenser hands out the blocks of all files in input order, each with the next turn. Workers call claim concurrently.
type dispenser struct {
	queue    *turns.Queue
	inFlight *inFlight

	mutex    sync.Mutex // guards the rest
	files    *fileQueue
	file     *fileReading    // nil between files
	finished []*sharedCursor // those that have ended since the latest block
	hasEnded bool
}

// claim waits for a turn and for memory. It returns a batch whose block is yet to be loaded, or one with an error,
// which is the last. After that it returns nil.
func (d *dispenser) claim(ctx context.Context) *blockBatch {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.hasEnded {
		return nil
	}
	turn, isOpen := d.queue.Take()
	if !isOpen {
		return nil
	}
	charge := d.inFlight.enter()
	b := d.nextBatch(ctx)
	b.turn = turn
	b.charge = charge
	b.finished = append(b.finished[:0], d.finished...)
	d.finished = d.finished[:0]
	d.hasEnded = b.err != nil
	return b
}

// nextBatch goes from file to file until one has a block.
func (d *dispenser) nextBatch(ctx context.Context) *blockBatch {
	for {
		if d.file == nil {
			d.file = d.files.next(ctx)
		}
		if d.file == nil {
			return &blockBatch{err: errEndOfInput}
		}
		if d.file.err != nil {
			return &blockBatch{err: d.file.err}
		}
		if b := d.files.nextBatch(d.file); b != nil {
			return b
		}
		// Earlier blocks of the file may still be loading. They are done by the time of the next batch's turn.
		if d.file.gaveBlock {
			d.finished = append(d.finished, d.file.cursor)
		} else {
			d.files.cursors.release(d.file.cursor)
		}
		d.file = nil
	}
}
