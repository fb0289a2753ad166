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

	plan        []step         // what Expect has announced, in the order in which it will be needed
	stepIndexes map[*piece]int // each planned piece's index in plan
	nextStep    int            // the next step to fetch ahead; all steps before it are taken
	heldSteps   []int          // the indexes of the steps whose pieces this reader holds, ascending
	heldBytes   int64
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
	r.stepIndexes = map[*piece]int{}
	for _, span := range planRequests(stages, r.object.size, r.cache.maxPieceSize(), r.cache.roomForRecent()) {
		// Earlier readings may have cut these bytes into other pieces.
		for span.Len() > 0 {
			p := r.object.pieceAt(span.Start, span)
			span.Start = p.End
			if _, isPlanned := r.stepIndexes[p]; !isPlanned {
				r.stepIndexes[p] = len(r.plan)
				r.plan = append(r.plan, step{piece: p})
				p.planCount++
			}
		}
	}
	r.cache.addPlannedReader(r)
	r.cache.rebalance()
}

func (r *reader) hasUnfetched() bool { return r.nextStep < len(r.plan) }

func (r *reader) fetchNext() {
	r.take(r.nextStep)
	r.nextStep++
}

// take fetches a step's piece and holds it in memory, unless the step is already taken.
// A piece that the cache keeps is in memory anyway, and is not held.
func (r *reader) take(index int) {
	s := &r.plan[index]
	if s.isTaken {
		return
	}
	s.isTaken = true
	if s.piece.queue == &r.cache.kept {
		s.piece.content.bytesRead = 0
		return
	}
	r.cache.hold(s.piece)
	r.heldBytes += s.piece.Len()
	place, _ := slices.BinarySearch(r.heldSteps, index)
	r.heldSteps = slices.Insert(r.heldSteps, place, index)
}

// releaseBefore releases the held pieces of the steps before index. They stay in memory for a while, as recent pieces.
func (r *reader) releaseBefore(index int) {
	for len(r.heldSteps) > 0 && r.heldSteps[0] < index {
		p := r.plan[r.heldSteps[0]].piece
		r.heldSteps = r.heldSteps[1:]
		r.heldBytes -= p.Len()
		r.cache.release(p)
	}
}

// pieceRead is the share of one ReadAt that lies in one piece.
// Its content stays valid until endRead, even if the cache drops the piece.
type pieceRead struct {
	piece   *piece
	content *content
	wanted  store.Span
}

func (r *reader) ReadAt(data []byte, offset int64) (int, error) {
	pieceReads := r.beginRead(store.Span{Start: offset, End: min(offset+int64(len(data)), r.object.size)})
	defer r.endRead(pieceReads)
	done := 0
	for _, pr := range pieceReads {
		<-pr.content.ready
		if pr.content.err != nil {
			return done, pr.content.err
		}
		done += copy(data[done:], pr.content.data[pr.wanted.Start-pr.piece.Start:])
	}
	if done < len(data) {
		return done, io.EOF
	}
	return done, nil
}

// beginRead starts to fetch all the pieces that a read lacks, so that it has to wait only once.
func (r *reader) beginRead(read store.Span) []pieceRead {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	var pieceReads []pieceRead
	for read.Len() > 0 {
		p := r.object.pieceAt(read.Start, r.widen(read))
		index, isPlanned := r.stepIndexes[p]
		if isPlanned {
			r.take(index)
			r.releaseBefore(index)
		}
		r.cache.demand(p)
		if isPlanned && read.End >= p.End {
			r.releaseBefore(index + 1)
		}
		p.content.references++
		wanted := store.Span{Start: read.Start, End: min(read.End, p.End)}
		pieceReads = append(pieceReads, pieceRead{piece: p, content: p.content, wanted: wanted})
		read.Start = p.End
	}
	r.cache.rebalance()
	return pieceReads
}

func (r *reader) endRead(pieceReads []pieceRead) {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	for _, pr := range pieceReads {
		r.cache.noteRead(pr.piece, pr.content, pr.wanted.Len())
		r.cache.unreference(pr.content)
	}
}

// widen returns what to fetch for a read that was not foreseen.
func (r *reader) widen(read store.Span) store.Span {
	size := r.object.size
	// After the magic number of a file such as Parquet, the next read is at the far end.
	isMagicNumber := r.access == store.Random && read.Start == 0
	if isMagicNumber && size > 2*minFetch {
		return read
	}
	length := int64(minFetch)
	if r.access == store.Sequential && (read.Start > 0 || r.cache.canKeep(min(size, usualFetch))) {
		length = min(usualFetch, r.cache.maxPieceSize())
	}
	// Near the end of the object the span grows backwards, since a footer is read starting with its last bytes.
	start := max(min(read.Start, size-minFetch), 0)
	return store.Span{Start: start, End: max(read.End, start+length)}
}

func (r *reader) Close() {
	r.cache.mutex.Lock()
	defer r.cache.mutex.Unlock()
	r.releaseBefore(len(r.plan))
	for _, s := range r.plan {
		s.piece.planCount--
	}
	r.plan = nil
	r.stepIndexes = nil
	r.cache.rebalance()
}
