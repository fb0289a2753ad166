package windowing

import (
	"hash/fnv"

	"tsthin/internal/table"
)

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

// AppendKey is table.AppendKey.
func AppendKey(dst []byte, columns []table.Texts, row int) []byte {
	return table.AppendKey(dst, columns, row)
}
