package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// maxDictionarySize limits the bytes of a chunk's dictionary. The dictionary of a categorical has no limit.
const maxDictionarySize = 1 << 20

// dictionary finds the distinct values of a chunk, and numbers them as they first appear.
// Its buffers are used again for the next chunk.
type dictionary struct {
	plain   []byte  // the distinct values, in PLAIN encoding
	entries []entry // one for each distinct value
	indexes []int32 // for each value of the chunk

	// slots is a hash table with linear probing. It is never more than half full.
	// A slot holds only an index plus one, or zero if it is empty, so that the table fits the processor's cache.
	slots []int32
	shift uint // a hash that is shifted right by this is a slot's number
}

// entry describes a distinct value.
type entry struct {
	key         uint64 // the value itself if it has at most keySize bytes, and otherwise its hash
	start, size int32  // of the PLAIN value
}

const keySize = 8

var hashSeed = maphash.MakeSeed()

func (d *dictionary) len() int { return len(d.entries) }

// indexWidth is the bits that the greatest index needs.
func (d *dictionary) indexWidth() int { return bits.Len(uint(max(d.len()-1, 1))) }

// build makes a new dictionary of the values in seed and then those in plain, and sets d.indexes for those in plain.
// It returns false if the distinct values exceed sizeLimit bytes.
func (d *dictionary) build(l parquetrow.Leaf, seed, plain []byte, sizeLimit int) bool {
	d.plain = d.plain[:0]
	d.entries = d.entries[:0]
	d.resize(4096)
	return d.index(l, seed, sizeLimit) && d.index(l, plain, sizeLimit)
}

// index adds PLAIN values to the dictionary, and replaces d.indexes with their indexes.
func (d *dictionary) index(l parquetrow.Leaf, plain []byte, sizeLimit int) bool {
	if l.Width == keySize {
		return d.indexWords(plain, sizeLimit)
	}
	d.indexes = d.indexes[:0]
	for len(plain) > 0 {
		value := plain[:l.ValueSize(plain)]
		plain = plain[len(value):]
		content := l.Value(value)
		key := keyOf(content)
		slot := d.homeSlot(key)
		for d.slots[slot] != 0 {
			e := &d.entries[d.slots[slot]-1]
			mayBeSame := e.key == key && int(e.size) == len(value)
			if mayBeSame && (len(content) <= keySize || bytes.HasPrefix(d.plain[e.start:], value)) {
				break
			}
			slot = d.nextSlot(slot)
		}
		index := d.slots[slot] - 1
		if index < 0 {
			if len(d.plain)+len(value) > sizeLimit {
				return false
			}
			index = d.insert(slot, key, value)
		}
		d.indexes = append(d.indexes, index)
	}
	return true
}

// indexWords is a faster index for the common values of 8 bytes, which are their own keys.
func (d *dictionary) indexWords(plain []byte, sizeLimit int) bool {
	indexes := table.Resize(d.indexes, len(plain)/keySize)
	d.indexes = indexes
	for i := range indexes {
		value := plain[i*keySize:][:keySize]
		key := binary.LittleEndian.Uint64(value)
		slot := d.homeSlot(key)
		for d.slots[slot] != 0 && d.entries[d.slots[slot]-1].key != key {
			slot = d.nextSlot(slot)
		}
		switch {
		case d.slots[slot] != 0:
			indexes[i] = d.slots[slot] - 1
		case len(d.plain)+keySize > sizeLimit:
			return false
		default:
			indexes[i] = d.insert(slot, key, value)
		}
	}
	return true
}

// keyOf returns the key for a value that has no length in front.
func keyOf(content []byte) uint64 {
	switch {
	case len(content) > keySize:
		return maphash.Bytes(hashSeed, content)
	case cap(content) >= keySize:
		// This reads a whole word, and masks off the bytes beyond the value.
		return binary.LittleEndian.Uint64(content[:keySize]) & (1<<(8*uint(len(content))) - 1)
	}
	var padded [keySize]byte
	copy(padded[:], content)
	return binary.LittleEndian.Uint64(padded[:])
}

// homeSlot returns the slot at which the search for a key starts.
// The key's upper half is mixed into its lower half first, because floats may differ only in their top bits.
func (d *dictionary) homeSlot(key uint64) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	return int((key ^ key>>32) * goldenRatio >> (d.shift & 63))
}

func (d *dictionary) nextSlot(slot int) int { return (slot + 1) & (len(d.slots) - 1) }

// insert puts a new value in an empty slot, and returns its index.
func (d *dictionary) insert(slot int, key uint64, value []byte) int32 {
	index := int32(d.len())
	d.slots[slot] = index + 1
	d.entries = append(d.entries, entry{key: key, start: int32(len(d.plain)), size: int32(len(value))})
	d.plain = append(d.plain, value...)
	if d.len() > d.capacity() {
		d.grow()
	}
	return index
}

// capacity returns how many values the table may hold before it grows.
// A small table is kept emptier, since its memory costs less than collisions would.
func (d *dictionary) capacity() int {
	const smallTable = 128 << 10
	if len(d.slots) < smallTable {
		return len(d.slots) / 8
	}
	return len(d.slots) / 2
}

func (d *dictionary) grow() {
	d.resize(4 * len(d.slots))
	// Reserving room for a full table saves append from growing these in many small steps.
	freeEntries := d.capacity() + 1 - d.len()
	d.entries = slices.Grow(d.entries, freeEntries)
	d.plain = slices.Grow(d.plain, freeEntries*keySize)
	for index, e := range d.entries {
		slot := d.homeSlot(e.key)
		for d.slots[slot] != 0 {
			slot = d.nextSlot(slot)
		}
		d.slots[slot] = int32(index) + 1
	}
}

// resize empties the table. The number of slots is a power of two.
func (d *dictionary) resize(slots int) {
	d.slots = table.Resize(d.slots, slots)
	clear(d.slots)
	d.shift = uint(64 - bits.TrailingZeros(uint(slots)))
}
