package simplify

import "math/bits"

// slotQueue lists up to 16 slots in the order in which they were added.
// Each slot takes four bits, and the newest the lowest four.
// For example, adding 3, 7 and 2 gives 0x372.
type slotQueue uint64

const slotBits = 4

func (q slotQueue) with(slot int) slotQueue { return q<<slotBits | slotQueue(slot) }

// at returns the slot after which newerCount others were added. So at(0) is the newest.
func (q slotQueue) at(newerCount int) int {
	return int(q >> (uint(newerCount) * slotBits % 64) % maxAnchors)
}

// newest returns the newest slot that is in a set. The queue must hold at least one slot of the set.
func (q slotQueue) newest(among slotSet) int {
	for among>>q.at(0)&1 == 0 {
		q >>= slotBits
	}
	return q.at(0)
}

// without removes a slot, if it is in the queue.
func (q slotQueue) without(slot int) slotQueue {
	const ones = 0x1111_1111_1111_1111
	differences := q ^ slotQueue(slot)*ones // The four bits that held the slot are now zero.
	// When 1 is subtracted from every four bits, the lowest four that are all zero are the first to borrow.
	borrows := (differences - ones) &^ differences & (ones << (slotBits - 1))
	newerMask := slotQueue(1)<<(bits.TrailingZeros64(uint64(borrows))&^(slotBits-1)) - 1
	return q&newerMask | q>>slotBits&^newerMask
}
