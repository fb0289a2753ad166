package simplify

import (
	"math"
)

const (
	maxAnchors = 16 // The slots and queues are laid out for exactly this many.
	// Once a chain has longestChain rows that are not settled, the first half of them is, and its rivals are given up.
	longestChain = 8
	halfChain    = longestChain / 2
	depths       = 16 // a power of two above longestChain
)

// beam searches for the shortest chain of rows that holds the bound in some columns.
//
// An anchor's chain passes through the latest point that each column had at the anchor's row.
// So the latest anchor reaches any next row, and the beam can be closed at any time.
type beam struct {
	columns []*column
	anchors [maxAnchors]anchor // by slot
	time    int64              // of the latest anchor

	// The anchors are filed by depth: the number of rows in their chains, modulo depths.
	// One that is given up only leaves live, and stays filed until its slot is used again.
	depthOf  [maxAnchors]uint8
	byDepth  [depths]slots
	arrivals [depths]queue
	live     slots

	settled uint8 // the depth of the last settled row
	latest  uint8 // the slot of the latest anchor
	width   uint8 // the most anchors that it follows
}

type anchor struct {
	row     int64 // its number among the group's rows
	link    int32
	halfway int32 // the link at which its chain would be settled; void if that is too short
}

// start makes the columns' latest points, which must all be kept, the only anchor.
func (b *beam) start(r *reducer, row int64) {
	b.discard()
	b.time = math.MinInt64
	hasRoom := false
	for _, c := range b.columns {
		c.beam = b
		hasRoom = hasRoom || c.bound > 0
		if c.hasPoint() {
			b.time = max(b.time, c.latest.time)
		}
	}
	b.width = maxAnchors
	if !hasRoom && len(b.columns) == 1 {
		b.width = 2 // On an exact line the longest segment is the best, and more cones would only tie.
	}
	b.file(0, b.settled)
	b.anchors[0] = anchor{row: row, link: r.extend(0, 0)}
	b.openCones(r)
}

// discard gives up all anchors.
func (b *beam) discard() { b.live = 0 }

// add takes the current row. Its chain has to pass through an anchor of the row pinned, or of a later one.
func (b *beam) add(r *reducer, row, pinned int64) {
	if r.now.time == b.time {
		// Rows that share a time are all kept, so no segment ends here.
		b.takePoints(r)
		b.start(r, row)
		return
	}
	reaching, ended := b.narrow(r)
	if pinned > 0 {
		reaching &^= b.before(pinned)
	}
	b.advance(r, row, r.now.index, reaching, ended)
	b.takePoints(r)
	b.time = r.now.time
	b.openCones(r)
}

// advance drops the anchors that have ended, and makes a row the latest anchor, after the best of those that reach it.
func (b *beam) advance(r *reducer, row int64, index int, reaching, ended slots) (slot int) {
	parent, depth := b.shortest(reaching)
	depth++
	link := r.extend(parent.link, index)
	halfway := parent.halfway
	if depth-b.settled == halfChain {
		halfway = link
	}

	b.live &^= ended
	slot = (^b.live).first()
	if slot == int(b.width) {
		slot = b.minPromising()
	}
	b.file(slot, depth)
	b.anchors[slot] = anchor{row: row, link: link, halfway: halfway}
	if depth-b.settled == longestChain {
		b.settle(r)
	}
	return slot
}

// narrow returns the anchors from which a segment can end at the current row, and those from which no later one can.
func (b *beam) narrow(r *reducer) (reaching, ended slots) {
	reaching = b.live
	for _, c := range b.columns {
		if !c.isInRow || !c.hasPoint() {
			continue
		}
		if r.Heartbeat != Never {
			overdue := c.overdue(b.live, r.now.time, r.Heartbeat)
			reaching &^= overdue
			ended |= overdue
		}
		holding, empty := c.narrow(b.live&^ended, point{time: r.now.time, value: c.cell})
		reaching &= holding
		ended |= empty
	}
	return reaching, ended
}

func (b *beam) takePoints(r *reducer) {
	for _, c := range b.columns {
		if c.isInRow {
			c.latest.set(r.now.time, c.cell.Float, c.cell.Residual)
			c.latestRow = r.now.number
		}
	}
}

// before returns the anchors of earlier rows.
func (b *beam) before(row int64) slots {
	var earlier slots
	for live := b.live; live != 0; live = live.rest() {
		if b.anchors[live.first()].row < row {
			earlier |= 1 << live.first()
		}
	}
	return earlier
}

// shortest returns the anchor with the shortest chain, and the latest of equals.
func (b *beam) shortest(among slots) (best *anchor, depth uint8) {
	depth = b.settled
	for b.byDepth[depth%depths]&among == 0 {
		depth++
	}
	return &b.anchors[b.arrivals[depth%depths].newest(among)], depth
}

// minPromising returns the oldest anchor of the length that has the most. Of two such lengths it takes the greater.
// The beam must be full.
func (b *beam) minPromising() int {
	var crowded uint8
	most := 0
	rest := b.live
	for depth := b.settled; rest != 0; depth++ {
		equals := b.byDepth[depth%depths]
		rest &^= equals
		if count := equals.count(); count >= most {
			most = count
			crowded = depth
		}
	}
	return b.arrivals[crowded%depths].at(most - 1)
}

// file gives a slot to the latest anchor.
func (b *beam) file(slot int, depth uint8) {
	slot &= maxAnchors - 1
	former := b.depthOf[slot] % depths
	b.byDepth[former] &^= 1 << slot
	b.arrivals[former] = b.arrivals[former].without(slot)
	b.byDepth[depth%depths] |= 1 << slot
	b.arrivals[depth%depths] = b.arrivals[depth%depths].with(slot)
	b.depthOf[slot] = depth
	b.live |= 1 << slot
	b.latest = uint8(slot)
}

// openCones gives the latest anchor a cone from each column's latest point.
func (b *beam) openCones(r *reducer) {
	for _, c := range b.columns {
		c.makeRoom(r, int(b.latest))
		c.open(int(b.latest), c.latest)
	}
}

// close writes the whole chain of the latest anchor, and gives up the others.
func (b *beam) close(r *reducer) {
	r.makeRoot(b.anchors[b.latest].link)
	b.live &= 1 << b.latest
	b.settled = b.depthOf[b.latest]
}

// settle writes the first half of the latest anchor's chain, and gives up the anchors whose chains begin otherwise.
func (b *beam) settle(r *reducer) {
	latest := &b.anchors[b.latest]
	var followers slots
	for live := b.live; live != 0; live = live.rest() {
		if b.anchors[live.first()].halfway == latest.halfway {
			followers |= live &^ live.rest()
		}
	}
	for range halfChain {
		followers &^= b.byDepth[b.settled%depths]
		b.settled++
	}
	b.live = followers
	latest.halfway = latest.link
	r.makeRoot(r.ancestor(latest.link, halfChain))
}
