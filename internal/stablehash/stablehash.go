// Package stablehash holds the hashes that shards, samples and stored indexes depend on. They must never change.
package stablehash

import "hash/fnv"

// Mix is the finalizer of SplitMix64.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Hash is 64-bit FNV-1a, mixed.
func Hash(key []byte) uint64 {
	h := fnv.New64a()
	_, _ = h.Write(key) // It never fails.
	return Mix(h.Sum64())
}
