package spill

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"tsthin/internal/table"
)

// cut is a boundary in the sorted order of all records. Records are ordered by their keys, and those with equal keys
// by their segments and then by their blocks. A cut lies just before the first record that has its key, segment and block.
type cut struct {
	key            Key
	segment, block int
}

// cutBefore returns the cut in front of all records with a key.
func cutBefore(key Key) cut { return cut{key: key, segment: -1} }

var (
	startOfAll = cutBefore(Key{Major: math.MinInt64})
	endOfAll   = cut{key: Key{Major: math.MaxInt64, Minor: math.MaxUint32}, segment: math.MaxInt}
)

func (c cut) compare(other cut) int {
	if order := c.key.Compare(other.key); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(c.segment, other.segment), cmp.Compare(c.block, other.block))
}

// piece is a block, with what a stretch needs to know about the block's segment.
type piece struct {
	*block
	start        cut   // just before the block's first record
	drainedBelow int64 // of its segment
}

// skipTo returns the index of the first entry from i on that does not lie before a cut.
// The entries are seldom in the processor's cache, so a linear search is faster than a binary one.
func (p *piece) skipTo(limit cut, entries []entry, i int) int {
	for i < len(entries) && entries[i].major < limit.key.Major {
		i++
	}
	for entryCut := p.start; i < len(entries); i++ {
		entryCut.key = entries[i].key()
		if entryCut.compare(limit) >= 0 {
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
	from, to   cut
	allPieces  []piece       // shared by all stretches; in the order of their segments and blocks
	pieces     []int32       // indexes in allPieces of those that overlap this stretch, in the order of their starts
	blockMoves *sync.RWMutex // of the sorter
}

// cutStretches divides the records before end into stretches of about StretchSize. It goes through the blocks in the order
// of their first records, and ends a stretch before a block once the blocks that start in the stretch have reached that size.
// Unless splitsTies is set, records with equal keys stay in one stretch.
func (s *Sorter) cutStretches(segments []*Segment, end cut, splitsTies bool) []*Stretch {
	var pieces []piece
	for number, segment := range segments {
		for b := range segment.blocks {
			p := piece{block: &segment.blocks[b], drainedBelow: segment.drainedBelow}
			p.start = cut{key: p.first, segment: number, block: b}
			if p.start.compare(end) >= 0 {
				break
			}
			pieces = append(pieces, p)
		}
	}
	byStart := make([]int32, len(pieces))
	for i := range byStart {
		byStart[i] = int32(i)
	}
	slices.SortFunc(byStart, func(a, b int32) int { return pieces[a].start.compare(pieces[b].start) })

	var stretches []*Stretch
	current := &Stretch{from: startOfAll, allPieces: pieces, blockMoves: &s.blockMoves}
	currentSize := 0
	for i, number := range byStart {
		next := &pieces[number]
		if currentSize >= s.StretchSize && (splitsTies || next.first != pieces[byStart[i-1]].first) {
			current.to = next.start
			if !splitsTies {
				current.to = cutBefore(next.first)
			}
			stretches = append(stretches, current)
			current = current.startNext()
			currentSize = 0
		}
		current.pieces = append(current.pieces, number)
		currentSize += int(next.size)
	}
	if len(current.pieces) == 0 {
		return stretches
	}
	current.to = end
	return append(stretches, current)
}

// startNext returns the stretch that follows s. So far, it has only the pieces of s that reach into it.
func (s *Stretch) startNext() *Stretch {
	next := &Stretch{from: s.to, allPieces: s.allPieces, blockMoves: s.blockMoves}
	for _, number := range s.pieces {
		if !s.allPieces[number].endsBefore(s.to) {
			next.pieces = append(next.pieces, number)
		}
	}
	return next
}

// HasLongRecord reports whether the stretch has a record so long that no other stretch should be in memory at the same time.
func (s *Stretch) HasLongRecord() bool {
	const longRecord = 2 << 20
	return slices.ContainsFunc(s.pieces, func(number int32) bool { return s.allPieces[number].size >= longRecord })
}

// Read fills a list with copies of the stretch's records, in order.
func (s *Stretch) Read(into *Records) error {
	s.blockMoves.RLock()
	defer s.blockMoves.RUnlock()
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
// All their keys lie below those of the other pieces. If the input was nearly sorted, the count is mostly 1.
func (s *Stretch) countOverlapping(pieces []int32) int {
	last := s.allPieces[pieces[0]].last
	for i, number := range pieces {
		next := &s.allPieces[number]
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
		p := &s.allPieces[number]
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
	lo := p.skipTo(cutBefore(Key{Major: p.drainedBelow}), entries, 0)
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
	shift := uint32(len(into.data)) - start // from an offset in data to one in into.data; it may wrap around
	into.data = append(into.data, data[start:entries[hi-1].end]...)
	first := into.Len()
	items, spans := into.extend(hi - lo)
	for i, e := range entries[lo:hi] {
		items[i] = item{major: e.major, minor: e.minor, record: uint32(first + i)}
		spans[i] = table.Span{Start: start + shift, End: e.end + shift}
		start = e.end
	}
}
