package s3

import (
	"container/list"
	"io/fs"
	"slices"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/store"
)

// A piece that is in memory is there for one of three reasons, each with a limit of its own:
//
//	kind    is                                         until                            limit
//	held    fetched ahead for a reader                 the reader has passed it         the window
//	kept    fetched by a first look at a file          the budget runs short            all but two windows
//	recent  any other, in case it is read once more    newer ones push it out           what the others leave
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
// But for objectOf, the caller of its methods holds the mutex.
type cache struct {
	budget   *spill.Budget
	fetchers *fetchers
	spare    spareBuffers

	mutex   sync.Mutex
	objects map[store.Object]*object
	waiting []*reader // those that have pieces left to fetch ahead, in the order of their files
	kept    []*piece  // oldest first
	recent  list.List // of *piece, oldest first

	heldBytes, keptBytes, recentBytes int64
	charged                           int64 // to the budget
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
func (c *cache) longestPiece() int64 { return c.window() / piecesPerWindow }
func (c *cache) recentLimit() int64  { return max(c.limit()-c.window()-c.keptBytes, 0) }
func (c *cache) window() int64       { return min(c.limit()/3, widestWindow) }
func (c *cache) keptLimit() int64    { return c.limit() - 2*c.window() }

func (c *cache) canKeep(bytes int64) bool { return c.keptBytes+bytes <= c.keptLimit() }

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
		c.leave(into)
	})
}

// leave ends one use of a content.
func (c *cache) leave(used *content) {
	used.users--
	if used.users == 0 {
		c.spare.put(used.data, int(c.window()/8))
	}
}

func (c *cache) drop(p *piece) {
	c.removeRecent(p)
	c.leave(p.content)
	p.content = nil
}

// demand fetches a piece that is needed now, and for which no reader has a plan.
func (c *cache) demand(p *piece) {
	isNew := p.content == nil
	c.start(p)
	switch {
	case isNew && c.canKeep(p.Len()):
		p.isKept = true
		c.kept = append(c.kept, p)
		c.keptBytes += p.Len()
	case isNew:
		c.addRecent(p)
	case p.element != nil:
		c.recent.MoveToBack(p.element)
	}
}

// hold fetches a piece, and keeps it in memory until release.
func (c *cache) hold(p *piece) {
	c.start(p)
	c.removeRecent(p)
	p.content.read = 0
	p.holders++
	c.heldBytes += p.Len()
}

func (c *cache) release(p *piece) {
	p.holders--
	c.heldBytes -= p.Len()
	c.addRecent(p)
}

// addRecent does nothing for a piece that has another reason to stay.
func (c *cache) addRecent(p *piece) {
	if p.holders == 0 && !p.isKept {
		p.element = c.recent.PushBack(p)
		c.recentBytes += p.Len()
	}
}

// noteRead makes a piece the first to go once all of it was read, since only another pass could want it again.
func (c *cache) noteRead(p *piece, used *content, bytes int64) {
	used.read += bytes
	if p.content != used || used.read < p.Len() || p.plans == 0 || p.element == nil {
		return
	}
	if max(p.object.size, c.recentBytes) > c.window() {
		c.drop(p) // Another pass would have to fetch most of the input anyway.
	} else {
		c.recent.MoveToFront(p.element)
	}
}

func (c *cache) removeRecent(p *piece) {
	if p.element != nil {
		c.recent.Remove(p.element)
		p.element = nil
		c.recentBytes -= p.Len()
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
	for keptLimit := c.keptLimit(); c.keptBytes > keptLimit; {
		// The newest belongs to the file that a scan reaches last.
		newest := c.kept[len(c.kept)-1]
		c.kept = c.kept[:len(c.kept)-1]
		c.keptBytes -= newest.Len()
		newest.isKept = false
		c.addRecent(newest)
	}
	for recentLimit := c.recentLimit(); c.recentBytes > recentLimit; {
		oldest, _ := c.recent.Front().Value.(*piece)
		c.drop(oldest)
	}
	due := max(c.heldBytes+c.keptBytes+c.recentBytes-baseLimit, 0)
	c.budget.Occupy(due - c.charged)
	c.charged = due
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
