package s3

import (
	"bytes"
	"cmp"
	"container/list"
	"io/fs"
	"slices"

	"tsthin/internal/store"
)

// object is one version of an object, and the pieces of it that were ever asked for. The cache's mutex guards pieces.
type object struct {
	store *Store
	id    store.Object
	size  int64
	// pieces are in the order of their spans, and do not overlap. A piece may stay here when its bytes are dropped.
	pieces []*piece
}

// piece is a span of an object that one request fetches. The cache's mutex guards all but the object and the span.
type piece struct {
	object *object
	store.Span

	content     *content      // nil unless it is in memory, or on its way there
	planCount   int           // how many open readers have the piece in their plans
	holderCount int           // how many of those readers have fetched it ahead, and have not yet read past it
	queue       *queue        // nil while it is held, or has no content
	element     *list.Element // its place in queue
}

// content is the outcome of fetching a piece.
type content struct {
	ready chan struct{}
	data  []byte // data and err may be read once ready is closed
	err   error

	// The cache's mutex guards these.
	references int   // one each for the piece, the request and every read under way; at zero, the buffer of data is reused
	bytesRead  int64 // how many bytes were read since a plan last took the piece
}

// Pin implements store.Store. Every request names the ETag, so no read can see a later version.
func (s *Store) Pin(_ string, info fs.FileInfo, order int) store.Version {
	return version{object: s.cache.objectOf(s, info), order: order}
}

// version implements store.Version.
type version struct {
	object *object
	order  int
}

func (v version) Open(access store.Access) (store.Reader, error) {
	return &reader{version: v, cache: v.object.store.cache, access: access}, nil
}

func (version) Verify() (bool, error) { return false, nil }
func (version) HasGrown() bool        { return false }

// search returns the index of the piece that holds an offset, or else that of the next piece.
func (o *object) search(offset int64) (index int, holds bool) {
	index, _ = slices.BinarySearchFunc(o.pieces, offset+1, func(p *piece, end int64) int { return cmp.Compare(p.End, end) })
	return index, index < len(o.pieces) && o.pieces[index].Start <= offset
}

// pieceAt returns the piece that holds an offset. If there is none, it adds a piece for wanted, which must hold the offset.
// The new piece is trimmed so that it overlaps neither of its neighbours.
func (o *object) pieceAt(offset int64, wanted store.Span) *piece {
	index, holds := o.search(offset)
	if holds {
		return o.pieces[index]
	}
	gap := store.Span{End: o.size}
	if index > 0 {
		gap.Start = o.pieces[index-1].End
	}
	if index < len(o.pieces) {
		gap.End = o.pieces[index].Start
	}
	p := &piece{object: o, Span: store.Span{Start: max(wanted.Start, gap.Start), End: min(wanted.End, gap.End)}}
	o.pieces = slices.Insert(o.pieces, index, p)
	return p
}

// forgetUnused removes the pieces that are neither in memory nor planned, so that a new plan can cut its own.
func (o *object) forgetUnused() {
	o.pieces = slices.DeleteFunc(o.pieces, func(p *piece) bool { return p.content == nil && p.planCount == 0 })
}

// fetch downloads a span into a content, and then marks the content as ready.
func (o *object) fetch(span store.Span, into *content) {
	defer close(into.ready)
	// Without MinRead bytes to spare, the buffer would grow just to find the end of the body.
	buffer := bytes.NewBuffer(o.store.cache.spare.get(int(span.Len()) + bytes.MinRead))
	d := download{from: parseLocation(o.id.Path), version: &info{etag: o.id.ETag}, remaining: span, out: buffer}
	into.err = o.store.client.download(o.store.ctx, &d)
	into.data = buffer.Bytes()
}
