package parquet

import (
	"bytes"
	"encoding/binary"
	"sync"
	"sync/atomic"
)

// page is whole rows of one leaf. That is one stored page, unless a list runs on into the next.
//
// The blocks that overlap a page share it, and whichever needs it first decodes it. Its data is read-only
// from then on, and lasts until the last reference is released. Retaining, releasing and loading may be concurrent.
type page struct {
	chunk            *columnChunk
	parts            []*storedPage
	firstRow, endRow int64 // in the file
	size             int64 // what memory returns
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

// scratch is the buffers that no decoded page points into, so that all leaves can share a few.
type scratch struct{ stored, levels []byte }

var spareScratch sync.Pool

// newPageData reuses the buffers of the same leaf, which are of the right kinds and sizes.
// Fresh memory costs as much as decoding into it.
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

// word is a quicker value for a leaf of 8 bytes.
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

// load decodes the page, or waits for the goroutine that does.
func (p *page) load() error {
	if !p.isDecoded.Load() {
		p.decoding.Lock()
		defer p.decoding.Unlock()
		p.decodeOnce()
	}
	return p.err
}

// tryLoad decodes the page unless another goroutine is at it. A failure is left for load to report.
func (p *page) tryLoad() {
	if !p.isDecoded.Load() && p.decoding.TryLock() {
		defer p.decoding.Unlock()
		p.decodeOnce()
	}
}

// decodeOnce is called with the lock held.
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
	count, err := p.decodePart(p.parts[0])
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
		count, err := p.decodePart(part)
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

// decodePart appends the levels of a stored page, and replaces the values with its own. It returns how many those are.
func (p *page) decodePart(part *storedPage) (int, error) {
	l := p.chunk.leaf
	earlierLevels := len(p.definitions)
	encoded, err := p.readLevels(p.chunk, part)
	if err != nil {
		return 0, err
	}
	count := part.entries()
	if own := p.definitions[earlierLevels:]; len(own) > 0 {
		count = bytes.Count(own, []byte{l.MaxDefinition})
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
