package s3

import (
	"container/list"
	"io/fs"
	"slices"
	"sync"
	"time"

	"tsthin/internal/spill"
	"tsthin/internal/store"
)

// The window is how many bytes may be fetched ahead of the readers. It is a share of the cache's limit.
// A piece that is in memory is of one of four kinds, each with a limit of its own:
//
//	kind    is                                          until                      limit
//	held    fetched ahead for a reader                  the reader has passed it   the window
//	spent   read to its end, as a reader had planned    newer ones push it out     a quarter of a window
//	kept    fetched on demand, such as a file's start   the cache is full          what the others leave
//	recent  any other, which may still be in use        newer ones push it out     a window, and what the others leave
//
// A run looks at the start of every file before it scans the first. If newer pieces pushed those starts out,
// the scan would find none of them. Since the starts are kept, a small object takes just one request.

const (
	// baseLimit is what the cache may always take. It may add seven eighths of whatever part of the budget is unused.
	baseLimit = 6 << 20
	// maxWindow is enough for some gigabits a second, at the latency of a service in the same region.
	maxWindow = 96 << 20
	// piecesPerWindow is how many requests a large object has under way.
	piecesPerWindow = 12
	// rebalancePeriod is how often an idle cache looks whether the budget needs its memory.
	rebalancePeriod = 50 * time.Millisecond
)

// cache bounds the memory of all pieces, and decides which to fetch ahead.
// objectOf, offer and rebalanceOnTimer lock the mutex themselves. For all other methods, the caller must hold it.
type cache struct {
	budget   *spill.Budget
	fetchers *fetchers
	spare    spareBuffers

	mutex               sync.Mutex
	objects             map[store.Object]*object
	plannedReaders      []*reader // the readers that hold pieces or have some left to fetch, in input order
	kept, spent, recent queue
	heldBytes           int64
	charged             int64 // to the budget
	isTimerSet          bool  // a call of rebalanceOnTimer is due
}

// queue lists the pieces of one kind, oldest first.
type queue struct {
	pieces list.List
	bytes  int64
}

// add puts a piece at the back of the queue. It first removes the piece from the queue that it is in, if any.
func (q *queue) add(p *piece) {
	p.leaveQueue()
	p.queue = q
	p.element = q.pieces.PushBack(p)
	q.bytes += p.Len()
}

func (p *piece) leaveQueue() {
	if p.queue != nil {
		p.queue.pieces.Remove(p.element)
		p.queue.bytes -= p.Len()
		p.queue = nil
	}
}

func pieceIn(element *list.Element) *piece {
	p, _ := element.Value.(*piece)
	return p
}

func newCache(budget *spill.Budget, fetchers *fetchers) *cache {
	return &cache{budget: budget, fetchers: fetchers, objects: map[store.Object]*object{}}
}

func (c *cache) objectOf(s *Store, info fs.FileInfo) *object {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id := store.ObjectOf(info)
	if c.objects[id] == nil {
		c.objects[id] = &object{store: s, id: id, size: info.Size()}
	}
	return c.objects[id]
}

// offer gives the cache the first bytes of an object, which have come with another request.
func (c *cache) offer(o *object, data []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(data) == 0 || len(o.pieces) > 0 || !c.canKeep(int64(len(data))) {
		return
	}
	p := o.pieceAt(0, store.Span{End: int64(len(data))})
	p.content = &content{ready: make(chan struct{}), data: data, references: 1}
	close(p.content.ready)
	c.kept.add(p)
	c.rebalance()
}

func (c *cache) bytes() int64        { return c.heldBytes + c.spent.bytes + c.kept.bytes + c.recent.bytes }
func (c *cache) limit() int64        { return baseLimit + max(c.budget.Balance()+c.charged, 0)/8*7 }
func (c *cache) window() int64       { return min(c.limit()/3, maxWindow) }
func (c *cache) maxPieceSize() int64 { return c.window() / piecesPerWindow }

// roomForRecent is how much the recent pieces can count on while a reader fetches ahead.
func (c *cache) roomForRecent() int64 { return max(c.limit()-c.window()-c.kept.bytes, c.window()) }

// canKeep reports whether there is room to keep more bytes. It leaves a sixteenth of the limit free,
// for the first bytes of the files that come too late to be kept whole.
func (c *cache) canKeep(bytes int64) bool { return c.bytes()+bytes <= c.limit()/16*15 }

// startFetch fetches a piece in the background, unless it is in memory or on its way.
func (c *cache) startFetch(p *piece) {
	if p.content != nil {
		return
	}
	into := &content{ready: make(chan struct{}), references: 2} // One is the piece's, and one the request's.
	p.content = into
	c.fetchers.run(func() {
		p.object.fetch(p.Span, into)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.unreference(into)
	})
}

// unreference drops one reference to a content. After the last, its buffer is free for another piece.
func (c *cache) unreference(used *content) {
	used.references--
	if used.references == 0 {
		c.spare.put(used.data, int(c.window()/8))
	}
}

// demand fetches a piece that is needed now.
func (c *cache) demand(p *piece) {
	isNew := p.content == nil
	c.startFetch(p)
	switch {
	case isNew && c.canKeep(p.Len()):
		c.kept.add(p)
	case isNew || p.queue == &c.recent:
		c.recent.add(p)
	}
}

// hold fetches a piece, and has it stay in memory until release.
func (c *cache) hold(p *piece) {
	c.startFetch(p)
	p.leaveQueue()
	p.content.bytesRead = 0
	p.holderCount++
	c.heldBytes += p.Len()
}

func (c *cache) release(p *piece) {
	p.holderCount--
	c.heldBytes -= p.Len()
	if p.holderCount == 0 {
		c.recent.add(p)
	}
}

// noteRead counts the bytes that were read from a piece. A planned piece is spent once it has been read in full.
// A spent piece is not dropped at once, since a few bytes may be read twice.
func (c *cache) noteRead(p *piece, used *content, bytes int64) {
	used.bytesRead += bytes
	isSpent := p.content == used && used.bytesRead >= p.Len() && p.planCount > 0
	if !isSpent {
		return
	}
	switch p.queue {
	case &c.recent:
		c.spent.add(p)
	case &c.kept:
		c.kept.add(p) // It may serve another pass. But kept pieces are dropped from the back, so it is now the first to go.
	}
}

// addPlannedReader lets a reader's pieces be fetched ahead, after those of the files before its own.
func (c *cache) addPlannedReader(r *reader) {
	index, _ := slices.BinarySearchFunc(c.plannedReaders, r.order, func(other *reader, order int) int { return other.order - order })
	c.plannedReaders = slices.Insert(c.plannedReaders, index, r)
}

// rebalance must be called after every change. It fetches ahead what there is room for, drops what there is no room for,
// and charges the budget for what exceeds baseLimit.
func (c *cache) rebalance() {
	c.fetchAhead()
	for p := c.nextToDrop(); p != nil; p = c.nextToDrop() {
		p.leaveQueue()
		c.unreference(p.content)
		p.content = nil
	}
	charge := max(c.bytes()-baseLimit, 0)
	c.budget.Occupy(charge - c.charged)
	c.charged = charge
	if c.charged > 0 && !c.isTimerSet {
		c.isTimerSet = true
		time.AfterFunc(rebalancePeriod, c.rebalanceOnTimer)
	}
}

// nextToDrop returns nil if the cache is within its limits, or has no piece that it may drop.
func (c *cache) nextToDrop() *piece {
	switch {
	case c.spent.bytes > c.window()/4:
		return pieceIn(c.spent.pieces.Front())
	case c.bytes() <= c.limit():
		return nil
	case c.recent.bytes > c.window():
		return pieceIn(c.recent.pieces.Front())
	case c.kept.bytes > 0:
		// The piece at the back is either spent, or belongs to the file that a scan reaches last.
		return pieceIn(c.kept.pieces.Back())
	}
	return nil
}

// fetchAhead fetches planned pieces until the window is full. It serves the readers in input order.
func (c *cache) fetchAhead() {
	c.plannedReaders = slices.DeleteFunc(c.plannedReaders, func(r *reader) bool { return !r.hasUnfetched() && r.heldBytes == 0 })
	window := c.window()
	for i, r := range c.plannedReaders {
		for r.hasUnfetched() {
			// Later files may have filled the window before the first file was opened, and they release nothing until
			// the first has been read. So the first reader may exceed the window.
			isStarved := i == 0 && r.heldBytes < window/2 && c.heldBytes < 2*window
			if c.heldBytes >= window && !isStarved {
				return
			}
			r.fetchNext()
		}
	}
}

// rebalanceOnTimer gives memory back even when nothing is read any more, as while sorted rows are reduced.
func (c *cache) rebalanceOnTimer() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.isTimerSet = false
	if c.fetchers.ctx.Err() == nil {
		c.rebalance()
	}
}
