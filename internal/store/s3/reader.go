package s3

import (
	"io"
	"iter"
	"slices"

	"tsthin/internal/store"
)

// A read that no plan has foreseen fetches more than it needs, since the request costs more than the bytes.
const (
	leastFetch = 16 << 10
	// usualFetch is for sequential access. It covers the first look at a file, and all of a small one.
	usualFetch = 1 << 20
)

// reader implements store.Reader. The cache's mutex guards the fields after access.
type reader struct {
	version
	cache  *cache
	access store.Access

	plan      []step         // what Expect has announced, in the order in which it will be needed
	stepOf    map[*piece]int // indexes in plan
	next      int            // the steps before this one are taken
	held      []int          // the steps whose pieces this reader holds, in order
	heldBytes int64
}

// step is one piece of a plan. It is taken when its piece is fetched, ahead or because a read has come to it first.
type step struct {
	piece   *piece
	isTaken bool
}

func (r *reader) Expect(stages iter.Seq[[]store.Span]) {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	r.object.forgetUnused()
	r.stepOf = map[*piece]int{}
	for _, span := range planRequests(stages, r.object.size, r.cache.window()) {
		// Earlier readings may have cut these bytes into other pieces.
		for span.Len() > 0 {
			p := r.object.pieceAt(span.Start, span)
			span.Start = p.End
			if _, isPlanned := r.stepOf[p]; !isPlanned {
				r.stepOf[p] = len(r.plan)
				r.plan = append(r.plan, step{piece: p})
				p.plans++
			}
		}
	}
	r.cache.addWaiting(r)
	r.cache.settle()
}

func (r *reader) hasUnfetched() bool { return r.next < len(r.plan) }

func (r *reader) fetchNext() {
	r.take(r.next)
	r.next++
}

// take holds the piece of a step, unless that was done before or the cache keeps it anyway.
func (r *reader) take(index int) {
	s := &r.plan[index]
	if s.isTaken {
		return
	}
	s.isTaken = true
	if s.piece.isKept {
		return
	}
	r.cache.hold(s.piece)
	r.heldBytes += s.piece.Len()
	place, _ := slices.BinarySearch(r.held, index)
	r.held = slices.Insert(r.held, place, index)
}

// pass releases the pieces of the steps before this one. They stay in memory for a while, as recent ones.
func (r *reader) pass(index int) {
	for len(r.held) > 0 && r.held[0] < index {
		p := r.plan[r.held[0]].piece
		r.held = r.held[1:]
		r.heldBytes -= p.Len()
		r.cache.release(p)
	}
}

func (r *reader) ReadAt(data []byte, offset int64) (int, error) {
	done := 0
	for done < len(data) {
		rest := store.Span{Start: offset + int64(done), End: offset + int64(len(data))}
		if rest.Start >= r.object.size {
			return done, io.EOF
		}
		p, content := r.beginRead(rest)
		<-content.ready
		if content.err != nil {
			return done, content.err
		}
		copied := copy(data[done:], content.data[rest.Start-p.Start:])
		r.endRead(p, content, copied)
		done += copied
	}
	return done, nil
}

// beginRead returns the piece in which a read starts, and its content, which stays as it is until endRead.
func (r *reader) beginRead(read store.Span) (*piece, *content) {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	defer r.cache.settle()
	p := r.object.pieceAt(read.Start, r.widen(read))
	index, isPlanned := r.stepOf[p]
	if isPlanned {
		r.take(index)
		r.pass(index)
	}
	r.cache.demand(p)
	if isPlanned && read.End >= p.End {
		r.pass(index + 1)
	}
	p.content.users++
	return p, p.content
}

func (r *reader) endRead(p *piece, used *content, bytes int) {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	r.cache.noteRead(p, used, bytes)
	r.cache.leave(used)
}

// widen returns what to fetch for a read that was not foreseen.
func (r *reader) widen(read store.Span) store.Span {
	size := r.object.size
	length := int64(leastFetch)
	if r.access == store.Sequential && (read.Start > 0 || r.cache.canKeep(min(size, usualFetch))) {
		length = min(usualFetch, r.cache.window()/piecesPerWindow)
	}
	// Near the end it reaches backwards, since a footer is read from its last bytes.
	start := max(min(read.Start, size-leastFetch), 0)
	return store.Span{Start: start, End: max(read.End, start+length)}
}

func (r *reader) Close() {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	r.pass(len(r.plan))
	for _, s := range r.plan {
		s.piece.plans--
	}
	r.plan = nil
	r.stepOf = nil
	r.cache.settle()
}
