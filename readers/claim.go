package readers

import (
	"context"
	"errors"
	"io"
	"sync"

	"tsthin/internal/turns"
)

// errEndOfInput is carried by the last batch of a scan, which has no block.
var errEndOfInput = errors.New("there is no more input")

// dispenser hands out the blocks of all files in input order, each with the next turn. Workers call claim concurrently.
type dispenser struct {
	table   *Table
	spec    *scanSpec
	queue   *turns.Queue
	pool    *batchPool
	cursors *openCursors

	mutex     sync.Mutex // guards the rest
	nextPart  int
	cursor    *sharedCursor // of the part before nextPart; nil between files
	gaveBlock bool          // that cursor has given one
	hasEnded  bool
}

// claim waits for room in the queue. It returns a batch whose block is yet to be loaded, or one with an error,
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
	b := d.pool.get()
	b.turn = turn
	b.cursor = nil
	b.finished = b.finished[:0]
	b.err = d.claimBlock(ctx, b)
	d.hasEnded = b.err != nil
	return b
}

// claimBlock goes from file to file until one has a block for the batch.
func (d *dispenser) claimBlock(ctx context.Context, b *blockBatch) error {
	for {
		if d.cursor == nil {
			if err := d.openNextFile(ctx); err != nil {
				return err
			}
		}
		if err := d.nextBlockOfFile(b); !errors.Is(err, io.EOF) {
			return err
		}
		// Earlier blocks of the file may still be loading. They are done by the time of this batch's turn.
		if d.gaveBlock {
			b.finished = append(b.finished, d.cursor)
		} else {
			d.cursors.release(d.cursor)
		}
		d.cursor = nil
	}
}

func (d *dispenser) nextBlockOfFile(b *blockBatch) error {
	if d.spec.extent == firstBlocks && d.gaveBlock {
		return io.EOF
	}
	var err error
	b.block, err = d.cursor.Next(b.block)
	if errors.Is(err, io.EOF) {
		return err
	}
	b.partIndex = int32(d.nextPart - 1)
	b.part = &d.table.parts[b.partIndex]
	b.cursor = d.cursor
	d.gaveBlock = true
	return err
}

func (d *dispenser) openNextFile(ctx context.Context) error {
	parts := d.table.parts
	for d.nextPart < len(parts) && !d.spec.reads(&parts[d.nextPart]) {
		d.nextPart++
	}
	if d.nextPart == len(parts) {
		return errEndOfInput
	}
	cursor, err := parts[d.nextPart].file.Open(ctx, d.table.request(d.spec, d.nextPart))
	if err != nil {
		return err
	}
	d.nextPart++
	d.gaveBlock = false
	d.cursor = d.cursors.add(cursor)
	if d.cursor == nil {
		return errEndOfInput
	}
	return nil
}
