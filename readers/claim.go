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
	turns  *turns.Queue
	memory *inFlightAccount

	mutex        sync.Mutex // guards the rest
	files        *fileQueue
	file         *fileReading    // the file whose blocks are being handed out; nil between files
	spentCursors []*sharedCursor // the cursors (open files) that have given their last block since the latest claim
	gaveLast     bool            // the last batch has been handed out
}

// claim waits for a turn and for memory. It returns a batch whose block is yet to be loaded.
// The last batch carries an error instead, which may be errEndOfInput. After the last batch, claim returns nil.
func (d *dispenser) claim(ctx context.Context) *blockBatch {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.gaveLast {
		return nil
	}
	turn, isOpen := d.turns.Take()
	if !isOpen {
		return nil
	}
	charge := d.memory.enter()
	b := d.nextBatch(ctx)
	b.turn = turn
	b.charge = charge
	b.spentCursors = append(b.spentCursors[:0], d.spentCursors...)
	d.spentCursors = d.spentCursors[:0]
	d.gaveLast = b.err != nil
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
		// The file has ended, but its blocks may still be loading. So its cursor is released in the next batch's turn,
		// since all earlier batches are done by then. A file that gave no batch can be released at once.
		if d.file.hasBatches {
			d.spentCursors = append(d.spentCursors, d.file.cursor)
		} else {
			d.files.cursors.release(d.file.cursor)
		}
		d.file = nil
	}
}
