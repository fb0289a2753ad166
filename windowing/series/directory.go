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

// seed differs from run to run. It decides which lane has a series, and no result depends on that.
var seed = maphash.MakeSeed()

func hashKey(key []byte) uint64 { return maphash.Bytes(seed, key) }

// laneOf goes by the high bits of a hash, since a directory goes by the low ones.
func laneOf(hash uint64, lanes int) int { return int(hash >> 32 * uint64(lanes) >> 32) }

// Directory numbers the keys of one lane in the order that they first appear. The zero value is empty.
//
// A slot leads straight to a key, beside which its number is stored. With many series, each further step would be a cache miss.
type Directory struct {
	slots    []slot               // a hash table
	bySeries table.BySeries[slot] // the same slots, by their keys' numbers
	pages    [][]byte             // for each key: its number, its size and its bytes
	latest   int32
}

// slot is free while it is zero.
type slot struct {
	hash    uint32
	address uint32 // of the key: its page plus one, times keyPageSize, plus its start; all in units of keyAlignment
}

const (
	keyPageSize   = 64 << 10
	keyAlignment  = 8
	unitsPerPage  = keyPageSize / keyAlignment
	keyHeaderSize = 4 + 4
	// cachedKeys is about how many keys stay in the cache from one batch to the next.
	cachedKeys = 512
	// keysAtOnce is how many keys are looked for together.
	keysAtOnce = 64
)

// Len counts the keys.
func (d *Directory) Len() int32 { return d.bySeries.Len() }

// Key returns the key with a number. It stays valid, and must not be changed.
func (d *Directory) Key(number int32) []byte {
	_, key := cutHeader(d.stored(*d.bySeries.At(number)))
	return key
}

// stored returns a page from the header of a slot's key on.
func (d *Directory) stored(s slot) []byte {
	return d.pages[s.address/unitsPerPage-1][s.address%unitsPerPage*keyAlignment:]
}

func cutHeader(stored []byte) (number int32, key []byte) {
	header := binary.LittleEndian.Uint64(stored)
	return int32(header), stored[keyHeaderSize:][:header>>32]
}

// AppendNumbers appends the number of each key, and adds the keys that are new.
func (d *Directory) AppendNumbers(numbers []int32, keys []table.HashedKey, keyBytes []byte) []int32 {
	for group := range slices.Chunk(keys, keysAtOnce) {
		takesTurns := d.isNext(uint32(group[0].Hash))
		if !takesTurns && d.Len() > cachedKeys {
			d.prefetch(group)
		}
		for _, key := range group {
			text := keyBytes[key.Start:key.End]
			if takesTurns && d.isNext(uint32(key.Hash)) && areEqual(d.Key(d.latest+1), text) {
				d.latest++
			} else {
				d.latest = d.search(uint32(key.Hash), text)
			}
			numbers = append(numbers, d.latest)
		}
	}
	return numbers
}

// prefetch loads what the search for the next keys will need.
// It takes each step for all of them, so that their cache misses overlap.
func (d *Directory) prefetch(keys []table.HashedKey) {
	slots := d.slots
	mask := uint32(len(slots) - 1)
	var found [keysAtOnce]slot
	for i := range keys {
		found[i] = slots[uint32(keys[i].Hash)&mask]
	}
	for i, key := range keys {
		if found[i].address != 0 {
			stored := d.stored(found[i])
			simd.PrefetchSlice(stored[:min(len(stored), keyHeaderSize+int(key.End-key.Start))])
		}
	}
}

// isNext reports whether a hash is that of the series after the latest. Series often take turns, and then need no search.
func (d *Directory) isNext(hash uint32) bool {
	return d.latest+1 < d.Len() && d.bySeries.At(d.latest+1).hash == hash
}

func (d *Directory) search(hash uint32, key []byte) int32 {
	if d.isCrowded() {
		d.grow()
	}
	mask := uint32(len(d.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		own := &d.slots[i]
		if own.address == 0 {
			*own = d.add(hash, key)
			return d.Len() - 1
		}
		if own.hash != hash {
			continue
		}
		if number, known := cutHeader(d.stored(*own)); areEqual(known, key) {
			return number
		}
	}
}

// isCrowded keeps a small table sparse, where that costs little: a key that is not in its first slot costs a wrong branch.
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
	for _, own := range old {
		if own.address == 0 {
			continue
		}
		i := own.hash & mask
		for d.slots[i].address != 0 {
			i = (i + 1) & mask
		}
		d.slots[i] = own
	}
}

// areEqual is bytes.Equal without a loop for keys of the usual sizes, since the processor cannot foresee where that ends.
func areEqual(a, b []byte) bool {
	size := len(a)
	switch {
	case size != len(b):
		return false
	case 8 <= size && size <= 16:
		return [8]byte(a) == [8]byte(b) && [8]byte(a[size-8:]) == [8]byte(b[size-8:])
	case 16 < size && size <= 32:
		return startEqually(a, b) && startEqually(a[size-16:], b[size-16:])
	case 32 < size && size <= 64:
		return startEqually(a, b) && startEqually(a[16:], b[16:]) &&
			startEqually(a[size-32:], b[size-32:]) && startEqually(a[size-16:], b[size-16:])
	}
	return bytes.Equal(a, b)
}

// startEqually compares 16 bytes.
func startEqually(a, b []byte) bool {
	low := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
	high := binary.LittleEndian.Uint64(a[8:]) ^ binary.LittleEndian.Uint64(b[8:])
	return low|high == 0
}
