package readers

import (
	"context"
	"errors"
	"io"

	"tsthin/readers/internal/source"
)

const (
	// maxFilesAhead bounds the descriptors of the local files that are opened ahead.
	maxFilesAhead = 24
	// smallFile is the size up to which a file is opened ahead, even if it is not compressed.
	smallFile = 1 << 20
	// footerGrowth estimates the memory of a Parquet file's parsed footer, as a multiple of the file's size.
	// At most smallFile bytes of that size count.
	footerGrowth = 4
	// fetchedAhead is roughly how many bytes of a remote compressed file are downloaded before they are decompressed.
	fetchedAhead = 4 << 20
)

// errScanIsOver is the error of a file that was opened after the scan had ended. Nobody reports it.
var errScanIsOver = errors.New("the scan is over")

// fileReading is the state of one file in a scan. One goroutine at a time uses it: first the goroutine that
// opens it ahead, if there is one, and then whichever worker holds the dispenser's mutex.
type fileReading struct {
	partIndex   int
	cursor      *sharedCursor // the open file, from which blocks are cut; nil if err is set
	err         error         // from opening the file
	hasBatches  bool          // some batch refers to the cursor
	isExhausted bool          // no more blocks are to be cut from the cursor

	// These serve a file that is opened ahead.
	ready            chan struct{} // closed once its goroutine is done with it
	chargeWhileAhead int64         // charged to the aheadAccount for its decompressor or footer
	batchesAhead     []aheadBatch  // not handed out yet
}

// aheadBatch is a batch whose block was cut before its file was due.
type aheadBatch struct {
	batch *blockBatch
	bytes int64 // charged to the aheadAccount
}

// fileQueue opens the files of a scan, and gives them out in input order. The file that is being handed to the workers
// is due, and the open files after it are ahead.
//
// Cutting a compressed file into blocks means decompressing it, which only one goroutine can do. So each file ahead
// gets a goroutine, which opens it and cuts blocks while there is memory for them, until the file is due.
// Calls of next and nextBatch must not overlap.
type fileQueue struct {
	table    *Table
	spec     *scanSpec
	pool     *batchPool
	cursors  *openCursors
	tasks    *taskGroup
	memory   *aheadAccount
	maxAhead int  // how many files may be ahead
	isRemote bool // some input lies in a store such as S3, where every read is a round trip

	nextPart int // the index of the first file that is neither open nor skipped
	ahead    []*fileReading
}

// newFileQueue prepares a scan with the given number of workers. Its goroutines count among tasks.
func (t *Table) newFileQueue(spec *scanSpec, cursors *openCursors, workers int, tasks *taskGroup) *fileQueue {
	q := &fileQueue{
		table:   t,
		spec:    spec,
		pool:    &batchPool{holdsCursors: spec.plan.FewRecords},
		cursors: cursors,
		tasks:   tasks,
		memory:  newAheadAccount(t.dataset.spareMemory),

		isRemote: t.dataset.hasRemoteFiles(),
	}
	switch {
	case q.isRemote && spec.extent != firstRows: // Even one worker gains if the round trips overlap, unless it stops soon.
		q.maxAhead = t.dataset.concurrency
	case workers > 1:
		q.maxAhead = min(2*workers, maxFilesAhead)
	}
	return q
}

// next makes the next file due and returns it, or nil after the last.
func (q *fileQueue) next(ctx context.Context) *fileReading {
	if len(q.ahead) == 0 {
		if !q.seekNextPart() {
			return nil
		}
		// Unlike below, markDue is not needed: this file was never ahead, so no goroutine waits for it.
		file := &fileReading{partIndex: q.nextPart}
		q.nextPart++
		q.startAhead(ctx)
		q.open(ctx, file)
		return file
	}
	file := q.ahead[0]
	q.ahead = q.ahead[1:]
	q.memory.markDue(file.partIndex)
	q.memory.refund(file.chargeWhileAhead)
	q.startAhead(ctx)
	<-file.ready
	return file
}

// seekNextPart moves nextPart on to a file that the scan reads, and reports whether there is one.
func (q *fileQueue) seekNextPart() bool {
	parts := q.table.parts
	for q.nextPart < len(parts) && !q.spec.reads(&parts[q.nextPart]) {
		q.nextPart++
	}
	return q.nextPart < len(parts)
}

// startAhead opens as many of the coming files as there is room for. It stops at the first
// that must wait until it is due.
func (q *fileQueue) startAhead(ctx context.Context) {
	for len(q.ahead) < q.maxAhead && q.seekNextPart() {
		src := q.table.parts[q.nextPart].source
		if isPipe := src.Size() < 0; isPipe {
			return // Reading it may block for ever.
		}
		// A file is plain if it needs neither decompressing nor converting to UTF-8.
		if !q.isRemote && src.IsPlain() && src.Size() > smallFile {
			return // Nothing would be gained, since the workers read the blocks of such a file in parallel anyway.
		}
		// Opening a remote file starts its download. If the file is plain, there is no other work to do ahead.
		isOnlyOpened := q.isRemote && src.IsPlain()
		chargeWhileAhead := q.chargeWhileAhead(src)
		if !q.memory.tryCharge(chargeWhileAhead) {
			return
		}
		if !q.tasks.begin() {
			return
		}
		file := &fileReading{partIndex: q.nextPart, ready: make(chan struct{}), chargeWhileAhead: chargeWhileAhead}
		q.nextPart++
		q.ahead = append(q.ahead, file)
		go func() {
			defer q.tasks.end()
			defer close(file.ready)
			q.open(ctx, file)
			if file.err == nil && !isOnlyOpened {
				q.cutAhead(file)
			}
		}()
	}
}

// chargeWhileAhead estimates the memory of a file that is open ahead, without its blocks.
func (q *fileQueue) chargeWhileAhead(src *source.Source) int64 {
	bytes := src.StreamMemory()
	// Parquet is the only format without lines, and an open file of it holds its parsed footer.
	if isParquet := !q.table.dataset.format.hasLines; isParquet {
		bytes += footerGrowth * min(src.Size(), smallFile)
	}
	if q.isRemote && !src.IsPlain() {
		bytes += min(src.Size(), fetchedAhead)
	}
	return bytes
}

// open sets either the file's cursor or its error.
func (q *fileQueue) open(ctx context.Context, file *fileReading) {
	// A worker that waits for a pipe can outlive the scan. It must not then open the next file.
	if err := context.Cause(ctx); err != nil {
		file.err = err
		return
	}
	cursor, err := q.table.parts[file.partIndex].file.Open(ctx, q.table.request(q.spec, file.partIndex))
	if err != nil {
		file.err = err
		return
	}
	file.cursor = q.cursors.add(cursor)
	if file.cursor == nil {
		file.err = errScanIsOver
	}
}

// cutAhead cuts blocks from a file until the file ends or is due. It pauses while the aheadAccount is full.
func (q *fileQueue) cutAhead(file *fileReading) {
	for !file.isExhausted && q.memory.awaitRoom(file.partIndex) {
		b := q.cutFrom(file)
		if b == nil {
			return
		}
		// The block is not loaded yet, but a reused batch still has the buffers of its last use.
		bytes := max(b.Bytes, int64(q.table.dataset.options.BlockSize))
		q.memory.charge(bytes)
		file.batchesAhead = append(file.batchesAhead, aheadBatch{batch: b, bytes: bytes})
	}
}

// nextBatch returns the next batch of the file that is due, or nil at its end.
func (q *fileQueue) nextBatch(file *fileReading) *blockBatch {
	if len(file.batchesAhead) == 0 {
		return q.cutFrom(file)
	}
	first := file.batchesAhead[0]
	file.batchesAhead[0] = aheadBatch{} // The list must not keep the batch alive.
	file.batchesAhead = file.batchesAhead[1:]
	q.memory.refund(first.bytes)
	return first.batch
}

// cutFrom returns a batch with the cursor's next block or with its error, or nil at the end.
func (q *fileQueue) cutFrom(file *fileReading) *blockBatch {
	if file.isExhausted {
		return nil
	}
	b := q.pool.get()
	b.block, b.err = file.cursor.Next(b.block)
	file.isExhausted = b.err != nil || q.spec.extent == firstBlockOfEachFile
	if errors.Is(b.err, io.EOF) {
		q.pool.put(b)
		return nil
	}
	b.partIndex = int32(file.partIndex)
	b.part = &q.table.parts[file.partIndex]
	b.cursor = file.cursor
	file.hasBatches = true
	return b
}
