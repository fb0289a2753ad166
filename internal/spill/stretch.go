package spill

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"tsthin/internal/fsys"
	"tsthin/internal/table"
)

// cut is a place in the order of all records: just before the first record of a block.
// Records with equal keys are in the order of their segments, and then of their blocks.
type cut struct {
	key            Key
	segment, block int
}

// before returns the cut in front of all records with a key.
func before(key Key) cut { return cut{key: key, segment: -1} }

var (
	veryStart = before(Key{Major: math.MinInt64})
	veryEnd   = cut{key: Key{Major: math.MaxInt64, Minor: math.MaxUint32}, segment: math.MaxInt}
)

func (c cut) compare(other cut) int {
	if order := c.key.Compare(other.key); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(c.segment, other.segment), cmp.Compare(c.block, other.block))
}

// piece is a block, and which one it is.
type piece struct {
	*block
	start cut
	floor int64 // of its segment
}

// countBefore returns how many of the piece's entries lie before a cut.
func (p *piece) countBefore(entries []entry, limit cut) int {
	at := p.start
	return sort.Search(len(entries), func(i int) bool {
		at.key = entries[i].key()
		return at.compare(limit) >= 0
	})
}

func (p *piece) endsBefore(limit cut) bool {
	end := p.start
	end.key = p.last
	return end.compare(limit) < 0
}

// Stretch is the records between two cuts. Stretches may be read concurrently, until their sorter is closed.
type Stretch struct {
	from, to cut
	pieces   []*piece // all blocks that overlap it
	file     *fsys.File
}

// cutStretches divides the records before end into stretches of about size bytes.
func cutStretches(segments []*Segment, end cut, size int, splitsTies bool, file *fsys.File) []*Stretch {
	var pieces []piece
	for s, segment := range segments {
		for b := range segment.blocks {
			own := piece{block: &segment.blocks[b], floor: segment.floor}
			own.start = cut{key: own.first, segment: s, block: b}
			if own.start.compare(end) >= 0 {
				break
			}
			pieces = append(pieces, own)
		}
	}
	byStart := make([]*piece, len(pieces))
	for i := range pieces {
		byStart[i] = &pieces[i]
	}
	slices.SortFunc(byStart, func(a, b *piece) int { return a.start.compare(b.start) })

	var stretches []*Stretch
	current := &Stretch{from: veryStart, file: file}
	filled := 0
	for i, next := range byStart {
		if filled >= size && (splitsTies || next.first != byStart[i-1].first) {
			current.to = next.start
			if !splitsTies {
				current.to = before(next.first)
			}
			stretches = append(stretches, current)
			current = current.following()
			filled = 0
		}
		current.pieces = append(current.pieces, next)
		filled += int(next.size)
	}
	if len(current.pieces) == 0 {
		return stretches
	}
	current.to = end
	return append(stretches, current)
}

// following starts the next stretch, with the blocks that reach into it.
func (s *Stretch) following() *Stretch {
	next := &Stretch{from: s.to, file: s.file}
	for _, p := range s.pieces {
		if !p.endsBefore(s.to) {
			next.pieces = append(next.pieces, p)
		}
	}
	return next
}

// Read fills a list with the stretch's records, in order.
func (s *Stretch) Read(into *Records) error {
	into.reset()
	// The sort is stable, so taking the blocks in the order of their segments settles the ties.
	slices.SortFunc(s.pieces, func(a, b *piece) int {
		return cmp.Or(cmp.Compare(a.start.segment, b.start.segment), cmp.Compare(a.start.block, b.start.block))
	})
	onDisk := 0
	for _, p := range s.pieces {
		if p.content == nil {
			onDisk += int(p.size)
		}
	}
	into.fromDisk = table.Resize(into.fromDisk, onDisk)
	room := into.fromDisk
	for _, p := range s.pieces {
		content := p.content
		if content == nil {
			content = room[:p.size]
			room = room[p.size:]
			if _, err := s.file.ReadAt(content, p.offset); err != nil {
				return TempError(err)
			}
		}
		s.gather(into, p, content)
	}
	into.sort()
	return nil
}

func (s *Stretch) gather(into *Records, p *piece, content []byte) {
	entries, data := p.open(content)
	lo := p.countBefore(entries, s.from)
	if p.floor > p.first.Major {
		lo = max(lo, p.countBefore(entries, before(Key{Major: p.floor})))
	}
	hi := p.countBefore(entries, s.to)
	start := uint32(0)
	if lo > 0 {
		start = entries[lo-1].end
	}
	for i := lo; i < hi; i++ {
		into.add(entries[i].key(), data[start:entries[i].end])
		start = entries[i].end
	}
}
