package sampling

import (
	"encoding/binary"
	"math"
	"slices"

	"tsthin/internal/stablehash"
)

// Method says which members of a group stay. Exactly one of Random, First, Last, Step and Fraction is set.
type Method struct {
	Random   int64   // keep this many members, at random
	First    int64   // keep this many from the start
	Last     int64   // keep this many from the end
	Step     int64   // keep every Step-th member, starting with the first
	Fraction float64 // keep each with this probability
	ByKey    bool    // with Fraction: the chance comes from a key's text, and not from the member's number
	Invert   bool    // keep the members that would not stay
	Seed     int64
}

// Users' fixtures depend on the three functions below, so they must never change. docs/sample.md spells them out.

// groupSeed gives each series, and each of its windows, its own sequence of chances.
func (m Method) groupSeed(key []byte, window string) uint64 {
	hashed := binary.LittleEndian.AppendUint64(nil, uint64(m.Seed))
	hashed = binary.LittleEndian.AppendUint32(hashed, uint32(len(key)))
	hashed = append(hashed, key...)
	hashed = append(hashed, window...)
	return stablehash.Hash(hashed)
}

// chance is the random number that a member of a group draws; the lowest chances stay.
// It is SplitMix64, so no two members draw the same one.
func chance(groupSeed uint64, member int64) uint64 {
	return stablehash.Mix(groupSeed + uint64(member+1)*0x9e3779b97f4a7c15)
}

// keyChance is the chance that all rows with this key share.
func (m Method) keyChance(key []byte) uint64 {
	return stablehash.Mix(stablehash.Hash(key) + stablehash.Mix(uint64(m.Seed)))
}

// highestFractionChance returns the greatest chance that Fraction keeps.
func (m Method) highestFractionChance() uint64 {
	if m.Fraction >= 1 {
		return math.MaxUint64
	}
	return max(uint64(math.Ldexp(m.Fraction, 64)), 1) - 1
}

// lowestDraws keeps up to limit items: those with the lowest chances. It is a heap with the highest of those chances on top.
type lowestDraws[T any] struct {
	limit int64
	items []drawn[T]
}

type drawn[T any] struct {
	chance uint64
	item   T
}

// highestAdmitted returns the greatest chance with which an item would still get into the heap.
func (l *lowestDraws[T]) highestAdmitted() uint64 {
	if int64(len(l.items)) < l.limit {
		return math.MaxUint64
	}
	return l.items[0].chance
}

// add takes an item whose chance is at most highestAdmitted(). If the heap was full, it returns the item that it has evicted.
func (l *lowestDraws[T]) add(d drawn[T]) (evicted T, wasFull bool) {
	if int64(len(l.items)) < l.limit {
		l.push(d)
		var none T
		return none, false
	}
	top := l.items[0]
	l.replaceTop(d)
	return top.item, true
}

func (l *lowestDraws[T]) push(d drawn[T]) {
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

func (l *lowestDraws[T]) replaceTop(d drawn[T]) {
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

// highestRandomChance returns the greatest chance that Random keeps in a group of known size.
func (m Method) highestRandomChance(groupSeed uint64, size int64) uint64 {
	if size <= m.Random {
		return math.MaxUint64
	}
	// Chances are uniform, so there is no need to sort them all. A threshold is set so that slightly more than Random chances
	// are expected below it. Three standard deviations more are nearly always enough. If not, the threshold doubles.
	expected := float64(m.Random) + 3*math.Sqrt(float64(m.Random))
	for ; ; expected *= 2 {
		highest := Method{Fraction: expected / float64(size)}.highestFractionChance()
		var candidates []uint64
		for member := range size {
			if c := chance(groupSeed, member); c <= highest {
				candidates = append(candidates, c)
			}
		}
		if int64(len(candidates)) >= m.Random {
			slices.Sort(candidates)
			return candidates[m.Random-1]
		}
	}
}

// picks reports whether a member of a group of known size stays. highest is the greatest chance that stays.
// Invert is left to the caller.
func (m Method) picks(groupSeed uint64, member, size int64, highest uint64) bool {
	switch {
	case m.First > 0:
		return member < m.First
	case m.Last > 0:
		return member >= size-m.Last
	case m.Step > 0:
		return member%m.Step == 0
	}
	return chance(groupSeed, member) <= highest
}
