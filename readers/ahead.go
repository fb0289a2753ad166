package readers

import (
	"context"
	"errors"
	"io"
	"sync"
)

const (
	// mostFilesAhead bounds the descriptors of the files that are open before their turn.
	mostFilesAhead = 24
	// aheadMemory is what those files may hold, beyond a part of the budget that nobody else is using.
	aheadMemory = 12 << 20
	// smallFile is the size up to which a file is opened before its turn, even if it is not packed.
	smallFile = 1 << 20
	// footerGrowth is roughly how many times its own size a small file may take once its footer is decoded.
	footerGrowth = 4
)

// fileReading is one file's part in a scan. One goroutine at a time uses it: first its own, if it is opened
// before its turn, and then whichever holds the dispenser.
type fileReading struct {
	partIndex int
	cursor    *sharedCursor // nil if err is set
	err       error         // of opening it
	claimed   []*blockBatch // before its turn, and not handed out yet
	gaveBlock bool          // some batch refers to the cursor
	hasEnded  bool          // the cursor has no more blocks

	// These serve a file that is opened before its turn.
	ready     chan struct{} // closed once its goroutine is done with it
	openBytes int64         // charged for its decompressor or footer
	isDue     bool          // its turn has come; guarded by the mutex of the fileQueue
}

// fileQueue opens the files of a scan, and gives them out in input order.
//
// Cutting a compressed file into blocks means unpacking it, which only one goroutine can do. So the files that come next
// each get a goroutine, which opens its file and claims blocks until the file is due or the memory for that is used up.
// Calls of next and nextBatch must not overlap.
type fileQueue struct {
	table   *Table
	spec    *scanSpec
	pool    *batchPool
	cursors *openCursors
	tasks   *taskGroup
	depth   int // how many files may be open before their turn

	nextPart int
	ahead    []*fileReading

	mutex     sync.Mutex // guards the rest
	changed   sync.Cond
	held      int64 // bytes, by the files ahead
	isStopped bool
}

// newFileQueue prepares a scan by so many workers. Its goroutines count among tasks.
func (t *Table) newFileQueue(spec *scanSpec, cursors *openCursors, workers int, tasks *taskGroup) *fileQueue {
	q := &fileQueue{table: t, spec: spec, pool: &batchPool{holdsCursors: spec.plan.Sparse}, cursors: cursors, tasks: tasks}
	q.changed.L = &q.mutex
	if workers > 1 {
		q.depth = min(2*workers, mostFilesAhead)
	}
	return q
}

// next returns the file that is due, or nil after the last.
func (q *fileQueue) next(ctx context.Context) *fileReading {
	if len(q.ahead) == 0 {
		if !q.seekNextPart() {
			return nil
		}
		file := &fileReading{partIndex: q.nextPart}
		q.nextPart++
		q.startAhead(ctx)
		q.open(ctx, file)
		return file
	}
	file := q.ahead[0]
	q.ahead = q.ahead[1:]
	q.update(func() {
		file.isDue = true
		q.held -= file.openBytes
	})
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

// startAhead starts on as many of the coming files as there is room for. It stops at a pipe, which may block for ever,
// and at a large plain file, whose blocks the workers read in parallel anyway.
func (q *fileQueue) startAhead(ctx context.Context) {
	for len(q.ahead) < q.depth && q.seekNextPart() {
		src := q.table.parts[q.nextPart].source
		isPipe := src.Size() < 0
		isLargeAndPlain := src.Size() > smallFile && !src.IsPacked()
		if isPipe || isLargeAndPlain {
			return
		}
		openBytes := src.StreamMemory()
		if hasFooter := !q.table.dataset.format.hasLines; hasFooter {
			openBytes += footerGrowth * min(src.Size(), smallFile)
		}
		if !q.reserve(openBytes) {
			return
		}
		if !q.tasks.begin() {
			return
		}
		file := &fileReading{partIndex: q.nextPart, ready: make(chan struct{}), openBytes: openBytes}
		q.nextPart++
		q.ahead = append(q.ahead, file)
		go func() {
			defer q.tasks.end()
			defer close(file.ready)
			q.open(ctx, file)
			if file.err == nil {
				q.claimAhead(file)
			}
		}()
	}
}

func (q *fileQueue) open(ctx context.Context, file *fileReading) {
	// A worker that was left behind at a pipe must not go on to the next file.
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
		file.err = errEndOfInput // The scan is over.
	}
}

// claimAhead claims blocks of a file until it is due.
func (q *fileQueue) claimAhead(file *fileReading) {
	for !file.hasEnded && q.awaitRoom(file) {
		b := q.claimFrom(file)
		if b == nil {
			return
		}
		// The block is not loaded yet, but a reused batch still has the buffers of its last use.
		b.aheadBytes = max(b.Bytes, int64(q.table.dataset.options.BlockSize))
		q.update(func() { q.held += b.aheadBytes })
		file.claimed = append(file.claimed, b)
	}
}

// nextBatch returns the next batch of the file that is due, or nil at its end.
func (q *fileQueue) nextBatch(file *fileReading) *blockBatch {
	if len(file.claimed) == 0 {
		return q.claimFrom(file)
	}
	b := file.claimed[0]
	file.claimed[0] = nil
	file.claimed = file.claimed[1:]
	q.update(func() { q.held -= b.aheadBytes })
	return b
}

// claimFrom returns a batch with the cursor's next block or with its error, or nil at the end.
func (q *fileQueue) claimFrom(file *fileReading) *blockBatch {
	if file.hasEnded {
		return nil
	}
	b := q.pool.get()
	b.block, b.err = file.cursor.Next(b.block)
	file.hasEnded = b.err != nil || q.spec.extent == firstBlocks
	if errors.Is(b.err, io.EOF) {
		q.pool.keep(b)
		return nil
	}
	b.partIndex = int32(file.partIndex)
	b.part = &q.table.parts[file.partIndex]
	b.cursor = file.cursor
	file.gaveBlock = true
	return b
}

// allowance is how many bytes the files ahead may hold just now.
func (q *fileQueue) allowance() int64 { return aheadMemory + q.table.dataset.spareMemory()/4 }

// reserve charges bytes if they fit.
func (q *fileQueue) reserve(bytes int64) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.isStopped || q.held+bytes > q.allowance() {
		return false
	}
	q.held += bytes
	return true
}

// awaitRoom waits until a file may claim another block before its turn.
// It is false once the file is due or the scan has stopped.
func (q *fileQueue) awaitRoom(file *fileReading) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for !file.isDue && !q.isStopped {
		if q.held < q.allowance() {
			return true
		}
		q.changed.Wait()
	}
	return false
}

// stop ends the work on the files ahead.
func (q *fileQueue) stop() { q.update(func() { q.isStopped = true }) }

// update makes a change under the mutex, and wakes those who wait for one.
func (q *fileQueue) update(change func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	change()
	q.changed.Broadcast()
}
