// Package windowing splits rows into series, checks their order, and cuts them into windows.
package windowing

import (
	"bytes"
	"hash/fnv"
	"hash/maphash"

	"tsthin/internal/table"
)

// A key is the text of its one column, or each column's text after its length.
// A null has no text, so the empty string needs a stand-in that is not UTF-8.
var emptyString = []byte{0xff, 0}

func keyPart(column *table.Texts, row int) []byte {
	text := column.At(row)
	if len(text) == 0 && !column.IsNull(row) {
		return emptyString
	}
	return text
}

// AppendKey appends the key that some columns give a row.
func AppendKey(dst []byte, columns []table.Texts, row int) []byte {
	if len(columns) == 1 {
		return append(dst, keyPart(&columns[0], row)...)
	}
	for i := range columns {
		dst = table.PackBytes(dst, keyPart(&columns[i], row))
	}
	return dst
}

// SplitKey returns the text of each column of a key.
func SplitKey(key string, columns int) []string {
	parts, rest := make([]string, columns), []byte(key)
	for i := range parts {
		part := rest
		if columns > 1 {
			part, rest = table.UnpackBytes(rest)
		}
		if !bytes.Equal(part, emptyString) {
			parts[i] = string(part)
		}
	}
	return parts
}

// Mix is the finalizer of SplitMix64. Shards and samples depend on it, so it must never change.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Hash is 64-bit FNV-1a, mixed. It must never change either.
func Hash(key []byte) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(key)
	return Mix(h.Sum64())
}

// Shard is one of Count parts of the series. The zero value is all of them.
type Shard struct{ Index, Count uint64 }

// Holds reports whether a series belongs to the shard.
func (s Shard) Holds(key []byte) bool { return s.Count == 0 || Hash(key)%s.Count == s.Index }

// Directory numbers keys in the order that they first appear. It guesses that
// they come in the order they came before, and hashes only when that fails.
type Directory struct {
	text      []byte
	ends      []int
	followers []int32
	latest    int32
	slots     []int32 // number + 1
	seed      maphash.Seed
}

// Len counts the keys.
func (d *Directory) Len() int { return len(d.followers) }

// Key returns the key with a number. It stays valid until Reset.
func (d *Directory) Key(number int32) []byte { return d.text[d.ends[number]:d.ends[number+1]] }

// Reset forgets all keys.
func (d *Directory) Reset() {
	d.text, d.ends, d.followers, d.latest = d.text[:0], d.ends[:0], d.followers[:0], 0
	clear(d.slots)
}

// Number returns a key's number, adding the key if it is new.
func (d *Directory) Number(key []byte) int32 {
	if len(d.followers) == 0 {
		return d.find(key)
	}
	number := d.followers[d.latest]
	if !bytes.Equal(d.Key(number), key) {
		number = d.find(key)
		d.followers[d.latest] = number
	}
	d.latest = number
	return number
}

func (d *Directory) find(key []byte) int32 {
	if 2*d.Len() >= len(d.slots) {
		d.slots, d.seed = make([]int32, max(16, 4*len(d.slots))), maphash.MakeSeed()
		for number := range int32(d.Len()) {
			*d.slot(d.Key(number)) = number + 1
		}
	}
	slot := d.slot(key)
	if *slot == 0 {
		if len(d.ends) == 0 {
			d.ends = append(d.ends, 0)
		}
		d.text = append(d.text, key...)
		d.ends, d.followers = append(d.ends, len(d.text)), append(d.followers, int32(d.Len()))
		*slot = int32(d.Len())
	}
	return *slot - 1
}

func (d *Directory) slot(key []byte) *int32 {
	mask := uint64(len(d.slots) - 1)
	for i := maphash.Bytes(d.seed, key) & mask; ; i = (i + 1) & mask {
		if d.slots[i] == 0 || bytes.Equal(d.Key(d.slots[i]-1), key) {
			return &d.slots[i]
		}
	}
}
