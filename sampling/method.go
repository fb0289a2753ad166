// Package sampling takes repeatable subsets of rows and of files. It is handed the facts of files, and reads no data itself.
package sampling

import (
	"encoding/binary"
	"math"

	"tsthin/windowing"
)

// Method says which members of a group stay. Just one of its first four fields is set.
type Method struct {
	Random   int64
	First    int64
	Step     int64
	Fraction float64
	ByKey    bool // with Fraction: a key's text decides, not the member's number
	Seed     int64
}

// Users' fixtures depend on the three functions below, so they must never change. docs/sample.md spells them out.

func (m Method) groupSeed(key []byte, window string) uint64 {
	text := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, uint64(m.Seed)), uint32(len(key)))
	return windowing.Hash(append(append(text, key...), window...))
}

// chance is SplitMix64. No two members of a group draw the same number.
func chance(groupSeed uint64, number int64) uint64 {
	return windowing.Mix(groupSeed + uint64(number+1)*0x9e3779b97f4a7c15)
}

func (m Method) keyChance(key []byte) uint64 {
	return windowing.Mix(windowing.Hash(key) + windowing.Mix(uint64(m.Seed)))
}

// highestChance returns the greatest chance that Fraction keeps.
func (m Method) highestChance() uint64 {
	if m.Fraction >= 1 {
		return math.MaxUint64
	}
	return max(uint64(math.Ldexp(m.Fraction, 64)), 1) - 1
}

// lowest keeps the items with the lowest chances, as a heap with the highest on top.
type lowest[T any] struct {
	limit int64
	items []drawn[T]
}

type drawn[T any] struct {
	chance uint64
	item   T
}

// bar returns the greatest chance that would still get in.
func (l *lowest[T]) bar() uint64 {
	if int64(len(l.items)) < l.limit {
		return math.MaxUint64
	}
	return l.items[0].chance
}

// add takes a chance within the bar, and returns the item that had to go, if any.
func (l *lowest[T]) add(d drawn[T]) (gone T, full bool) {
	if int64(len(l.items)) < l.limit {
		l.items = append(l.items, d)
		for i := len(l.items) - 1; i > 0 && l.items[(i-1)/2].chance < l.items[i].chance; i = (i - 1) / 2 {
			l.items[i], l.items[(i-1)/2] = l.items[(i-1)/2], l.items[i]
		}
		return gone, false
	}
	gone, i := l.items[0].item, 0
	for child := 1; child < len(l.items); i, child = child, 2*child+1 {
		if child+1 < len(l.items) && l.items[child+1].chance > l.items[child].chance {
			child++
		}
		if l.items[child].chance < d.chance {
			break
		}
		l.items[i] = l.items[child]
	}
	l.items[i] = d
	return gone, true
}

// cutoff returns the greatest chance that Random keeps in a group of known size.
func (m Method) cutoff(groupSeed uint64, size int64) uint64 {
	if size <= m.Random {
		return math.MaxUint64
	}
	best := lowest[struct{}]{limit: m.Random}
	for number := range size {
		if c := chance(groupSeed, number); c <= best.bar() {
			best.add(drawn[struct{}]{chance: c})
		}
	}
	return best.bar()
}

// keeps decides for a member, given the greatest chance that stays.
func (m Method) keeps(groupSeed uint64, number int64, highest uint64) bool {
	switch {
	case m.First > 0:
		return number < m.First
	case m.Step > 0:
		return number%m.Step == 0
	}
	return chance(groupSeed, number) <= highest
}
