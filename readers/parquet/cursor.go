package parquet

import (
	"context"
	"io"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"tsthin/internal/store"
	"tsthin/readers/internal/format"
	"tsthin/readers/internal/source"
)

// The limits on the size of a block.
const (
	maxBlockRows  = 16 << 10
	maxBlockCells = 256 << 10
	maxProbeRows  = 1000
)

// cursor cuts blocks so that each lies within one page of every leaf that is read.
// Calls of Next must not overlap. Err and noteFailure may be called concurrently with anything.
type cursor struct {
	file    *File
	stream  *source.Stream
	request format.Request
	groups  []rowGroup   // the row groups that are to be read
	queues  []*pageQueue // one for each leaf that is read

	mutex      sync.Mutex // a worker may still be in Next when Close is called
	groupIndex int        // of the current row group, in groups
	nextRow    int64      // the first row that is in no block yet, counted from the start of the file

	pagesAhead      int     // how many pages each queue holds beyond the current one, at least
	smallPagesAhead int     // how many it may hold, as long as they are small and belong to the current chunk
	prefetchQueue   []*page // pages to decode before they are needed; each new block takes one

	charged int64 // the bytes of pages that are charged to the memory budget

	// If AppendRecord is called on most blocks, the pages of leaves that are not eager are prefetched too.
	blockCount        int64
	blocksWithRecords atomic.Int64

	failedPage atomic.Pointer[page] // the earliest page that AppendRecord failed to decode
}

// pageQueue holds the current page of one leaf, and some pages after it. It runs through all row groups.
type pageQueue struct {
	leaf      int
	eager     bool // Load decodes the pages; otherwise a page is decoded only when a record needs it
	pages     []*page
	chunk     *columnChunk // the chunk that the next page comes from
	nextGroup int
	err       error // from finding a page; it is reported once the pages before it are used up
}

// Open implements format.File.
func (f *File) Open(_ context.Context, request format.Request) (format.Cursor, error) {
	f, err := f.withRowGroups()
	if err != nil {
		return nil, err
	}
	stream, err := f.source.OpenAt()
	if err != nil {
		return nil, err
	}
	c := &cursor{file: f, stream: stream, request: request, groups: f.groupsToRead(request), queues: f.newQueues(request)}
	if !request.Skim && !request.Probe {
		workers := runtime.GOMAXPROCS(0)
		c.pagesAhead = pagesAhead(len(c.queues), workers)
		c.smallPagesAhead = smallPagesAhead(len(c.queues), workers)
		stream.Expect(c.chunkSpans(c.groups))
	}
	if request.Skim && len(c.groups) > 0 {
		// To find the last rows, a skim has to read every page header of the last row group.
		stream.Expect(c.chunkSpans(c.groups[len(c.groups)-1:]))
	}
	return c, nil
}

// chunkSpans lists, for each row group, where the column chunks lie that the cursor reads.
func (c *cursor) chunkSpans(groups []rowGroup) iter.Seq[[]store.Span] {
	return func(yield func([]store.Span) bool) {
		for _, group := range groups {
			spans := make([]store.Span, len(c.queues))
			for i, queue := range c.queues {
				meta := &group.Columns[queue.leaf].MetaData
				start := firstPageOffset(meta)
				// decodeHeader reads usualHeaderSize bytes, which for the last page may reach beyond the chunk.
				spans[i] = store.Span{Start: start, End: start + meta.TotalCompressedSize + usualHeaderSize}
			}
			if !yield(spans) {
				return
			}
		}
	}
}

func (f *File) newQueues(request format.Request) []*pageQueue {
	converted := f.schema.columnSet(request.Columns)
	recorded := f.schema.columnSet(request.Recorded)
	var queues []*pageQueue
	for i, c := range f.schema.columns {
		if !converted[i] && !recorded[i] {
			continue
		}
		for leaf := c.firstLeaf; leaf < c.endLeaf; leaf++ {
			queues = append(queues, &pageQueue{leaf: leaf, eager: converted[i] || !request.FewRecords})
		}
	}
	return queues
}

func (s *schema) columnSet(columns []int) []bool {
	set := make([]bool, len(s.columns))
	for _, column := range columns {
		set[column] = true
	}
	return set
}

// pagesAhead returns how many pages each queue should hold beyond its current one, aiming at two pages for each worker.
// With many leaves none are needed, since the pages of one block are enough to keep all workers busy.
func pagesAhead(leaves, workers int) int {
	if leaves > 8*workers {
		return 0
	}
	return 1 + min(2*workers/(leaves+1), 8)
}

// smallPagesAhead returns how far a queue looks ahead among small pages, each of which makes only one block.
// That leaves the other workers a few blocks each, while one worker decodes the dictionary of the next chunk.
func smallPagesAhead(leaves, workers int) int {
	if pagesAhead(leaves, workers) == 0 {
		return 0
	}
	return min(4*workers, 32)
}

func (c *cursor) FirstLine() int64 { return 1 }

// Close releases the queued pages, so that the next pass can reuse their buffers.
func (c *cursor) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stream.Close()
	for _, queue := range c.queues {
		c.prefetchQueue = append(c.prefetchQueue, queue.pages...)
		queue.pages = nil
	}
	for _, p := range c.prefetchQueue {
		p.release()
	}
	c.prefetchQueue = nil
	c.groupIndex = len(c.groups)
	c.file.source.Occupy(-c.charged)
	c.charged = 0
}

func (c *cursor) Err() error {
	if p := c.failedPage.Load(); p != nil {
		return p.err
	}
	return nil
}

// noteFailure records a page that cannot be decoded. Of several such pages the earliest in the file wins, so that the error
// does not depend on the timing of goroutines.
func (c *cursor) noteFailure(p *page) {
	for {
		known := c.failedPage.Load()
		if known != nil && known.firstRow <= p.firstRow {
			return
		}
		if c.failedPage.CompareAndSwap(known, p) {
			return
		}
	}
}

func (c *cursor) Next(spare format.Block) (format.Block, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	b, ok := spare.(*block)
	if !ok {
		b = new(block)
	}
	b.reset(c)
	for c.groupIndex < len(c.groups) && c.nextRow >= c.groups[c.groupIndex].endRow {
		c.groupIndex++
	}
	if c.groupIndex == len(c.groups) {
		return b, io.EOF
	}
	usualRows := c.blockRows()
	if c.request.Skim && c.nextRow > 0 {
		// After its first block, a skim jumps to the last rows.
		c.groupIndex = len(c.groups) - 1
		c.nextRow = max(c.nextRow, c.groups[c.groupIndex].endRow-usualRows)
	}
	group := c.groups[c.groupIndex]
	b.firstRow = max(c.nextRow, group.firstRow)
	b.endRow = group.endRow
	for _, queue := range c.queues {
		p, err := c.advanceTo(queue, b.firstRow)
		if err != nil {
			return b, err
		}
		p.retain()
		b.pages[queue.leaf] = p
		b.endRow = min(b.endRow, p.endRow)
	}
	// So far the block reaches to the first end of a page. It may stay a little longer than usual, because the remainder
	// would make a tiny block, with few rows of each series.
	if !c.fitsOneBlock(b.endRow-b.firstRow) || c.request.Probe {
		b.endRow = min(b.endRow, b.firstRow+usualRows)
	}
	if err := c.chargePages(b); err != nil {
		return b, err
	}
	c.nextRow = b.endRow
	c.blockCount++
	b.prefetch = c.nextPrefetch()
	return b, nil
}

// blockRows returns the usual number of rows in a block.
func (c *cursor) blockRows() int64 {
	rows := min(maxBlockRows, max(maxBlockCells/(len(c.queues)+1), 1))
	if c.request.Probe {
		rows = min(rows, maxProbeRows)
	}
	return int64(rows)
}

func (c *cursor) fitsOneBlock(rows int64) bool { return rows <= c.blockRows()*3/2 }

// nextPrefetch takes the next page off the prefetch queue, or returns nil. The caller must release the page.
// It also drops the queued pages that blocks have already reached.
func (c *cursor) nextPrefetch() *page {
	if len(c.prefetchQueue) == 0 {
		return nil
	}
	next := c.prefetchQueue[0]
	c.prefetchQueue = c.prefetchQueue[1:]
	for len(c.prefetchQueue) > 0 && c.prefetchQueue[0].firstRow < c.nextRow {
		c.prefetchQueue[0].release()
		c.prefetchQueue = c.prefetchQueue[1:]
	}
	return next
}

// advanceTo drops the queue's pages that end before a row, and returns the page that holds the row.
func (c *cursor) advanceTo(queue *pageQueue, row int64) (*page, error) {
	for {
		for len(queue.pages) > 0 && queue.pages[0].endRow <= row {
			queue.pages[0].release()
			queue.pages = slices.Delete(queue.pages, 0, 1)
		}
		c.refill(queue)
		if len(queue.pages) == 0 {
			return nil, queue.err
		}
		if queue.pages[0].endRow > row {
			return queue.pages[0], nil
		}
	}
}

// refill finds pages until the queue is full, the row groups end, or a page cannot be found.
func (c *cursor) refill(queue *pageQueue) {
	for !c.isFull(queue) && queue.err == nil {
		if queue.chunk == nil || queue.chunk.isExhausted() {
			if queue.nextGroup == len(c.groups) {
				return
			}
			queue.chunk = c.file.openChunk(c.stream.At, c.groups[queue.nextGroup], queue.leaf)
			queue.nextGroup++
		}
		p, err := queue.chunk.nextPage()
		if err != nil {
			queue.err = err
			return
		}
		queue.pages = append(queue.pages, p)
		if c.isWorthPrefetching(queue) {
			p.retain()
			c.prefetchQueue = append(c.prefetchQueue, p)
		}
	}
}

func (c *cursor) isFull(queue *pageQueue) bool {
	ahead := len(queue.pages) - 1
	if ahead < c.pagesAhead {
		return false
	}
	last := queue.pages[ahead]
	reachesNextChunk := last.chunk != queue.pages[0].chunk
	return ahead >= c.smallPagesAhead || reachesNextChunk || !c.fitsOneBlock(last.endRow-last.firstRow)
}

// isWorthPrefetching reports whether the last page of a queue should be decoded early. That pays if several blocks would
// wait for the page, because it is large or because its chunk's dictionary is decoded with it.
func (c *cursor) isWorthPrefetching(queue *pageQueue) bool {
	ahead := len(queue.pages) - 1
	if ahead == 0 {
		return false
	}
	p := queue.pages[ahead]
	startsChunk := p.chunk != queue.pages[ahead-1].chunk
	holdsUpOthers := startsChunk || !c.fitsOneBlock(p.endRow-p.firstRow)
	isLikelyNeeded := queue.eager || 2*c.blocksWithRecords.Load() > c.blockCount
	return holdsUpOthers && isLikelyNeeded && int64(ahead)*p.size <= c.prefetchByteLimit()
}
