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

	content *content      // nil unless it is in memory, or on its way there
	plans   int           // the open readers that expect it
	holders int           // those of them that have fetched it ahead, and have yet to pass it
	shelf   *shelf        // nil while it is held, or has no content
	place   *list.Element // on that shelf
}

// content is the outcome of fetching a piece.
type content struct {
	ready chan struct{}
	data  []byte // it and err are set when ready is closed
	err   error

	// The cache's mutex guards these.
	users int   // the piece, the request and each read under way; data is used again once there is none
	read  int64 // how many bytes were read since it was last planned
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

// pieceAt returns the piece that holds an offset. If there is none, it makes one of as much of wanted as is free there.
func (o *object) pieceAt(offset int64, wanted store.Span) *piece {
	index, holds := o.search(offset)
	if holds {
		return o.pieces[index]
	}
	free := store.Span{End: o.size}
	if index > 0 {
		free.Start = o.pieces[index-1].End
	}
	if index < len(o.pieces) {
		free.End = o.pieces[index].Start
	}
	p := &piece{object: o, Span: store.Span{Start: max(wanted.Start, free.Start), End: min(wanted.End, free.End)}}
	o.pieces = slices.Insert(o.pieces, index, p)
	return p
}

// forgetUnused removes the pieces that are neither in memory nor planned, so that a new plan can cut its own.
func (o *object) forgetUnused() {
	o.pieces = slices.DeleteFunc(o.pieces, func(p *piece) bool { return p.content == nil && p.plans == 0 })
}

// fetch fills the content of a span.
func (o *object) fetch(span store.Span, into *content) {
	defer close(into.ready)
	// With less room to spare, the buffer would grow just to find the end of the body.
	buffer := bytes.NewBuffer(o.store.cache.spare.get(int(span.Len()) + bytes.MinRead))
	d := download{from: locate(o.id.Path), version: &info{etag: o.id.ETag}, rest: span, out: buffer}
	into.err = o.store.client.download(o.store.ctx, &d)
	into.data = buffer.Bytes()
}
