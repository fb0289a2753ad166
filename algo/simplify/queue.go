package simplify

import "math/bits"

// queue lists up to 16 slots in the order of their coming. Each takes four bits, and the newest the lowest four.
type queue uint64

const slotBits = 4

func (q queue) with(slot int) queue { return q<<slotBits | queue(slot) }

// at returns the slot that has so many newer ones.
func (q queue) at(newer int) int { return int(q >> (uint(newer) * slotBits % 64) % maxAnchors) }

// newest returns the newest of some slots. One of them must be in the queue.
func (q queue) newest(among slots) int {
	for among>>q.at(0)&1 == 0 {
		q >>= slotBits
	}
	return q.at(0)
}

// without removes a slot, if it is in the queue.
func (q queue) without(slot int) queue {
	const ones = 0x1111_1111_1111_1111
	differences := q ^ queue(slot)*ones
	// The lowest four bits that are all zero are the first to borrow.
	borrows := (differences - ones) &^ differences & (ones << (slotBits - 1))
	newer := queue(1)<<(bits.TrailingZeros64(uint64(borrows))&^(slotBits-1)) - 1
	return q&newer | q>>slotBits&^newer
}
