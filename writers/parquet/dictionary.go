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

// maxDictionarySize is the most bytes of distinct values in a chunk that is no categorical.
const maxDictionarySize = 1 << 20

// dictionary finds the distinct values of a chunk, and numbers them as they first appear.
// Its buffers are used again for the next chunk.
type dictionary struct {
	plain   []byte  // the distinct values
	entries []entry // for each of them
	indexes []int32 // for each value of the chunk

	// slots is a hash table with linear probing. It is never more than half full.
	// A slot holds only an index plus one, or zero if it is empty, so that the table fits the processor's cache.
	slots []int32
	shift uint // takes a hash down to a slot's number
}

// entry describes a distinct value.
type entry struct {
	key         uint64 // the value itself if it fits, and else its hash
	start, size int32  // of the PLAIN value
}

const keySize = 8

var hashSeed = maphash.MakeSeed()

func (d *dictionary) len() int { return len(d.entries) }

// indexWidth is the bits that the greatest index needs.
func (d *dictionary) indexWidth() int { return bits.Len(uint(max(d.len()-1, 1))) }

// build starts with the PLAIN values of the seed, and goes on with those of a chunk.
// It gives up once the distinct values pass sizeLimit.
func (d *dictionary) build(l parquetrow.Leaf, seed, plain []byte, sizeLimit int) bool {
	d.plain = d.plain[:0]
	d.entries = d.entries[:0]
	d.resize(4096)
	return d.index(l, seed, sizeLimit) && d.index(l, plain, sizeLimit)
}

// index replaces the indexes with those of some values.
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
		at := d.home(key)
		for d.slots[at] != 0 {
			e := &d.entries[d.slots[at]-1]
			isSame := e.key == key && int(e.size) == len(value)
			if isSame && (len(content) <= keySize || bytes.HasPrefix(d.plain[e.start:], value)) {
				break
			}
			at = d.after(at)
		}
		index := d.slots[at] - 1
		if index < 0 {
			if len(d.plain)+len(value) > sizeLimit {
				return false
			}
			index = d.insert(at, key, value)
		}
		d.indexes = append(d.indexes, index)
	}
	return true
}

// indexWords is index for values that are their own keys, as most are.
func (d *dictionary) indexWords(plain []byte, sizeLimit int) bool {
	indexes := table.Resize(d.indexes, len(plain)/keySize)
	d.indexes = indexes
	for i := range indexes {
		value := plain[i*keySize:][:keySize]
		key := binary.LittleEndian.Uint64(value)
		at := d.home(key)
		for d.slots[at] != 0 && d.entries[d.slots[at]-1].key != key {
			at = d.after(at)
		}
		switch {
		case d.slots[at] != 0:
			indexes[i] = d.slots[at] - 1
		case len(d.plain)+keySize > sizeLimit:
			return false
		default:
			indexes[i] = d.insert(at, key, value)
		}
	}
	return true
}

func keyOf(content []byte) uint64 {
	switch {
	case len(content) > keySize:
		return maphash.Bytes(hashSeed, content)
	case cap(content) >= keySize:
		return binary.LittleEndian.Uint64(content[:keySize]) & (1<<(8*uint(len(content))) - 1)
	}
	var padded [keySize]byte
	copy(padded[:], content)
	return binary.LittleEndian.Uint64(padded[:])
}

// home is where the search for a key starts. Folding the halves first spreads floats, which may differ only in their top bits.
func (d *dictionary) home(key uint64) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	return int((key ^ key>>32) * goldenRatio >> (d.shift & 63))
}

func (d *dictionary) after(at int) int { return (at + 1) & (len(d.slots) - 1) }

// insert puts a new value in an empty slot, and returns its index.
func (d *dictionary) insert(at int, key uint64, value []byte) int32 {
	index := int32(d.len())
	d.slots[at] = index + 1
	d.entries = append(d.entries, entry{key: key, start: int32(len(d.plain)), size: int32(len(value))})
	d.plain = append(d.plain, value...)
	if d.len() > d.capacity() {
		d.grow()
	}
	return index
}

// capacity is how many values the table may hold. A small one is kept emptier, since collisions cost more than its room does.
func (d *dictionary) capacity() int {
	const smallTable = 128 << 10
	if len(d.slots) < smallTable {
		return len(d.slots) / 8
	}
	return len(d.slots) / 2
}

func (d *dictionary) grow() {
	d.resize(4 * len(d.slots))
	// Room for all that the table takes spares append its many small steps.
	room := d.capacity() + 1 - d.len()
	d.entries = slices.Grow(d.entries, room)
	d.plain = slices.Grow(d.plain, room*keySize)
	for index, e := range d.entries {
		at := d.home(e.key)
		for d.slots[at] != 0 {
			at = d.after(at)
		}
		d.slots[at] = int32(index) + 1
	}
}

// resize empties the table. The number of slots is a power of two.
func (d *dictionary) resize(slots int) {
	d.slots = table.Resize(d.slots, slots)
	clear(d.slots)
	d.shift = uint(64 - bits.TrailingZeros(uint(slots)))
}
