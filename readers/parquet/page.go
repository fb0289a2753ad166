package parquet

import (
	"bytes"
	"encoding/binary"
	"sync"
	"sync/atomic"
)

// page holds whole rows of one leaf. It is one stored page, or several if a list continues from one into the next.
//
// The blocks that overlap a page share it, and whichever needs it first decodes it. Its data is read-only from then on, and
// is valid until the last reference is released. retain, release, load and tryLoad may be called concurrently.
type page struct {
	chunk            *columnChunk
	parts            []*storedPage
	firstRow, endRow int64 // in the file
	size             int64 // the result of the method memory
	references       atomic.Int32

	decoding  sync.Mutex
	isDecoded atomic.Bool // the fields below may be read once it is set
	err       error
	*pageData
}

// pageData is the content of a page. Its buffers are used again for later pages of the same leaf.
type pageData struct {
	levels
	values                 // unused if there is a dictionary
	dictionary *dictionary // set if the page holds indexes
	indexes    []int32

	body    []byte   // the decompressed page, into which the values may point
	scratch *scratch // set only while the page is decoded
}

// scratch holds the buffers that are needed only during decoding. No decoded page points into them, so all leaves share a few.
type scratch struct{ stored, levels []byte }

var spareScratch sync.Pool

// newPageData returns empty pageData. It reuses the buffers of an earlier page of the same leaf, which have the right kinds
// and sizes, because allocating fresh memory costs as much as decoding into it.
func newPageData(l *leaf) *pageData {
	d := l.sparePages.get()
	var ok bool
	d.scratch, ok = spareScratch.Get().(*scratch)
	if !ok {
		d.scratch = new(scratch)
	}
	d.resetLevels()
	return d
}

func (d *pageData) releaseScratch() {
	const maxKept = 4 << 20
	if d.scratch != nil && cap(d.scratch.stored) <= maxKept {
		spareScratch.Put(d.scratch)
	}
	d.scratch = nil
}

func (d *pageData) recycle(l *leaf) {
	d.releaseScratch()
	d.dictionary = nil
	l.sparePages.put(d)
}

// value returns the i-th value that is not null, in PLAIN encoding.
func (d *pageData) value(i int) []byte {
	if d.dictionary != nil {
		return d.dictionary.at(int(d.indexes[i]))
	}
	return d.at(i)
}

// word is a faster form of value, for a leaf whose values have 8 bytes.
func (d *pageData) word(i int) uint64 {
	if d.dictionary != nil {
		return binary.LittleEndian.Uint64(d.dictionary.plain[8*int(d.indexes[i]):])
	}
	return binary.LittleEndian.Uint64(d.plain[8*i:])
}

func (p *page) retain() { p.references.Add(1) }

func (p *page) release() {
	if p.references.Add(-1) == 0 && p.pageData != nil {
		p.recycle(p.chunk.leaf)
	}
}

// isReady reports whether the page has been decoded without an error. Unlike load, it is inlined.
func (p *page) isReady() bool { return p.isDecoded.Load() && p.err == nil }

// load decodes the page unless that is done. If another goroutine is decoding the page, load waits for it.
func (p *page) load() error {
	if !p.isDecoded.Load() {
		p.decoding.Lock()
		defer p.decoding.Unlock()
		p.decodeOnce()
	}
	return p.err
}

// tryLoad is like load, but never waits for another goroutine. A failure is left for load to report.
func (p *page) tryLoad() {
	if !p.isDecoded.Load() && p.decoding.TryLock() {
		defer p.decoding.Unlock()
		p.decodeOnce()
	}
}

// decodeOnce must be called with p.decoding locked.
func (p *page) decodeOnce() {
	if p.isDecoded.Load() {
		return
	}
	p.pageData = newPageData(p.chunk.leaf)
	if err := catchPanic(p.decode); err != nil {
		p.err = p.chunk.explain(err, p.firstRow)
	}
	p.releaseScratch()
	p.isDecoded.Store(true)
}

func (p *page) decode() error {
	if len(p.parts) > 1 {
		return p.decodeAndJoin()
	}
	count, err := p.decodeStoredPage(p.parts[0])
	if err != nil {
		return err
	}
	return p.indexLevels(p.chunk.leaf, count)
}

// decodeAndJoin copies the values of all parts into one PLAIN buffer, as the parts may differ in their encodings.
func (p *page) decodeAndJoin() error {
	var joined []byte
	total := 0
	for _, part := range p.parts {
		count, err := p.decodeStoredPage(part)
		if err != nil {
			return err
		}
		for i := range count {
			joined = append(joined, p.value(i)...)
		}
		total += count
	}
	p.dictionary = nil
	if err := p.setPlain(p.chunk.leaf, joined, total); err != nil {
		return err
	}
	return p.indexLevels(p.chunk.leaf, total)
}

// decodeStoredPage appends the levels of a stored page to those of p, but replaces the values of p.
// It returns the number of values.
func (p *page) decodeStoredPage(part *storedPage) (int, error) {
	l := p.chunk.leaf
	earlierLevels := len(p.definitions)
	encoded, err := p.readLevels(p.chunk, part)
	if err != nil {
		return 0, err
	}
	count := part.entries()
	if added := p.definitions[earlierLevels:]; len(added) > 0 {
		count = bytes.Count(added, []byte{l.MaxDefinition})
	}
	if count > 0 && usesDictionary(part.encoding()) {
		return count, p.decodeIndexes(p.chunk, encoded, count)
	}
	p.dictionary = nil
	if err := p.decodeValues(l, part.encoding(), encoded, count); err != nil {
		return 0, err
	}
	return count, p.chunk.checkLengths(&p.values)
}
