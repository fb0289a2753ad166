package series

import (
	"math/bits"
	"unsafe"

	"tsthin/internal/table"
)

// pairNumbers numbers pairs of small integers in the order that they first appear. The zero value is empty.
type pairNumbers struct {
	count int32
	slots []pairSlot // a hash table

	// While few pairs are possible, the grid has a cell for each. It saves the search, and takes less of the cache.
	grid       []int32 // a pair's number plus one, or zero
	secondBits int     // a row of the grid has 1<<secondBits cells
}

type pairSlot struct {
	first, second int32
	plusOne       int32 // the pair's number plus one, or zero in a free slot
}

const (
	maxGridCells = 64 << 10
	// slotsPerPair keeps the table sparse: a pair that is not in its first slot costs a wrong branch.
	slotsPerPair = 4
)

// size is the memory in bytes.
func (p *pairNumbers) size() int { return len(p.slots)*int(unsafe.Sizeof(pairSlot{})) + 4*len(p.grid) }

// numberAll replaces each of firsts with the number of its pair with the same item of seconds.
// The firsts are below firstCount, and the seconds below secondCount.
func (p *pairNumbers) numberAll(firsts, seconds []int32, firstCount, secondCount int) {
	if p.slots == nil {
		p.slots = make([]pairSlot, 1024)
	}
	p.fitGrid(firstCount, secondCount)
	seconds = seconds[:len(firsts)]
	if p.grid == nil {
		for i, first := range firsts {
			plusOne := p.slotOf(first, seconds[i]).plusOne
			if plusOne == 0 {
				plusOne = p.number(first, seconds[i]) + 1
			}
			firsts[i] = plusOne - 1
		}
		return
	}
	grid := p.grid
	shift := p.secondBits & 31
	for i, first := range firsts {
		cell := &grid[first<<shift|seconds[i]]
		if *cell == 0 {
			*cell = p.number(first, seconds[i]) + 1
		}
		firsts[i] = *cell - 1
	}
}

// fitGrid starts the grid afresh if it is too small, or drops it if it would get too large.
func (p *pairNumbers) fitGrid(firstCount, secondCount int) {
	secondBits := bits.Len(uint(secondCount - 1))
	cells := 1 << (bits.Len(uint(firstCount-1)) + secondBits)
	switch {
	case cells > maxGridCells:
		p.grid = nil
	case cells > len(p.grid):
		p.grid = table.MakeWritten[int32](cells)
		p.secondBits = secondBits
	}
}

// slotOf returns the slot that has a pair, or else the free one where it belongs.
func (p *pairNumbers) slotOf(first, second int32) *pairSlot {
	for i := (uint64(first)<<20 + uint64(second)) * 0x9e3779b97f4a7c15 >> 40; ; i++ {
		slot := &p.slots[i&uint64(len(p.slots)-1)]
		if slot.first == first && slot.second == second || slot.plusOne == 0 {
			return slot
		}
	}
}

// number returns the number of a pair, and adds the pair if it is new.
func (p *pairNumbers) number(first, second int32) int32 {
	slot := p.slotOf(first, second)
	if slot.plusOne != 0 {
		return slot.plusOne - 1
	}
	p.count++
	*slot = pairSlot{first: first, second: second, plusOne: p.count}
	if slotsPerPair*int(p.count) > len(p.slots) {
		p.grow()
	}
	return p.count - 1
}

func (p *pairNumbers) grow() {
	old := p.slots
	p.slots = table.MakeWritten[pairSlot](2 * len(old))
	for _, slot := range old {
		if slot.plusOne != 0 {
			*p.slotOf(slot.first, slot.second) = slot
		}
	}
}
