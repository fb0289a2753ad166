package series

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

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
type Directory struct {
	entries table.BySeries[keyEntry]
	pages   [][]byte // hold the keys
	slots   []slot
	latest  int32
}

type keyEntry struct {
	hash        uint32
	page        uint32
	start, size uint32
}

type slot struct {
	hash   uint32
	number int32 // plus one; zero if the slot is free
}

const (
	keyPageSize = 64 << 10
	// cachedKeys is about how many keys stay in the cache from one batch to the next.
	cachedKeys = 512
	// warmedKeys is how many keys are looked for together.
	warmedKeys = 32
)

// Len counts the keys.
func (d *Directory) Len() int32 { return d.entries.Len() }

// Key returns the key with a number. It stays valid, and must not be changed.
func (d *Directory) Key(number int32) []byte {
	e := d.entries.At(number)
	return d.pages[e.page][e.start : e.start+e.size]
}

// Number sets the series of some runs from their keys, and adds the keys that are new.
func (d *Directory) Number(runs []table.Run, keys []table.RunKey, keyBytes []byte) {
	for len(runs) > 0 {
		n := min(warmedKeys, len(runs))
		takesTurns := d.isNext(uint32(keys[0].Hash))
		if !takesTurns && d.Len() > cachedKeys {
			d.warm(keys[:n], keyBytes)
		}
		for i, key := range keys[:n] {
			text := keyBytes[key.Start:key.End]
			if takesTurns && d.isNext(uint32(key.Hash)) && areEqual(d.Key(d.latest+1), text) {
				d.latest++
			} else {
				d.latest = d.search(uint32(key.Hash), text)
			}
			runs[i].Series = d.latest
		}
		runs = runs[n:]
		keys = keys[n:]
	}
}

// warm loads what the search for the next keys will need. It takes each step for all of them, so that their cache misses overlap.
func (d *Directory) warm(keys []table.RunKey, keyBytes []byte) {
	mask := uint32(len(d.slots) - 1)
	var numbers [warmedKeys]int32
	for i, key := range keys {
		simd.PrefetchSlice(keyBytes[key.Start:key.End])
		numbers[i] = max(d.slots[uint32(key.Hash)&mask].number-1, 0)
	}
	var entries [warmedKeys]keyEntry
	for i := range keys {
		entries[i] = *d.entries.At(numbers[i])
	}
	for _, e := range entries[:len(keys)] {
		simd.PrefetchSlice(d.pages[e.page][e.start : e.start+e.size])
	}
}

// isNext reports whether a hash is that of the series after the latest. Series often take turns, and then need no search.
func (d *Directory) isNext(hash uint32) bool {
	return d.latest+1 < d.Len() && d.entries.At(d.latest+1).hash == hash
}

func (d *Directory) search(hash uint32, key []byte) int32 {
	if 2*int(d.Len()) >= len(d.slots) {
		d.grow()
	}
	mask := uint32(len(d.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		own := &d.slots[i]
		if own.number == 0 {
			*own = slot{hash: hash, number: d.add(hash, key) + 1}
			return own.number - 1
		}
		if own.hash == hash && areEqual(d.Key(own.number-1), key) {
			return own.number - 1
		}
	}
}

func (d *Directory) add(hash uint32, key []byte) int32 {
	last := len(d.pages) - 1
	if last < 0 || len(key) > cap(d.pages[last])-len(d.pages[last]) {
		d.pages = append(d.pages, make([]byte, 0, max(len(key), keyPageSize)))
		last++
	}
	number := d.Len()
	*d.entries.At(number) = keyEntry{hash: hash, page: uint32(last), start: uint32(len(d.pages[last])), size: uint32(len(key))}
	d.pages[last] = append(d.pages[last], key...)
	return number
}

func (d *Directory) grow() {
	old := d.slots
	d.slots = table.MakeWritten[slot](max(256, 2*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, own := range old {
		if own.number == 0 {
			continue
		}
		i := own.hash & mask
		for d.slots[i].number != 0 {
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
