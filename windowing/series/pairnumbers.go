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

	// While few pairs are possible, grid caches their numbers, with a cell for each possible pair. Otherwise it is nil.
	// It saves the search in slots, and takes less of the processor's cache.
	grid       []int32 // a pair's number plus one, or zero
	secondBits int     // a row of the grid has 1<<secondBits cells
}

type pairSlot struct {
	first, second int32
	numberPlusOne int32 // zero in a free slot
}

const (
	maxGridCells = 64 << 10
	// slotsPerPair keeps the table sparse: a pair that is not in its first slot costs a mispredicted branch.
	slotsPerPair = 4
)

// size is the memory in bytes.
func (p *pairNumbers) size() int { return len(p.slots)*int(unsafe.Sizeof(pairSlot{})) + 4*len(p.grid) }

// numberAll replaces each firsts[i] with the number of the pair (firsts[i], seconds[i]).
// The firsts must be below firstCount, and the seconds below secondCount.
func (p *pairNumbers) numberAll(firsts, seconds []int32, firstCount, secondCount int) {
	if p.slots == nil {
		p.slots = make([]pairSlot, 1024)
	}
	p.fitGrid(firstCount, secondCount)
	seconds = seconds[:len(firsts)]
	if p.grid == nil {
		for i, first := range firsts {
			numberPlusOne := p.slotOf(first, seconds[i]).numberPlusOne
			if numberPlusOne == 0 {
				numberPlusOne = p.number(first, seconds[i]) + 1
			}
			firsts[i] = numberPlusOne - 1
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
		if slot.first == first && slot.second == second || slot.numberPlusOne == 0 {
			return slot
		}
	}
}

// number returns the number of a pair, and adds the pair if it is new.
func (p *pairNumbers) number(first, second int32) int32 {
	slot := p.slotOf(first, second)
	if slot.numberPlusOne != 0 {
		return slot.numberPlusOne - 1
	}
	p.count++
	*slot = pairSlot{first: first, second: second, numberPlusOne: p.count}
	if slotsPerPair*int(p.count) > len(p.slots) {
		p.grow()
	}
	return p.count - 1
}

func (p *pairNumbers) grow() {
	old := p.slots
	p.slots = table.MakeWritten[pairSlot](2 * len(old))
	for _, slot := range old {
		if slot.numberPlusOne != 0 {
			*p.slotOf(slot.first, slot.second) = slot
		}
	}
}
