package sampling

import (
	"math"
	"slices"
	"testing"

	"tsthin/internal/stablehash"
	"tsthin/windowing/series"
)

// The values in this file were worked out from the formulas in docs/sample.md, by a separate program.
// Users' samples and shards depend on them. If a test fails, mend the code and leave the values alone.

func TestHashesNeverChange(t *testing.T) {
	type values struct{ hash, group, firstChance, lateChance, keyChance uint64 }
	for _, c := range []struct {
		seed        int64
		key, window string
		want        values
		shardOf7    uint64
	}{
		{
			want: values{
				hash: 0xf52a15e9a9b5e89b, group: 0xb81deccc3941dddc,
				firstChance: 0x11aa06db3ca476eb, lateChance: 0xde3258285f611746, keyChance: 0x8932c885a3fe960e,
			},
			shardOf7: 5,
		},
		{
			seed: 7, key: "pump-1",
			want: values{
				hash: 0x8444031a6b28079e, group: 0xfefe0a54845d753e,
				firstChance: 0x282d8d355964c287, lateChance: 0xb3788a24ddc0ea64, keyChance: 0xc2b7e4273dc65548,
			},
			shardOf7: 1,
		},
		{
			seed: -1, key: "\x01a\x02\xff\x00", window: "1767225600000000000",
			want: values{
				hash: 0x6f4f4673dceb13bf, group: 0x219909a2272edbe2,
				firstChance: 0x2e495fe8f4e5c08a, lateChance: 0x984d4fdf02c8c40a, keyChance: 0x73b9525aedf7fc3,
			},
			shardOf7: 1,
		},
	} {
		key := []byte(c.key)
		method := Method{Seed: c.seed}
		group := method.groupSeed(key, c.window)
		got := values{
			hash:        stablehash.Hash(key),
			group:       group,
			firstChance: chance(group, 0),
			lateChance:  chance(group, 1e12),
			keyChance:   method.keyChance(key),
		}
		if got != c.want {
			t.Errorf("%q gives %#x, want %#x", key, got, c.want)
		}
		for index := range uint64(7) {
			shard := series.Shard{Index: index, Count: 7}
			if shard.Holds(key) != (index == c.shardOf7) {
				t.Errorf("%q belongs to shard %d of 7, but shard %d disagrees", key, c.shardOf7, index)
			}
		}
	}
}

func TestSamplesNeverChange(t *testing.T) {
	const size = 40
	group := Method{Seed: 7}.groupSeed([]byte("pump-1"), "")
	for method, want := range map[Method][]int64{
		{Random: 5}:      {0, 22, 28, 34, 39},
		{Fraction: 0.25}: {0, 2, 3, 5, 6, 15, 18, 22, 28, 34, 39},
		{First: 3}:       {0, 1, 2},
		{Last: 2}:        {38, 39},
		{Step: 13}:       {0, 13, 26, 39},
	} {
		highest := method.highestFractionChance()
		if method.Random > 0 {
			highest = method.highestRandomChance(group, size)
		}
		var got []int64
		for member := range int64(size) {
			if method.picks(group, member, size, highest) {
				got = append(got, member)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v keeps %v, want %v", method, got, want)
		}
	}
}

func TestFractionKeepsChancesBelowItsShare(t *testing.T) {
	for fraction, want := range map[float64]uint64{1e-30: 0, 0.5: 1<<63 - 1, 1: math.MaxUint64} {
		if got := (Method{Fraction: fraction}).highestFractionChance(); got != want {
			t.Errorf("%v keeps chances up to %#x, want %#x", fraction, got, want)
		}
	}
}

func TestHeapMatchesSorting(t *testing.T) {
	const size = 200
	for limit := int64(1); limit < size; limit++ {
		group := uint64(limit)
		var chances []uint64
		for member := range int64(size) {
			chances = append(chances, chance(group, member))
		}
		slices.Sort(chances)
		if got := (Method{Random: limit}).highestRandomChance(group, size); got != chances[limit-1] {
			t.Fatalf("the lowest %d chances end at %#x, want %#x", limit, got, chances[limit-1])
		}
	}
}
