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
	turns    *turns.Queue
	inFlight *inFlightAccount

	mutex    sync.Mutex // guards the rest
	files    *fileQueue
	file     *fileReading // the current file; nil between files
	gaveLast bool         // the last batch has been handed out
}

// claim waits for a turn and for memory. It returns a batch whose block is yet to be loaded.
// The last batch carries an error instead, which may be errEndOfInput. After the last batch, claim returns nil.
func (d *dispenser) claim(ctx context.Context) *blockBatch {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.gaveLast {
		return nil
	}
	turn, ok := d.turns.Take()
	if !ok {
		return nil // The scan has stopped.
	}
	reservation := d.inFlight.awaitReservation()
	b := d.nextBatch(ctx)
	b.turn = turn
	b.reservation = reservation
	d.gaveLast = b.err != nil
	return b
}

// nextBatch goes from file to file until one has a block.
func (d *dispenser) nextBatch(ctx context.Context) *blockBatch {
	for {
		if d.file == nil {
			d.file = d.files.nextFile(ctx)
		}
		if d.file == nil {
			return &blockBatch{err: errEndOfInput}
		}
		if d.file.err != nil {
			return &blockBatch{err: d.file.err}
		}
		if b := d.files.batchFrom(d.file); b != nil {
			return b
		}
		// The sequencer closes a file when the next file's first batch arrives.
		// It never hears of a file without batches, so such a file is closed here.
		if !d.file.hasBatches {
			d.files.cursors.release(d.file.cursor)
		}
		d.file = nil
	}
}
