package spill

import (
	"cmp"
	"math"
	"slices"
	"sync"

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

// skipTo returns the first entry from i on that does not lie before a cut.
// The entries are seldom in the cache, where reading them in turn is faster than bisecting them.
func (p *piece) skipTo(limit cut, entries []entry, i int) int {
	for i < len(entries) && entries[i].major < limit.key.Major {
		i++
	}
	for at := p.start; i < len(entries); i++ {
		at.key = entries[i].key()
		if at.compare(limit) >= 0 {
			break
		}
	}
	return i
}

func (p *piece) endsBefore(limit cut) bool {
	end := p.start
	end.key = p.last
	return end.compare(limit) < 0
}

// Stretch is the records between two cuts. Stretches may be read concurrently, until their sorter is closed.
type Stretch struct {
	from, to cut
	all      []piece       // of all stretches, in the order of their segments and blocks
	pieces   []int32       // those that overlap it, in the order of their starts
	moving   *sync.RWMutex // of the sorter
}

// cutStretches divides the records before end into stretches of about StretchSize.
func (s *Sorter) cutStretches(segments []*Segment, end cut, splitsTies bool) []*Stretch {
	var pieces []piece
	for number, segment := range segments {
		for b := range segment.blocks {
			own := piece{block: &segment.blocks[b], floor: segment.floor}
			own.start = cut{key: own.first, segment: number, block: b}
			if own.start.compare(end) >= 0 {
				break
			}
			pieces = append(pieces, own)
		}
	}
	byStart := make([]int32, len(pieces))
	for i := range byStart {
		byStart[i] = int32(i)
	}
	slices.SortFunc(byStart, func(a, b int32) int { return pieces[a].start.compare(pieces[b].start) })

	var stretches []*Stretch
	current := &Stretch{from: veryStart, all: pieces, moving: &s.moving}
	filled := 0
	for i, number := range byStart {
		next := &pieces[number]
		if filled >= s.StretchSize && (splitsTies || next.first != pieces[byStart[i-1]].first) {
			current.to = next.start
			if !splitsTies {
				current.to = before(next.first)
			}
			stretches = append(stretches, current)
			current = current.following()
			filled = 0
		}
		current.pieces = append(current.pieces, number)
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
	next := &Stretch{from: s.to, all: s.all, moving: s.moving}
	for _, number := range s.pieces {
		if !s.all[number].endsBefore(s.to) {
			next.pieces = append(next.pieces, number)
		}
	}
	return next
}

// HasLongRecord reports a stretch that takes so much more memory than usual that no other should be read beside it.
func (s *Stretch) HasLongRecord() bool {
	const longRecord = 2 << 20
	return slices.ContainsFunc(s.pieces, func(number int32) bool { return s.all[number].size >= longRecord })
}

// Read fills a list with copies of the stretch's records, in order.
func (s *Stretch) Read(into *Records) error {
	s.moving.RLock()
	defer s.moving.RUnlock()
	into.reset()
	for rest := s.pieces; len(rest) > 0; {
		count := s.countOverlapping(rest)
		if err := s.readOverlapping(into, rest[:count]); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return nil
}

// countOverlapping takes pieces in the order of their starts, and counts the leading ones that have to be sorted together.
// All their keys lie below those of the rest. If the input came in long sorted runs, that is mostly a single piece.
func (s *Stretch) countOverlapping(pieces []int32) int {
	last := s.all[pieces[0]].last
	for i, number := range pieces {
		next := &s.all[number]
		if next.first.Compare(last) > 0 {
			return i
		}
		if next.last.Compare(last) > 0 {
			last = next.last
		}
	}
	return len(pieces)
}

// readOverlapping adds the records of some pieces, and sorts those records.
func (s *Stretch) readOverlapping(into *Records, pieces []int32) error {
	first := into.Len()
	// The sort is stable, so taking the blocks in the order of their segments settles the ties.
	into.pieces = append(into.pieces[:0], pieces...)
	slices.Sort(into.pieces)
	for _, number := range into.pieces {
		p := &s.all[number]
		content := p.content
		if content == nil {
			into.fromDisk = table.Resize(into.fromDisk, int(p.size))
			content = into.fromDisk
			if _, err := p.file.ReadAt(content, p.offset); err != nil {
				return TempError(err)
			}
		}
		s.gather(into, p, content)
	}
	into.sortFrom(first)
	return nil
}

// gather copies the records of a block that lie within the stretch.
func (s *Stretch) gather(into *Records, p *piece, content []byte) {
	entries, data := p.open(content)
	lo := p.skipTo(before(Key{Major: p.floor}), entries, 0)
	lo = p.skipTo(s.from, entries, lo)
	hi := len(entries)
	if !p.endsBefore(s.to) {
		hi = p.skipTo(s.to, entries, lo)
	}
	if lo == hi {
		return
	}
	start := uint32(0)
	if lo > 0 {
		start = entries[lo-1].end
	}
	shift := uint32(len(into.data)) - start
	into.data = append(into.data, data[start:entries[hi-1].end]...)
	first := into.Len()
	items, spans := into.extend(hi - lo)
	for i, own := range entries[lo:hi] {
		items[i] = item{major: own.major, minor: own.minor, record: uint32(first + i)}
		spans[i] = table.Span{Start: start + shift, End: own.end + shift}
		start = own.end
	}
}
