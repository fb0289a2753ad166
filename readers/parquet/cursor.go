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
	groups  []rowGroup   // those that are to be read
	queues  []*pageQueue // one for each leaf that is read

	mutex sync.Mutex // keeps Close from a Next that was left behind
	group int        // the current one, in groups
	row   int64      // the first that no block has had, in the file

	pagesAhead      int     // how many pages each queue holds beyond the current one
	smallPagesAhead int     // the same while the pages are small and of one chunk
	toPrefetch      []*page // blocks take one each, to decode it before it is needed

	charged int64 // to the budget, for pages

	// If a record is asked of most blocks, even the pages that are not eager are decoded early, on all cores.
	blocks      int64
	askedBlocks atomic.Int64

	failedPage atomic.Pointer[page] // the earliest that a record needed in vain
}

// pageQueue is the current and coming pages of one leaf, through all row groups.
type pageQueue struct {
	leaf      int
	eager     bool // if false, a page is decoded only when a record is asked of it
	pages     []*page
	chunk     *columnChunk // the one that the next page comes from
	nextGroup int
	err       error // it is reported once the pages before it are used up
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
		// The way to the last rows leads over every page header of the last row group.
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
				// The look at the last header may reach beyond the chunk.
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

// pagesAhead aims at two pages for each worker. With many leaves, a block's own pages keep the workers busy.
func pagesAhead(leaves, workers int) int {
	if leaves > 8*workers {
		return 0
	}
	return 1 + min(2*workers/(leaves+1), 8)
}

// smallPagesAhead gives the other workers a few blocks each while one decodes the dictionary of the next chunk.
func smallPagesAhead(leaves, workers int) int {
	if pagesAhead(leaves, workers) == 0 {
		return 0
	}
	return min(4*workers, 32)
}

func (c *cursor) FirstLine() int64 { return 1 }

// Close gives up the pages that no block has, so that their buffers serve the next pass.
func (c *cursor) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stream.Close()
	for _, queue := range c.queues {
		c.toPrefetch = append(c.toPrefetch, queue.pages...)
		queue.pages = nil
	}
	for _, p := range c.toPrefetch {
		p.release()
	}
	c.toPrefetch = nil
	c.group = len(c.groups)
	c.file.source.Occupy(-c.charged)
	c.charged = 0
}

func (c *cursor) Err() error {
	if p := c.failedPage.Load(); p != nil {
		return p.err
	}
	return nil
}

// noteFailure keeps the earliest page that cannot be decoded, whichever goroutine meets it first.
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
	for c.group < len(c.groups) && c.row >= c.groups[c.group].endRow {
		c.group++
	}
	if c.group == len(c.groups) {
		return b, io.EOF
	}
	rows := c.blockRows()
	if c.request.Skim && c.row > 0 {
		// After its first block, a skim jumps to the last rows.
		c.group = len(c.groups) - 1
		c.row = max(c.row, c.groups[c.group].endRow-rows)
	}
	group := c.groups[c.group]
	b.firstRow = max(c.row, group.firstRow)
	b.endRow = group.endRow
	for _, queue := range c.queues {
		p, err := c.pageAt(queue, b.firstRow)
		if err != nil {
			return b, err
		}
		p.retain()
		b.pages[queue.leaf] = p
		b.endRow = min(b.endRow, p.endRow)
	}
	// A short rest of the pages joins this block, as a block of its own would have few rows of each series.
	if !c.fitsOneBlock(b.endRow-b.firstRow) || c.request.Probe {
		b.endRow = min(b.endRow, b.firstRow+rows)
	}
	if err := c.chargePages(b); err != nil {
		return b, err
	}
	c.row = b.endRow
	c.blocks++
	b.prefetch = c.nextPrefetch()
	return b, nil
}

func (c *cursor) blockRows() int64 {
	rows := min(maxBlockRows, maxBlockCells/(len(c.queues)+1))
	if c.request.Probe {
		rows = min(rows, maxProbeRows)
	}
	return int64(rows)
}

func (c *cursor) fitsOneBlock(rows int64) bool { return rows <= c.blockRows()*3/2 }

// nextPrefetch hands over a page to decode early, or nil. It drops the pages that blocks have reached meanwhile.
func (c *cursor) nextPrefetch() *page {
	if len(c.toPrefetch) == 0 {
		return nil
	}
	next := c.toPrefetch[0]
	c.toPrefetch = c.toPrefetch[1:]
	for len(c.toPrefetch) > 0 && c.toPrefetch[0].firstRow < c.row {
		c.toPrefetch[0].release()
		c.toPrefetch = c.toPrefetch[1:]
	}
	return next
}

// pageAt moves a queue on to the page that holds a row.
func (c *cursor) pageAt(queue *pageQueue, row int64) (*page, error) {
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
			c.toPrefetch = append(c.toPrefetch, p)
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

// isWorthPrefetching judges the last page of a queue. Several blocks would wait for one that is large or that
// brings its chunk's dictionary. Any other is left to its block.
func (c *cursor) isWorthPrefetching(queue *pageQueue) bool {
	ahead := len(queue.pages) - 1
	if ahead == 0 {
		return false
	}
	p := queue.pages[ahead]
	startsChunk := p.chunk != queue.pages[ahead-1].chunk
	holdsUpOthers := startsChunk || !c.fitsOneBlock(p.endRow-p.firstRow)
	isLikelyNeeded := queue.eager || 2*c.askedBlocks.Load() > c.blocks
	return holdsUpOthers && isLikelyNeeded && int64(ahead)*p.size <= c.prefetchMemory()
}
