package s3

import (
	"container/list"
	"io/fs"
	"slices"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/store"
)

// A piece that is in memory is of one of four kinds, each with a limit of its own:
//
//	kind    is                                          until                      limit
//	held    fetched ahead for a reader                  the reader has passed it   the window
//	kept    fetched by a first look at a file           the budget runs short      all but two windows
//	spent   read to its end, as a reader had planned    newer ones push it out     half a window
//	recent  any other, which may still be in use        newer ones push it out     what the others leave
//
// A run looks at the start of every file before it scans the first. If newer pieces pushed those starts out,
// the scan would find none of them. Since they are kept, a small object takes just one request.

const (
	// baseLimit is what the cache may always take. It may add three quarters of whatever part of the budget is unused.
	baseLimit = 6 << 20
	// widestWindow is enough for some gigabits a second, at the latency of a service in the same region.
	widestWindow = 64 << 20
	// piecesPerWindow is how many requests a large object has under way.
	piecesPerWindow = 16
)

// cache bounds the memory of all pieces, and decides which to fetch ahead.
// The caller of any method but objectOf holds the mutex.
type cache struct {
	budget   *spill.Budget
	fetchers *fetchers
	spare    spareBuffers

	mutex               sync.Mutex
	objects             map[store.Object]*object
	waiting             []*reader // those that have pieces left to fetch ahead, in the order of their files
	kept, spent, recent shelf
	heldBytes           int64
	charged             int64 // to the budget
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

func (c *cache) limit() int64        { return baseLimit + (c.budget.Spare()+c.charged)/4*3 }
func (c *cache) window() int64       { return min(c.limit()/3, widestWindow) }
func (c *cache) longestPiece() int64 { return c.window() / piecesPerWindow }
func (c *cache) keptLimit() int64    { return c.limit() - 2*c.window() }
func (c *cache) recentLimit() int64  { return max(c.limit()-c.window()-c.kept.bytes-c.spent.bytes, 0) }

func (c *cache) canKeep(bytes int64) bool { return c.kept.bytes+bytes <= c.keptLimit() }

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
	if p.content == used && used.read >= p.Len() && p.plans > 0 && p.shelf == &c.recent {
		c.spent.add(p)
	}
}

// addWaiting lets a reader's pieces be fetched ahead, after those of the files before its own.
func (c *cache) addWaiting(r *reader) {
	index, _ := slices.BinarySearchFunc(c.waiting, r.order, func(other *reader, order int) int { return other.order - order })
	c.waiting = slices.Insert(c.waiting, index, r)
}

// settle follows every change. It fetches ahead what there is room for, drops what there is no room for,
// and tells the budget.
func (c *cache) settle() {
	c.fetchAhead()
	for keptLimit := c.keptLimit(); c.kept.bytes > keptLimit; {
		// The newest belongs to the file that a scan reaches last.
		c.recent.add(pieceIn(c.kept.pieces.Back()))
	}
	c.dropOldest(&c.spent, c.window()/2)
	c.dropOldest(&c.recent, c.recentLimit())
	due := max(c.heldBytes+c.kept.bytes+c.spent.bytes+c.recent.bytes-baseLimit, 0)
	c.budget.Occupy(due - c.charged)
	c.charged = due
}

func (c *cache) dropOldest(from *shelf, limit int64) {
	for from.bytes > limit {
		oldest := pieceIn(from.pieces.Front())
		oldest.leaveShelf()
		c.endUse(oldest.content)
		oldest.content = nil
	}
}

func (c *cache) fetchAhead() {
	window := c.window()
	for len(c.waiting) > 0 {
		first := c.waiting[0]
		// Later files may have taken the window before the first was opened. They free nothing until it has been read.
		hasRoom := c.heldBytes < window || first.heldBytes < window/2
		switch {
		case !first.hasUnfetched():
			c.waiting = slices.Delete(c.waiting, 0, 1)
		case hasRoom:
			first.fetchNext()
		default:
			return
		}
	}
}
