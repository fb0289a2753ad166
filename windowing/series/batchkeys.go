package series

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"tsthin/internal/table"
)

// batchKeys numbers the keys of one batch in the order that they first appear.
// A short key is held in two words, so that a row costs no call and no comparison of bytes.
type batchKeys struct {
	entries  []batchKey
	slots    []int32 // a key's number plus one, or zero
	byMiddle []int32 // a key's number plus one, or zero
	text     []byte
}

type batchKey struct {
	low, high  uint64 // the bytes of a short key; a longer one has its hash in low
	start, end uint32 // in text
}

const shortKey = 16

// keyMasks keeps, for each size of a short key, just its bytes of two words.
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

// numberAll gives each of some rows the number of its key.
func (k *batchKeys) numberAll(numbers []int32, keys *table.Texts, rows []int32) {
	k.entries = k.entries[:0]
	k.text = k.text[:0]
	if k.slots == nil {
		k.slots = make([]int32, 4096)
	}
	clear(k.slots)
	if keys.Size() < len(rows) {
		k.numberShared(numbers, keys, rows)
		return
	}
	for i := k.numberTurns(numbers, keys, rows); i < len(rows); i++ {
		i += k.numberKnown(numbers[i:], keys, rows[i:])
		if i < len(rows) {
			numbers[i] = k.number(keys.KeyPart(int(rows[i])))
		}
	}
}

// numberTurns is a short cut for series that take turns. It returns the index of the first row that it has not numbered.
func (k *batchKeys) numberTurns(numbers []int32, keys *table.Texts, rows []int32) int {
	if len(rows) != len(keys.Spans) {
		return 0
	}
	period := 0
	for ; period < len(rows); period++ {
		numbers[period] = k.number(keys.KeyPart(period))
		if int(numbers[period]) != period {
			break
		}
	}
	done := period
	for done < len(rows) {
		same := k.countSame(keys, keys.Spans[done:min(done+period, len(rows))])
		copy(numbers[done:], numbers[:same])
		done += same
		if same < period {
			break
		}
	}
	return done
}

// countSame returns how many spans in a row hold short keys that are those of the first entries.
func (k *batchKeys) countSame(keys *table.Texts, spans []table.Span) int {
	base := keys.Base
	entries := k.entries[:len(spans)]
	for i, span := range spans {
		e := &entries[i]
		size := span.End - span.Start
		if size != e.end-e.start || size-1 >= shortKey || int(span.Start)+shortKey > len(base) {
			return i
		}
		key := (*[shortKey]byte)(base[span.Start:])
		masks := &keyMasks[size]
		if (binary.LittleEndian.Uint64(key[:])^e.low)&masks[0]|(binary.LittleEndian.Uint64(key[8:])^e.high)&masks[1] != 0 {
			return i
		}
	}
	return len(spans)
}

// numberShared is for rows that share their texts, as in a Parquet dictionary.
// Such spans do not overlap, so the sum of its two ends identifies each.
func (k *batchKeys) numberShared(numbers []int32, keys *table.Texts, rows []int32) {
	k.byMiddle = table.Resize(k.byMiddle, 2*keys.Size()+1)
	clear(k.byMiddle)
	spans := keys.Spans
	known := k.byMiddle
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		number := &known[spans[row].Start+spans[row].End]
		if *number == 0 {
			*number = k.number(keys.KeyPart(int(row))) + 1
		}
		numbers[i] = *number - 1
		// Where a key first comes round again, the rest of the batch may well repeat the same turn.
		if i > 0 && i == len(k.entries) && len(rows) == len(spans) && hasPeriod(spans, i) {
			for done := i; done < len(numbers); done *= 2 {
				copy(numbers[done:], numbers[:done])
			}
			return
		}
	}
}

// hasPeriod reports whether the items repeat themselves after so many.
func hasPeriod[T int32 | table.Span](items []T, period int) bool {
	return bytes.Equal(table.BytesOf(items[period:]), table.BytesOf(items[:len(items)-period]))
}

// numberKnown is the fast twin of number. It returns the index of the first row whose key
// is not short, not known, or too near the end of its buffer to be loaded as two words.
func (k *batchKeys) numberKnown(numbers []int32, keys *table.Texts, rows []int32) int {
	spans := keys.Spans
	base := keys.Base
	slots := k.slots
	entries := k.entries
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		span := spans[row]
		size := span.End - span.Start
		if size-1 >= shortKey || int(span.Start)+shortKey > len(base) {
			return i
		}
		key := base[span.Start:][:shortKey]
		low := binary.LittleEndian.Uint64(key) & keyMasks[size][0]
		high := binary.LittleEndian.Uint64(key[8:]) & keyMasks[size][1]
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
		low = hashKey(key)
	} else {
		var padded [shortKey]byte
		copy(padded[:], key)
		low = binary.LittleEndian.Uint64(padded[:])
		high = binary.LittleEndian.Uint64(padded[8:])
	}
	slot := slotOf(low, high, len(k.slots))
	for ; k.slots[slot] != 0; slot = (slot + 1) & (len(k.slots) - 1) {
		if e := &k.entries[k.slots[slot]-1]; e.low == low && bytes.Equal(k.text[e.start:e.end], key) {
			return k.slots[slot] - 1
		}
	}
	start := uint32(len(k.text))
	k.text = append(k.text, key...)
	k.entries = append(k.entries, batchKey{low: low, high: high, start: start, end: uint32(len(k.text))})
	k.slots[slot] = int32(len(k.entries))
	if 4*len(k.entries) > len(k.slots) {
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
