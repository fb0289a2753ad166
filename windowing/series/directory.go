package series

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/stablehash"
	"tsthin/internal/table"
)

// Shard is one of Count parts of the series. The zero value is all of them.
type Shard struct{ Index, Count uint64 }

// Holds reports whether a series belongs to the shard.
func (s Shard) Holds(key []byte) bool { return s.Count == 0 || stablehash.Hash(key)%s.Count == s.Index }

// seed differs from process to process. It decides which lane gets a series, and no result depends on that.
var seed = maphash.MakeSeed()

func hashKey(key []byte) uint64 { return maphash.Bytes(seed, key) }

// laneOf chooses a lane by the high bits of a hash, since a directory chooses a slot by the low bits.
func laneOf(hash uint64, lanes int) int { return int(hash >> 32 * uint64(lanes) >> 32) }

// Directory numbers the keys of one lane in the order that they first appear. The zero value is empty.
// It is not safe for concurrent use.
//
// Each key is stored in a page, as an entry: the key's number, its size and its bytes. A slot of the hash table
// points straight to the entry. With many series, any further indirection would cost a cache miss.
type Directory struct {
	slots     []slot               // a hash table
	bySeries  table.BySeries[slot] // the same slots, by their keys' numbers
	pages     [][]byte             // the entries, each padded to keyAlignment
	lastFound int32                // the number that AppendNumbers gave last
}

// slot is free while it is zero.
type slot struct {
	hash    uint32
	address uint32 // of the entry: (page+1)*unitsPerPage + start/keyAlignment
}

const (
	keyPageSize   = 64 << 10
	keyAlignment  = 8
	unitsPerPage  = keyPageSize / keyAlignment
	keyHeaderSize = 4 + 4 // the key's number and its size
	// cachedKeys is about how many keys stay in the processor's cache from one batch to the next.
	cachedKeys = 512
	// prefetchGroupSize is how many keys are prefetched together.
	prefetchGroupSize = 64
)

// Len counts the keys.
func (d *Directory) Len() int32 { return d.bySeries.Len() }

// Key returns the key with a number. It stays valid, and must not be changed.
func (d *Directory) Key(number int32) []byte {
	_, key := splitEntry(d.entryOf(*d.bySeries.At(number)))
	return key
}

// entryOf returns a slot's entry, followed by the rest of its page.
func (d *Directory) entryOf(s slot) []byte {
	return d.pages[s.address/unitsPerPage-1][s.address%unitsPerPage*keyAlignment:]
}

func splitEntry(entry []byte) (number int32, key []byte) {
	header := binary.LittleEndian.Uint64(entry)
	return int32(header), entry[keyHeaderSize:][:header>>32]
}

// AppendNumbers appends the number of each key, and adds the keys that are new.
func (d *Directory) AppendNumbers(numbers []int32, keys []table.HashedKey, keyBytes []byte) []int32 {
	for group := range slices.Chunk(keys, prefetchGroupSize) {
		isCycling := d.isNext(uint32(group[0].Hash))
		if !isCycling && d.Len() > cachedKeys {
			d.prefetch(group)
		}
		for _, key := range group {
			text := keyBytes[key.Start:key.End]
			if isCycling && d.isNext(uint32(key.Hash)) && areEqual(d.Key(d.lastFound+1), text) {
				d.lastFound++
			} else {
				d.lastFound = d.search(uint32(key.Hash), text)
			}
			numbers = append(numbers, d.lastFound)
		}
	}
	return numbers
}

// prefetch loads the slots and the entries that the search for some keys will need.
// It loads all slots first and then all entries, so that the cache misses overlap.
func (d *Directory) prefetch(keys []table.HashedKey) {
	slots := d.slots
	mask := uint32(len(slots) - 1)
	var firstSlots [prefetchGroupSize]slot
	for i := range keys {
		firstSlots[i] = slots[uint32(keys[i].Hash)&mask]
	}
	for i, key := range keys {
		if firstSlots[i].address != 0 {
			entry := d.entryOf(firstSlots[i])
			simd.PrefetchSlice(entry[:min(len(entry), keyHeaderSize+int(key.End-key.Start))])
		}
	}
}

// isNext reports whether a hash is that of the key numbered lastFound+1.
// Series often come in a cycle, such as a b c a b c, and their keys then need no search.
func (d *Directory) isNext(hash uint32) bool {
	return d.lastFound+1 < d.Len() && d.bySeries.At(d.lastFound+1).hash == hash
}

// search returns the number of a key, and adds the key if it is new.
func (d *Directory) search(hash uint32, key []byte) int32 {
	if d.isCrowded() {
		d.grow()
	}
	mask := uint32(len(d.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		candidate := &d.slots[i]
		if candidate.address == 0 {
			*candidate = d.add(hash, key)
			return d.Len() - 1
		}
		if candidate.hash != hash {
			continue
		}
		if number, known := splitEntry(d.entryOf(*candidate)); areEqual(known, key) {
			return number
		}
	}
}

// isCrowded reports whether the hash table should grow. A key that is not in its first slot costs a mispredicted branch.
// So a small table, for which the memory hardly matters, is kept sparser than a large one.
func (d *Directory) isCrowded() bool {
	const smallTable = 1 << 16
	if len(d.slots) < smallTable {
		return 8*int(d.Len()) >= len(d.slots)
	}
	return 2*int(d.Len()) >= len(d.slots)
}

func (d *Directory) add(hash uint32, key []byte) slot {
	size := (keyHeaderSize + len(key) + keyAlignment - 1) / keyAlignment * keyAlignment
	if len(d.pages) == 0 || len(d.pages[len(d.pages)-1])+size > keyPageSize {
		d.pages = append(d.pages, make([]byte, 0, max(size, keyPageSize)))
	}
	page := &d.pages[len(d.pages)-1]
	start := len(*page)
	*page = (*page)[:start+size]
	number := d.Len()
	binary.LittleEndian.PutUint64((*page)[start:], uint64(number)|uint64(len(key))<<32)
	copy((*page)[start+keyHeaderSize:], key)
	added := slot{hash: hash, address: uint32(len(d.pages)*unitsPerPage + start/keyAlignment)}
	*d.bySeries.At(number) = added
	return added
}

func (d *Directory) grow() {
	old := d.slots
	d.slots = table.MakeWritten[slot](max(256, 2*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, moved := range old {
		if moved.address == 0 {
			continue
		}
		i := moved.hash & mask
		for d.slots[i].address != 0 {
			i = (i + 1) & mask
		}
		d.slots[i] = moved
	}
}

// areEqual is a faster bytes.Equal for keys of the usual sizes. It compares overlapping pieces of a fixed size,
// since the processor cannot predict where a loop would end.
func areEqual(a, b []byte) bool {
	size := len(a)
	switch {
	case size != len(b):
		return false
	case 8 <= size && size <= 16:
		return [8]byte(a) == [8]byte(b) && [8]byte(a[size-8:]) == [8]byte(b[size-8:])
	case 16 < size && size <= 32:
		return equal16(a, b) && equal16(a[size-16:], b[size-16:])
	case 32 < size && size <= 64:
		return equal16(a, b) && equal16(a[16:], b[16:]) &&
			equal16(a[size-32:], b[size-32:]) && equal16(a[size-16:], b[size-16:])
	}
	return bytes.Equal(a, b)
}

// equal16 reports whether the first 16 bytes of a and b are equal.
func equal16(a, b []byte) bool {
	low := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
	high := binary.LittleEndian.Uint64(a[8:]) ^ binary.LittleEndian.Uint64(b[8:])
	return low|high == 0
}
