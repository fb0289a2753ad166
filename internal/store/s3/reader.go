package s3

import (
	"io"
	"iter"
	"slices"

	"tsthin/internal/store"
)

// A read that no plan has foreseen fetches more than it needs, since the request costs more than the bytes.
const (
	minFetch = 16 << 10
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
	for _, span := range planRequests(stages, r.object.size, r.cache.longestPiece(), r.cache.roomForRecent()) {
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
	r.cache.addPlanning(r)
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
	if s.piece.shelf == &r.cache.kept {
		s.piece.content.read = 0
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

// use is a piece that a read needs. Its content stays as it is until the read ends, even if the cache drops the piece.
type use struct {
	piece   *piece
	content *content
	wanted  store.Span
}

func (r *reader) ReadAt(data []byte, offset int64) (int, error) {
	uses := r.beginRead(store.Span{Start: offset, End: min(offset+int64(len(data)), r.object.size)})
	defer r.endRead(uses)
	done := 0
	for _, u := range uses {
		<-u.content.ready
		if u.content.err != nil {
			return done, u.content.err
		}
		done += copy(data[done:], u.content.data[u.wanted.Start-u.piece.Start:])
	}
	if done < len(data) {
		return done, io.EOF
	}
	return done, nil
}

// beginRead starts to fetch all the pieces that a read lacks, so that it has to wait only once.
func (r *reader) beginRead(read store.Span) []use {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	var uses []use
	for read.Len() > 0 {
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
		uses = append(uses, use{piece: p, content: p.content, wanted: store.Span{Start: read.Start, End: min(read.End, p.End)}})
		read.Start = p.End
	}
	r.cache.settle()
	return uses
}

func (r *reader) endRead(uses []use) {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	for _, u := range uses {
		r.cache.noteRead(u.piece, u.content, u.wanted.Len())
		r.cache.endUse(u.content)
	}
}

// widen returns what to fetch for a read that was not foreseen.
func (r *reader) widen(read store.Span) store.Span {
	size := r.object.size
	if isMagicNumber := r.access == store.Random && read.Start == 0; isMagicNumber && size > 2*minFetch {
		return read
	}
	length := int64(minFetch)
	if r.access == store.Sequential && (read.Start > 0 || r.cache.canKeep(min(size, usualFetch))) {
		length = min(usualFetch, r.cache.longestPiece())
	}
	// Near the end it reaches backwards, since a footer is read from its last bytes.
	start := max(min(read.Start, size-minFetch), 0)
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
