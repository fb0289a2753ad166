package spill

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Key orders records: by Major, then Minor, then as they were added.
type Key struct {
	Major int64
	Minor uint32
}

// Visit receives a record, which is valid during the call.
type Visit func(key Key, record []byte) error

type entry struct {
	major     int64
	chunk, at uint32
}

const (
	chunkSize  = 256 << 10
	headerSize = 8 // the minor key and the length
	// entryCost covers an entry, its twin in the radix sort, and the slack of a growing slice.
	entryCost = 44
)

// Sorter is a stable external sort.
type Sorter struct {
	share   share
	entries []entry
	twins   []entry
	chunks  [][]byte
	spare   [][]byte
	sorted  bool
	last    Key
	credit  int64 // reserved and not yet used
	pinned  int64
	file    scratch
	runs    []run
}

// NewSorter returns a sorter that holds at most ceiling bytes of the budget.
func NewSorter(ctx context.Context, budget *Budget, ceiling int64) *Sorter {
	return &Sorter{share: share{budget: budget, ceiling: ceiling}, sorted: true, file: scratch{ctx: ctx, budget: budget}}
}

// Add copies a record. A failure shows in Err.
func (s *Sorter) Add(key Key, record []byte) {
	cost := int64(len(record) + headerSize + entryCost)
	if s.credit < cost {
		more := max(cost, min(chunkSize, s.share.budget.Limit/64))
		if !s.share.grow(more) {
			s.spill()
			s.share.force(more)
		}
		s.credit += more
	}
	s.credit -= cost
	if len(s.entries) > 0 && (key.Major < s.last.Major || key.Major == s.last.Major && key.Minor < s.last.Minor) {
		s.sorted = false
	}
	s.last = key
	s.entries = append(s.entries, s.store(key, record))
}

func (s *Sorter) store(key Key, record []byte) entry {
	size, last := headerSize+len(record), len(s.chunks)-1
	if last < 0 || cap(s.chunks[last])-len(s.chunks[last]) < size {
		switch n := len(s.spare); {
		case size > chunkSize/8:
			s.chunks = append(s.chunks, make([]byte, 0, size))
		case n > 0:
			s.chunks, s.spare = append(s.chunks, s.spare[n-1]), s.spare[:n-1]
		default:
			s.chunks = append(s.chunks, make([]byte, 0, chunkSize))
		}
		last++
	}
	chunk := s.chunks[last]
	header := uint64(key.Minor) | uint64(len(record))<<32
	s.chunks[last] = append(binary.LittleEndian.AppendUint64(chunk, header), record...)
	return entry{key.Major, uint32(last), uint32(len(chunk))}
}

func (e entry) open(chunks [][]byte) (Key, []byte) {
	data := chunks[e.chunk][e.at:]
	header := binary.LittleEndian.Uint64(data)
	return Key{e.major, uint32(header)}, data[headerSize : headerSize+header>>32]
}

func (s *Sorter) recycle(chunks [][]byte) {
	for _, chunk := range chunks {
		if cap(chunk) == chunkSize {
			s.spare = append(s.spare, chunk[:0])
		}
	}
}

// Held returns the bytes that the sorter has in memory.
func (s *Sorter) Held() int64 { return s.share.held }

// Err returns the first failure of the temporary file.
func (s *Sorter) Err() error { return s.file.failure() }

func (s *Sorter) sort() {
	if s.sorted {
		return
	}
	s.sorted = true
	s.sortByMajor()
	byMinor := func(a, b entry) int {
		x, _ := a.open(s.chunks)
		y, _ := b.open(s.chunks)
		return cmp.Compare(x.Minor, y.Minor)
	}
	for from, to := 0, 1; from < len(s.entries); from, to = to, to+1 {
		for to < len(s.entries) && s.entries[to].major == s.entries[from].major {
			to++
		}
		if ties := s.entries[from:to]; len(ties) > 1 && !slices.IsSortedFunc(ties, byMinor) {
			slices.SortStableFunc(ties, byMinor)
		}
	}
	s.last, _ = s.entries[len(s.entries)-1].open(s.chunks)
}

// sortByMajor is a radix sort over just the bits in which the keys differ.
func (s *Sorter) sortByMajor() {
	const digitBits = 11
	least := slices.MinFunc(s.entries, func(a, b entry) int { return cmp.Compare(a.major, b.major) }).major
	var varying uint64
	for _, e := range s.entries {
		varying |= uint64(e.major - least)
	}
	s.twins = slices.Grow(s.twins[:0], len(s.entries))[:len(s.entries)]
	for shift := bits.TrailingZeros64(varying); shift < bits.Len64(varying); shift += digitBits {
		var starts [1 << digitBits]int
		digit := func(e entry) uint64 { return uint64(e.major-least) >> (shift & 63) & (1<<digitBits - 1) }
		for _, e := range s.entries {
			starts[digit(e)]++
		}
		total := 0
		for d, count := range starts {
			starts[d], total = total, total+count
		}
		for _, e := range s.entries {
			s.twins[starts[digit(e)]] = e
			starts[digit(e)]++
		}
		s.entries, s.twins = s.twins, s.entries
	}
}

// visitHeld walks entries in groups: opening a group's records first lets their cache misses overlap.
func (s *Sorter) visitHeld(entries []entry, visit Visit) error {
	var keys [32]Key
	var records [len(keys)][]byte
	for group := range slices.Chunk(entries, len(keys)) {
		for i, e := range group {
			keys[i], records[i] = e.open(s.chunks)
		}
		for i := range group {
			if err := visit(keys[i], records[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sorter) spill() {
	s.sort()
	s.runs = append(s.runs, s.writeRun(func(visit Visit) error { return s.visitHeld(s.entries, visit) }))
	s.recycle(s.chunks)
	s.entries, s.chunks, s.credit = s.entries[:0], nil, 0
	s.share.force(-s.share.held)
}

// Drain visits and forgets the records below a major key. No later record may
// be below it. Once the sorter has spilled, it leaves everything to Each.
func (s *Sorter) Drain(below int64, visit Visit) error {
	if len(s.runs) > 0 {
		return s.Err()
	}
	s.sort()
	ready, _ := slices.BinarySearchFunc(s.entries, below, func(e entry, major int64) int { return cmp.Compare(e.major, major) })
	if ready == 0 {
		return nil
	}
	if err := s.visitHeld(s.entries[:ready], visit); err != nil {
		return err
	}
	old, rest := s.chunks, s.entries[ready:]
	s.entries, s.chunks, s.credit = s.entries[:0], nil, 0
	s.share.force(-s.share.held)
	for _, e := range rest {
		key, record := e.open(old)
		s.share.force(int64(len(record) + headerSize + entryCost))
		s.entries = append(s.entries, s.store(key, record))
	}
	s.recycle(old)
	return nil
}

// Pin ends the adding, for a sorter that is read while other buffers fill.
// If it holds more than half of the budget, it moves to disk to leave them room.
func (s *Sorter) Pin() {
	if len(s.runs) > 0 || s.share.held > s.share.budget.Limit/2 {
		s.spill()
	}
	s.pinned = s.share.held
	s.share.budget.pinned += s.pinned
}

// Each visits all records in order. It may be called again, but nothing may be added after it.
func (s *Sorter) Each(visit Visit) error {
	if len(s.runs) == 0 {
		s.sort()
		s.twins = nil
		return s.visitHeld(s.entries, visit)
	}
	if len(s.entries) > 0 {
		s.spill()
	}
	s.entries, s.twins, s.spare = nil, nil, nil
	for len(s.runs) > widestMerge && s.file.flush() == nil {
		var longer []run
		for group := range slices.Chunk(s.runs, widestMerge) {
			longer = append(longer, s.writeRun(func(visit Visit) error { return s.merge(group, visit) }))
		}
		s.runs = longer
	}
	if err := s.file.flush(); err != nil {
		return err
	}
	return s.merge(s.runs, visit)
}

// Close gives back the memory and the temporary file.
func (s *Sorter) Close() {
	s.share.budget.pinned -= s.pinned
	s.share.force(-s.share.held)
	s.file.close()
	s.entries, s.twins, s.chunks, s.spare = nil, nil, nil, nil
}
