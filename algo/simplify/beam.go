package simplify

import "math"

const (
	maxAnchors = 16 // slotSet and slotQueue are laid out for exactly this many.
	// Once a chain has maxChainLength rows that are not settled, its first half is settled: written for good.
	maxChainLength  = 8
	halfChainLength = maxChainLength / 2
	depthModulus    = 16 // a power of two above maxChainLength
)

// beam searches for the shortest chain of rows that holds the bound in some columns.
//
// An anchor's chain passes through the latest point that each column had at the anchor's row. So the latest anchor reaches any
// next row, and its chain can be written at any time, which is called closing the beam.
type beam struct {
	columns []*column
	anchors [maxAnchors]anchor // an anchor's index here is its slot
	time    int64              // the time of the latest anchor

	// An anchor's depth is the number of rows in its chain. The count wraps around, so only differences of depths matter.
	// byDepth and queueByDepth list the anchors of each depth, modulo depthModulus.
	// An anchor that is given up is removed only from live. It stays in the other lists until its slot is used again.
	depthOf      [maxAnchors]uint8
	byDepth      [depthModulus]slotSet
	queueByDepth [depthModulus]slotQueue
	live         slotSet // the anchors that have not been given up

	settledDepth uint8 // the depth of the last settled row
	latestSlot   uint8 // the slot of the latest anchor
	width        uint8 // how many anchors the beam may follow
}

type anchor struct {
	row     int64 // the row's number among the group's rows
	link    int32 // the last link of its chain
	halfway int32 // the link halfChainLength rows after the last settled row; meaningless if the chain is shorter
}

// start makes the columns' latest points, which must all be kept, the only anchor.
func (b *beam) start(r *reducer, row int64) {
	b.discard()
	b.time = math.MinInt64
	hasPositiveBound := false
	for _, c := range b.columns {
		c.beam = b
		hasPositiveBound = hasPositiveBound || c.bound > 0
		if c.hasPoint() {
			b.time = max(b.time, c.latest.time)
		}
	}
	b.width = maxAnchors
	if !hasPositiveBound && len(b.columns) == 1 {
		b.width = 2 // With a bound of zero, the longest segment is the best, and more anchors would only tie.
	}
	b.register(0, b.settledDepth)
	b.anchors[0] = anchor{row: row, link: r.extend(0, 0)}
	b.openCones(r)
}

// discard gives up all anchors.
func (b *beam) discard() { b.live = 0 }

// add makes the current row an anchor. row is its number in the group.
// Unless pinnedRow is zero, the anchor before it in its chain must be at pinnedRow or later.
func (b *beam) add(r *reducer, row, pinnedRow int64) {
	if r.current.time == b.time {
		// Rows that share a time are all kept, so no segment ends here.
		b.takePoints(r)
		b.start(r, row)
		return
	}
	reaching, ended := b.narrow(r)
	if pinnedRow > 0 {
		reaching &^= b.anchorsBefore(pinnedRow)
	}
	b.advance(r, row, r.current.index, reaching, ended)
	b.takePoints(r)
	b.time = r.current.time
	b.openCones(r)
}

// advance gives up the ended anchors, and makes a row the latest anchor, at the end of the shortest chain that reaches it.
// row is the row's number in the group, and index is its index in the rows that are being fed.
func (b *beam) advance(r *reducer, row int64, index int, reaching, ended slotSet) (slot int) {
	parent, depth := b.shortestChain(reaching)
	depth++
	link := r.extend(parent.link, index)
	halfway := parent.halfway
	if depth-b.settledDepth == halfChainLength {
		halfway = link
	}

	b.live &^= ended
	slot = (^b.live).first()
	if slot == int(b.width) {
		slot = b.leastPromising()
	}
	b.register(slot, depth)
	b.anchors[slot] = anchor{row: row, link: link, halfway: halfway}
	if depth-b.settledDepth == maxChainLength {
		b.settle(r)
	}
	return slot
}

// narrow narrows the cones with the points of the current row.
// It returns the anchors that reach this row, and the anchors that have ended, since they can reach no later row.
func (b *beam) narrow(r *reducer) (reaching, ended slotSet) {
	reaching = b.live
	for _, c := range b.columns {
		if !c.hasPointInRow || !c.hasPoint() {
			continue
		}
		if r.Heartbeat != Never {
			overdue := c.overdue(b.live, r.current.time, r.Heartbeat)
			reaching &^= overdue
			ended |= overdue
		}
		holding, empty := c.narrow(b.live&^ended, point{time: r.current.time, value: c.cell})
		reaching &= holding
		ended |= empty
	}
	return reaching, ended
}

// takePoints makes the points of the current row the latest points of their columns.
func (b *beam) takePoints(r *reducer) {
	for _, c := range b.columns {
		if c.hasPointInRow {
			c.latest.set(r.current.time, c.cell.Float, c.cell.Residual)
			c.latestRowNumber = r.current.number
		}
	}
}

// anchorsBefore returns the live anchors whose rows come before the given row.
func (b *beam) anchorsBefore(row int64) slotSet {
	var earlier slotSet
	for live := b.live; live != 0; live = live.rest() {
		if b.anchors[live.first()].row < row {
			earlier |= 1 << live.first()
		}
	}
	return earlier
}

// shortestChain returns the anchor of a set that has the shortest chain. A tie goes to the latest anchor.
func (b *beam) shortestChain(among slotSet) (best *anchor, depth uint8) {
	depth = b.settledDepth
	for b.byDepth[depth%depthModulus]&among == 0 {
		depth++
	}
	return &b.anchors[b.queueByDepth[depth%depthModulus].newest(among)], depth
}

// leastPromising returns the slot of the anchor to give up when the beam is full.
// That is the oldest anchor at the depth with the most anchors. A tie goes to the greater depth.
func (b *beam) leastPromising() int {
	var crowdedDepth uint8
	maxCount := 0
	uncounted := b.live
	for depth := b.settledDepth; uncounted != 0; depth++ {
		atDepth := b.byDepth[depth%depthModulus]
		uncounted &^= atDepth
		if count := atDepth.count(); count >= maxCount {
			maxCount = count
			crowdedDepth = depth
		}
	}
	return b.queueByDepth[crowdedDepth%depthModulus].at(maxCount - 1)
}

// register enters a slot as that of the latest anchor, and takes the slot's former anchor out of the lists by depth.
func (b *beam) register(slot int, depth uint8) {
	slot &= maxAnchors - 1
	formerDepth := b.depthOf[slot] % depthModulus
	b.byDepth[formerDepth] &^= 1 << slot
	b.queueByDepth[formerDepth] = b.queueByDepth[formerDepth].without(slot)
	b.byDepth[depth%depthModulus] |= 1 << slot
	b.queueByDepth[depth%depthModulus] = b.queueByDepth[depth%depthModulus].with(slot)
	b.depthOf[slot] = depth
	b.live |= 1 << slot
	b.latestSlot = uint8(slot)
}

// openCones gives the latest anchor a cone from each column's latest point.
func (b *beam) openCones(r *reducer) {
	for _, c := range b.columns {
		c.makeRoom(r, int(b.latestSlot))
		c.open(int(b.latestSlot), c.latest)
	}
}

// close writes the whole chain of the latest anchor, and gives up the other anchors.
func (b *beam) close(r *reducer) {
	r.writeUpTo(b.anchors[b.latestSlot].link)
	b.live &= 1 << b.latestSlot
	b.settledDepth = b.depthOf[b.latestSlot]
}

// settle writes the first half of the latest anchor's chain, and gives up the anchors whose chains begin otherwise.
func (b *beam) settle(r *reducer) {
	latest := &b.anchors[b.latestSlot]
	var agreeing slotSet
	for live := b.live; live != 0; live = live.rest() {
		if b.anchors[live.first()].halfway == latest.halfway {
			agreeing |= live &^ live.rest()
		}
	}
	// A chain that does not reach the halfway link cannot agree, whatever its halfway field says.
	for range halfChainLength {
		agreeing &^= b.byDepth[b.settledDepth%depthModulus]
		b.settledDepth++
	}
	b.live = agreeing
	latest.halfway = latest.link
	r.writeUpTo(r.ancestor(latest.link, halfChainLength))
}
