// Package sampling takes repeatable subsets of rows and of files. It is handed the facts of files, and reads no data itself.
package sampling

import (
	"encoding/binary"
	"math"
	"slices"

	"tsthin/internal/stablehash"
)

// Method says which members of a group stay. Exactly one of Random, First, Last, Step and Fraction is set.
type Method struct {
	Random   int64   // keep so many, at random
	First    int64   // keep so many from the start
	Last     int64   // keep so many from the end
	Step     int64   // keep one in so many
	Fraction float64 // keep each with this probability
	ByKey    bool    // with Fraction: a key's text decides, not the member's number
	Invert   bool    // keep the members that would not stay
	Seed     int64
}

// Users' fixtures depend on the three functions below, so they must never change. docs/sample.md spells them out.

// groupSeed gives each series, and each of its windows, its own sequence of chances.
func (m Method) groupSeed(key []byte, window string) uint64 {
	text := binary.LittleEndian.AppendUint64(nil, uint64(m.Seed))
	text = binary.LittleEndian.AppendUint32(text, uint32(len(key)))
	text = append(text, key...)
	text = append(text, window...)
	return stablehash.Hash(text)
}

// chance is the random number that a member of a group draws; the lowest chances stay.
// It is SplitMix64, so no two members draw the same one.
func chance(groupSeed uint64, number int64) uint64 {
	return stablehash.Mix(groupSeed + uint64(number+1)*0x9e3779b97f4a7c15)
}

// keyChance is the chance that all rows with this key share.
func (m Method) keyChance(key []byte) uint64 {
	return stablehash.Mix(stablehash.Hash(key) + stablehash.Mix(uint64(m.Seed)))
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

// add takes an item whose chance is at most bar(). If the heap was full, it returns the item that made room.
func (l *lowest[T]) add(d drawn[T]) (evicted T, wasFull bool) {
	if int64(len(l.items)) < l.limit {
		l.push(d)
		var none T
		return none, false
	}
	top := l.items[0]
	l.replaceTop(d)
	return top.item, true
}

func (l *lowest[T]) push(d drawn[T]) {
	l.items = append(l.items, d)
	i := len(l.items) - 1
	for i > 0 {
		parent := (i - 1) / 2
		if l.items[parent].chance >= d.chance {
			break
		}
		l.items[i] = l.items[parent]
		i = parent
	}
	l.items[i] = d
}

func (l *lowest[T]) replaceTop(d drawn[T]) {
	i := 0
	for 2*i+1 < len(l.items) {
		child := 2*i + 1
		if child+1 < len(l.items) && l.items[child+1].chance > l.items[child].chance {
			child++
		}
		if l.items[child].chance < d.chance {
			break
		}
		l.items[i] = l.items[child]
		i = child
	}
	l.items[i] = d
}

// cutoff returns the greatest chance that Random keeps in a group of known size.
func (m Method) cutoff(groupSeed uint64, size int64) uint64 {
	if size <= m.Random {
		return math.MaxUint64
	}
	// Chances are uniform, so only those below a little more than the sample's share need to be sorted.
	// Three standard deviations more are nearly always enough.
	expected := float64(m.Random) + 3*math.Sqrt(float64(m.Random))
	for ; ; expected *= 2 {
		highest := Method{Fraction: expected / float64(size)}.highestChance()
		var candidates []uint64
		for number := range size {
			if c := chance(groupSeed, number); c <= highest {
				candidates = append(candidates, c)
			}
		}
		if int64(len(candidates)) >= m.Random {
			slices.Sort(candidates)
			return candidates[m.Random-1]
		}
	}
}

// picks decides for a member of a group of known size, given the greatest chance that stays. It does not apply Invert.
func (m Method) picks(groupSeed uint64, number, size int64, highest uint64) bool {
	switch {
	case m.First > 0:
		return number < m.First
	case m.Last > 0:
		return number >= size-m.Last
	case m.Step > 0:
		return number%m.Step == 0
	}
	return chance(groupSeed, number) <= highest
}
