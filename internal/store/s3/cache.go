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

// A piece that is in memory is of one of four kinds, each with a limit of its own:
//
//	kind    is                                          until                      limit
//	held    fetched ahead for a reader                  the reader has passed it   the window
//	spent   read to its end, as a reader had planned    newer ones push it out     a quarter of a window
//	kept    fetched by a first look at a file           the cache is full          what the others leave
//	recent  any other, which may still be in use        newer ones push it out     a window, and what the others leave
//
// A run looks at the start of every file before it scans the first. If newer pieces pushed those starts out,
// the scan would find none of them. Since they are kept, a small object takes just one request.

const (
	// baseLimit is what the cache may always take. It may add seven eighths of whatever part of the budget is unused.
	baseLimit = 6 << 20
	// widestWindow is enough for some gigabits a second, at the latency of a service in the same region.
	widestWindow = 96 << 20
	// piecesPerWindow is how many requests a large object has under way.
	piecesPerWindow = 12
	// settlePeriod is how often an idle cache looks whether the budget needs its memory.
	settlePeriod = 50 * time.Millisecond
)

// cache bounds the memory of all pieces, and decides which to fetch ahead.
// The caller of any method but objectOf, offer and settleAgain holds the mutex.
type cache struct {
	budget   *spill.Budget
	fetchers *fetchers
	spare    spareBuffers

	mutex               sync.Mutex
	objects             map[store.Object]*object
	planning            []*reader // those that hold pieces or have some left to fetch, in the order of their files
	kept, spent, recent shelf
	heldBytes           int64
	charged             int64 // to the budget
	willSettle          bool  // settleAgain is due
}

// shelf is the pieces of one kind, oldest first.
type shelf struct {
	pieces list.List
	bytes  int64
}

// add takes a piece from wherever it is.
func (s *shelf) add(p *piece) {
	p.leaveShelf()
	p.shelf = s
	p.place = s.pieces.PushBack(p)
	s.bytes += p.Len()
}

func (p *piece) leaveShelf() {
	if p.shelf != nil {
		p.shelf.pieces.Remove(p.place)
		p.shelf.bytes -= p.Len()
		p.shelf = nil
	}
}

func pieceIn(place *list.Element) *piece {
	p, _ := place.Value.(*piece)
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
	p.content = &content{ready: make(chan struct{}), data: data, users: 1}
	close(p.content.ready)
	c.kept.add(p)
	c.settle()
}

func (c *cache) bytes() int64        { return c.heldBytes + c.spent.bytes + c.kept.bytes + c.recent.bytes }
func (c *cache) limit() int64        { return baseLimit + max(c.budget.Balance()+c.charged, 0)/8*7 }
func (c *cache) window() int64       { return min(c.limit()/3, widestWindow) }
func (c *cache) longestPiece() int64 { return c.window() / piecesPerWindow }

// roomForRecent is how much the recent pieces can count on while a reader fetches ahead.
func (c *cache) roomForRecent() int64 { return max(c.limit()-c.window()-c.kept.bytes, c.window()) }

// canKeep leaves a little room, for the first bytes of the files that come too late to be kept whole.
func (c *cache) canKeep(bytes int64) bool { return c.bytes()+bytes <= c.limit()/16*15 }

// start fetches a piece, unless it is in memory or on its way.
func (c *cache) start(p *piece) {
	if p.content != nil {
		return
	}
	into := &content{ready: make(chan struct{}), users: 2}
	p.content = into
	c.fetchers.run(func() {
		p.object.fetch(p.Span, into)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.endUse(into)
	})
}

func (c *cache) endUse(used *content) {
	used.users--
	if used.users == 0 {
		c.spare.put(used.data, int(c.window()/8))
	}
}

// demand fetches a piece that is needed now.
func (c *cache) demand(p *piece) {
	isNew := p.content == nil
	c.start(p)
	switch {
	case isNew && c.canKeep(p.Len()):
		c.kept.add(p)
	case isNew || p.shelf == &c.recent:
		c.recent.add(p)
	}
}

// hold fetches a piece, and has it stay in memory until release.
func (c *cache) hold(p *piece) {
	c.start(p)
	p.leaveShelf()
	p.content.read = 0
	p.holders++
	c.heldBytes += p.Len()
}

func (c *cache) release(p *piece) {
	p.holders--
	c.heldBytes -= p.Len()
	if p.holders == 0 {
		c.recent.add(p)
	}
}

// noteRead finds the pieces that are spent. They are not dropped at once, since a few bytes may be read twice.
func (c *cache) noteRead(p *piece, used *content, bytes int64) {
	used.read += bytes
	if isSpent := p.content == used && used.read >= p.Len() && p.plans > 0; !isSpent {
		return
	}
	switch p.shelf {
	case &c.recent:
		c.spent.add(p)
	case &c.kept:
		c.kept.add(p) // It may serve another pass, but it is now the first to go.
	}
}

// addPlanning lets a reader's pieces be fetched ahead, after those of the files before its own.
func (c *cache) addPlanning(r *reader) {
	index, _ := slices.BinarySearchFunc(c.planning, r.order, func(other *reader, order int) int { return other.order - order })
	c.planning = slices.Insert(c.planning, index, r)
}

// settle follows every change. It fetches ahead what there is room for, drops what there is no room for,
// and tells the budget.
func (c *cache) settle() {
	c.fetchAhead()
	for p := c.nextToDrop(); p != nil; p = c.nextToDrop() {
		p.leaveShelf()
		c.endUse(p.content)
		p.content = nil
	}
	due := max(c.bytes()-baseLimit, 0)
	c.budget.Occupy(due - c.charged)
	c.charged = due
	if c.charged > 0 && !c.willSettle {
		c.willSettle = true
		time.AfterFunc(settlePeriod, c.settleAgain)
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
		// If the newest is not spent, it belongs to the file that a scan reaches last.
		return pieceIn(c.kept.pieces.Back())
	}
	return nil
}

// fetchAhead serves the readers in the order of their files.
func (c *cache) fetchAhead() {
	c.planning = slices.DeleteFunc(c.planning, func(r *reader) bool { return !r.hasUnfetched() && r.heldBytes == 0 })
	window := c.window()
	for i, r := range c.planning {
		for r.hasUnfetched() {
			// Later files may have taken the window before the first was opened. They free nothing until it has been read.
			isStarved := i == 0 && r.heldBytes < window/2 && c.heldBytes < 2*window
			if c.heldBytes >= window && !isStarved {
				return
			}
			r.fetchNext()
		}
	}
}

// settleAgain gives memory back even when nothing is read any more, as while sorted rows are reduced.
func (c *cache) settleAgain() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.willSettle = false
	if c.fetchers.ctx.Err() == nil {
		c.settle()
	}
}
