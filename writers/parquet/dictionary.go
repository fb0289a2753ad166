package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"tsthin/internal/parquetrow"
	"tsthin/internal/table"
)

// maxDictionarySize is the most bytes of distinct values in a chunk that is no categorical.
const maxDictionarySize = 1 << 20

// dictionary finds the distinct values of a chunk, and numbers them as they first appear.
// Its buffers are used again for the next chunk.
type dictionary struct {
	plain   []byte  // the distinct values
	starts  []int   // of each in plain
	indexes []int32 // for each value of the chunk

	// slots is a hash table with linear probing. It is never more than half full.
	slots []slot
	shift uint // takes a hash down to a slot's number
}

// slot is empty if its size is zero.
type slot struct {
	key   uint64 // the value itself if it fits, and else its hash
	size  int32  // of the PLAIN value
	index int32
}

const keySize = 8

var hashSeed = maphash.MakeSeed()

func (d *dictionary) len() int { return len(d.starts) }

// indexWidth is the bits that the greatest index needs.
func (d *dictionary) indexWidth() int { return bits.Len(uint(max(d.len()-1, 1))) }

// build starts with the PLAIN values of the seed, and goes on with those of a chunk.
// It gives up once the distinct values pass sizeLimit.
func (d *dictionary) build(l parquetrow.Leaf, seed, plain []byte, sizeLimit int) bool {
	d.plain = d.plain[:0]
	d.starts = d.starts[:0]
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
		for d.slots[at].size != 0 {
			s := &d.slots[at]
			isSame := s.key == key && int(s.size) == len(value)
			if isSame && (len(content) <= keySize || bytes.HasPrefix(d.plain[d.starts[s.index]:], value)) {
				break
			}
			at = d.after(at)
		}
		index := d.slots[at].index
		if d.slots[at].size == 0 {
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
		for d.slots[at].key != key && d.slots[at].size != 0 {
			at = d.after(at)
		}
		switch s := &d.slots[at]; {
		case s.size != 0:
			indexes[i] = s.index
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
	d.slots[at] = slot{key: key, size: int32(len(value)), index: index}
	d.starts = append(d.starts, len(d.plain))
	d.plain = append(d.plain, value...)
	// A small table is kept emptier, since collisions cost more than its room does.
	const smallTable = 32 << 10
	if 2*d.len() > len(d.slots) || 8*d.len() > len(d.slots) && len(d.slots) < smallTable {
		d.grow()
	}
	return index
}

func (d *dictionary) grow() {
	filled := make([]slot, 0, d.len())
	for _, s := range d.slots {
		if s.size != 0 {
			filled = append(filled, s)
		}
	}
	d.resize(4 * len(d.slots))
	for _, s := range filled {
		at := d.home(s.key)
		for d.slots[at].size != 0 {
			at = d.after(at)
		}
		d.slots[at] = s
	}
}

// resize empties the table. The number of slots is a power of two.
func (d *dictionary) resize(slots int) {
	d.slots = table.Resize(d.slots, slots)
	clear(d.slots)
	d.shift = uint(64 - bits.TrailingZeros(uint(slots)))
}
