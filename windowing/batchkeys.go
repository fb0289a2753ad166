package windowing

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"tsthin/internal/table"
)

// batchKeys numbers the keys of one batch in the order that they first appear.
// A short key is held in two words, so that a row costs no call and no comparison of bytes.
type batchKeys struct {
	entries  []keyEntry
	slots    []int32 // number + 1
	byMiddle []int32 // likewise
	text     []byte
	seed     maphash.Seed
}

type keyEntry struct {
	low, high  uint64 // a short key, or else a hash
	start, end uint32 // in text
}

const shortKey = 16

var keyMasks = func() (masks [shortKey + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*min(size, 8)) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func slotOf(low, high uint64, slots int) int {
	upper, lower := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xbf58476d1ce4e5b9)
	return int((upper^lower)*0x94d049bb133111eb>>40) & (slots - 1)
}

func (k *batchKeys) numberAll(numbers []int32, keys *table.Texts, rows []int32) {
	if k.entries, k.text = k.entries[:0], k.text[:0]; k.slots == nil {
		k.slots, k.seed = make([]int32, 4096), maphash.MakeSeed()
	}
	if clear(k.slots); keys.Size() < len(rows) {
		k.numberShared(numbers, keys, rows)
		return
	}
	for i := 0; i < len(rows); i++ {
		if i += k.numberKnown(numbers[i:], keys, rows[i:]); i < len(rows) {
			numbers[i] = k.number(keyPart(keys, int(rows[i])))
		}
	}
}

// numberShared is for rows that share their texts, as in a dictionary. Spans do not overlap, so their middles tell them apart.
func (k *batchKeys) numberShared(numbers []int32, keys *table.Texts, rows []int32) {
	k.byMiddle = table.Resize(k.byMiddle, 2*keys.Size()+1)
	clear(k.byMiddle)
	spans, known, numbers := keys.Spans, k.byMiddle, numbers[:len(rows)]
	for i, row := range rows {
		number := &known[spans[row].Start+spans[row].End]
		if *number == 0 {
			*number = k.number(keyPart(keys, int(row))) + 1
		}
		// Where the first key comes round again, the rest may well be a repeat.
		if numbers[i] = *number - 1; i > 0 && i == len(k.entries) && len(rows) == len(spans) && bytes.Equal(table.BytesOf(spans[i:]), table.BytesOf(spans[:len(spans)-i])) {
			for done := i; done < len(numbers); done *= 2 {
				copy(numbers[done:], numbers[:done])
			}
			return
		}
	}
}

// numberKnown is the fast twin of number. It stops at the first key that is not short, known and in the block.
func (k *batchKeys) numberKnown(numbers []int32, keys *table.Texts, rows []int32) int {
	spans, base, slots, entries := keys.Spans, keys.Base, k.slots, k.entries
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		span := spans[row]
		size := span.End - span.Start
		if size-1 >= shortKey || int(span.Start)+shortKey > len(base) {
			return i
		}
		key := base[span.Start:][:shortKey]
		low, high := binary.LittleEndian.Uint64(key)&keyMasks[size][0], binary.LittleEndian.Uint64(key[8:])&keyMasks[size][1]
		for slot := slotOf(low, high, len(slots)); ; slot = (slot + 1) & (len(slots) - 1) {
			number := slots[slot] - 1
			if number < 0 {
				return i
			}
			if e := &entries[number]; e.low == low && e.high == high && e.end-e.start == size {
				numbers[i] = number
				break
			}
		}
	}
	return len(rows)
}

func (k *batchKeys) number(key []byte) int32 {
	var low, high uint64
	if len(key) > shortKey {
		low = maphash.Bytes(k.seed, key)
	} else {
		var padded [shortKey]byte
		copy(padded[:], key)
		low, high = binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
	}
	slot := slotOf(low, high, len(k.slots))
	for ; k.slots[slot] != 0; slot = (slot + 1) & (len(k.slots) - 1) {
		if e := &k.entries[k.slots[slot]-1]; e.low == low && bytes.Equal(k.text[e.start:e.end], key) {
			return k.slots[slot] - 1
		}
	}
	start := uint32(len(k.text))
	k.text = append(k.text, key...)
	k.entries = append(k.entries, keyEntry{low, high, start, uint32(len(k.text))})
	if k.slots[slot] = int32(len(k.entries)); 4*len(k.entries) > len(k.slots) {
		k.grow()
	}
	return int32(len(k.entries) - 1)
}

func (k *batchKeys) grow() {
	k.slots = make([]int32, 4*len(k.slots))
	for number, e := range k.entries {
		slot := slotOf(e.low, e.high, len(k.slots))
		for k.slots[slot] != 0 {
			slot = (slot + 1) & (len(k.slots) - 1)
		}
		k.slots[slot] = int32(number + 1)
	}
}
