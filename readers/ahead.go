package readers

import (
	"context"
	"errors"
	"io"
)

const (
	// maxFilesAhead limits how many files are open ahead if all are local, to save file descriptors.
	maxFilesAhead = 24
	// maxPlainBytesAhead is the size of the largest uncompressed local file that is opened ahead.
	maxPlainBytesAhead = 1 << 20
	// remoteBufferBytes is roughly how much of a remote compressed file is downloaded before it is decompressed.
	remoteBufferBytes = 4 << 20
)

// errScanIsOver is the error of a file that was opened after the scan had ended. Nobody reports it.
var errScanIsOver = errors.New("the scan is over")

// fileReading is the state of one file in a scan. One goroutine at a time uses it: first the goroutine that
// opens it ahead, if there is one, and then whichever worker holds the dispenser's mutex.
type fileReading struct {
	partIndex   int
	cursor      *sharedCursor // the open file, from which blocks are cut; nil if err is set
	err         error         // from opening the file
	hasBatches  bool          // at least one batch has been cut
	isExhausted bool          // no more blocks are to be cut

	// These serve a file that is opened ahead.
	ready        chan struct{} // closed once its goroutine is done with it
	openBytes    int64         // charged to the aheadAccount for the open file itself
	batchesAhead []aheadBatch  // not handed out yet
}

// aheadBatch is a batch whose block was cut while its file was still ahead.
type aheadBatch struct {
	batch *blockBatch
	bytes int64 // charged to the aheadAccount
}

// fileQueue opens the files of a scan, and gives them out in input order. The file whose blocks are being handed
// to the workers is the current one, and the open files after it are ahead.
//
// Cutting a compressed file into blocks means decompressing it, which only one goroutine can do. So each file ahead
// gets a goroutine, which opens it and cuts blocks while there is memory for them, until the file becomes current.
// Calls of nextFile and batchFrom must not overlap.
type fileQueue struct {
	table    *Table
	spec     *scanSpec
	pool     *batchPool
	cursors  *openCursors
	guard    *shutdownGuard
	account  *aheadAccount
	maxAhead int // how many files may be ahead

	nextPart int // the index of the first file that is neither open nor skipped
	ahead    []*fileReading
}

func newFileQueue(s *scanner) *fileQueue {
	dataset := s.table.dataset
	q := &fileQueue{
		table:   s.table,
		spec:    s.spec,
		pool:    new(batchPool),
		cursors: s.cursors,
		guard:   s.guard,
		account: newAheadAccount(dataset.spareMemory),
	}
	switch {
	case s.spec.limit == firstRows:
		q.maxAhead = 0 // The first file is likely to be enough.
	case dataset.hasRemoteFiles():
		q.maxAhead = dataset.concurrency // Even a single worker gains if the round trips overlap.
	case s.workerCount > 1:
		q.maxAhead = min(2*s.workerCount, maxFilesAhead)
	}
	return q
}

// nextFile makes the next file the current one and returns it, or nil after the last.
func (q *fileQueue) nextFile(ctx context.Context) *fileReading {
	switch {
	case len(q.ahead) > 0:
		return q.takeFileAhead(ctx)
	case q.seekWantedFile():
		return q.openNow(ctx)
	}
	return nil
}

func (q *fileQueue) takeFileAhead(ctx context.Context) *fileReading {
	file := q.ahead[0]
	q.ahead = q.ahead[1:]
	q.account.setCurrent(file.partIndex)
	q.account.refund(file.openBytes)
	q.startAhead(ctx)
	<-file.ready
	return file
}

func (q *fileQueue) openNow(ctx context.Context) *fileReading {
	file := &fileReading{partIndex: q.nextPart}
	q.nextPart++
	q.account.setCurrent(file.partIndex)
	q.startAhead(ctx) // The later files are opened in parallel with this one.
	q.open(ctx, file)
	return file
}

// seekWantedFile moves nextPart past the files that the scan does not read, and reports whether a file is left.
func (q *fileQueue) seekWantedFile() bool {
	parts := q.table.parts
	for q.nextPart < len(parts) && !q.spec.opens(&parts[q.nextPart]) {
		q.nextPart++
	}
	return q.nextPart < len(parts)
}

// aheadWork is what is done for a file before it becomes the current one.
type aheadWork int

const (
	nothingAhead aheadWork = iota
	openAhead
	openAndCutAhead
)

func (q *fileQueue) aheadWorkFor(p *part) aheadWork {
	src := p.source
	switch {
	case src.IsPipe():
		return nothingAhead // Reading it may block for ever.
	case !src.IsPlain():
		return openAndCutAhead // It has to be decompressed, or converted to UTF-8.
	case q.table.dataset.isRemote(p.Path):
		return openAhead // That starts its download.
	case src.Size() <= maxPlainBytesAhead:
		return openAndCutAhead
	}
	return nothingAhead // The workers read the blocks of a large, plain file in parallel anyway.
}

// startAhead starts a goroutine for each of the coming files.
// It stops at a file that cannot be opened ahead, at maxAhead, or when the memory is used up.
func (q *fileQueue) startAhead(ctx context.Context) {
	for len(q.ahead) < q.maxAhead && q.seekWantedFile() {
		next := &q.table.parts[q.nextPart]
		work := q.aheadWorkFor(next)
		if work == nothingAhead {
			return
		}
		file := &fileReading{partIndex: q.nextPart, ready: make(chan struct{}), openBytes: q.estimateOpenBytes(next)}
		if fits := q.account.tryCharge(file.openBytes); !fits {
			return
		}
		if didStart := q.guard.start(func() { q.workAhead(ctx, file, work) }); !didStart {
			return
		}
		q.nextPart++
		q.ahead = append(q.ahead, file)
	}
}

func (q *fileQueue) workAhead(ctx context.Context, file *fileReading, work aheadWork) {
	defer close(file.ready)
	q.open(ctx, file)
	if file.err == nil && work == openAndCutAhead {
		q.cutAhead(file)
	}
}

// estimateOpenBytes estimates the memory of an open file, without its blocks.
func (q *fileQueue) estimateOpenBytes(p *part) int64 {
	src := p.source
	bytes := src.StreamMemory() + q.table.dataset.format.footerMemory(src.Size())
	if q.table.dataset.isRemote(p.Path) && !src.IsPlain() {
		bytes += min(src.Size(), remoteBufferBytes)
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

// cutAhead cuts blocks from a file until the file ends or becomes current. It pauses while the aheadAccount is full.
func (q *fileQueue) cutAhead(file *fileReading) {
	for !file.isExhausted && q.account.awaitRoom(file.partIndex) {
		b := q.cutFrom(file)
		if b == nil {
			return
		}
		// A batch from the pool still has the buffers of its last use, which may be larger than a block.
		bytes := max(b.Bytes, int64(q.table.dataset.options.BlockSize))
		q.account.charge(bytes)
		file.batchesAhead = append(file.batchesAhead, aheadBatch{batch: b, bytes: bytes})
	}
}

// batchFrom returns the next batch of the current file, or nil at its end.
func (q *fileQueue) batchFrom(file *fileReading) *blockBatch {
	if len(file.batchesAhead) == 0 {
		return q.cutFrom(file)
	}
	first := file.batchesAhead[0]
	file.batchesAhead[0] = aheadBatch{} // The list must not keep the batch alive.
	file.batchesAhead = file.batchesAhead[1:]
	q.account.refund(first.bytes)
	return first.batch
}

// cutFrom returns a batch with the cursor's next block or with its error, or nil at the end.
func (q *fileQueue) cutFrom(file *fileReading) *blockBatch {
	if file.isExhausted {
		return nil
	}
	b := q.pool.get()
	b.block, b.err = file.cursor.Next(b.block) // The batch's old block is passed in for its buffers.
	file.isExhausted = b.err != nil || q.spec.limit == firstBlockOfEachFile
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
