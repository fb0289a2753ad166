package simplify

import (
	"math"
	"slices"

	"tsthin/internal/simd"
)

const (
	mostAnchors = 16 // The slots and queues are laid out for exactly this many.
	// Once a chain has longestChain unwritten rows, the first half of them is written, and its rivals are given up.
	longestChain = 8
	depths       = 16 // a power of two above longestChain
)

// beam searches for the shortest chain of rows that holds the bound in some columns.
//
// An anchor's chain passes through the latest point that each column had at the anchor's row.
// So the latest anchor reaches any next row, and the beam can be closed at any time.
type beam struct {
	columns []*column
	anchors []anchor // by slot
	time    int64    // of the latest anchor

	// The live anchors are filed by depth: the number of rows in their chains, written or not, modulo depths.
	byDepth   [depths]slots
	arrivals  [depths]queue
	live      slots
	rootDepth uint8

	root   int32 // the link of the last written row
	latest int32 // the link of the latest anchor
	length int8  // the unwritten rows of its chain
	width  int8  // the most anchors that it follows
}

type anchor struct {
	row   int64 // its number among the group's rows
	link  int32
	depth uint8
}

// depth returns where the anchors are filed whose chains have so many unwritten rows.
func (b *beam) depth(length int) uint8 { return (b.rootDepth + uint8(length)) % depths }

// start makes the columns' latest points, which must all be kept, the only anchor.
func (b *beam) start(r *reducer, row int64) {
	b.discard(r)
	b.time = math.MinInt64
	hasRoom := false
	for _, c := range b.columns {
		c.beam = b
		hasRoom = hasRoom || c.bound > 0
		if c.hasPoint() {
			b.time = max(b.time, c.latest.time)
		}
	}
	b.width = mostAnchors
	if !hasRoom && len(b.columns) == 1 {
		b.width = 2 // On an exact line the longest segment is the best, and more cones would only tie.
	}
	b.root = r.extend(0, 0)
	b.open(r, row, b.root, 0)
}

// discard gives up all anchors.
func (b *beam) discard(r *reducer) { b.drop(r, b.live) }

// add takes the current row. Its chain has to pass through an anchor of the row pinned, or of a later one.
func (b *beam) add(r *reducer, row, pinned int64) {
	if r.now.time == b.time {
		// Rows that share a time are all kept, so no segment ends here.
		b.takePoints(r)
		b.start(r, row)
		return
	}
	reaching, ended := b.narrow(r)
	parent, length := b.shortest(reaching, pinned)
	id := r.extend(b.anchors[parent].link, r.now.index)
	b.drop(r, ended)
	if b.live.count() == int(b.width) {
		b.drop(r, 1<<b.leastPromising())
	}
	b.takePoints(r)
	b.time = r.now.time
	b.open(r, row, id, length+1)

	if b.length == longestChain {
		b.settle(r, longestChain/2)
	}
	for b.byDepth[b.depth(0)] == 0 && r.links[b.root].holders == 1 {
		b.advance(r, r.ancestor(b.latest, int(b.length)-1), 1)
	}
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

// shortest returns the anchor with the shortest chain, and the latest of equals, that is not before the row pinned.
func (b *beam) shortest(among slots, pinned int64) (slot, length int) {
	for ; ; length++ {
		depth := b.depth(length)
		equals := b.byDepth[depth] & among
		if equals == 0 {
			continue
		}
		arrivals := b.arrivals[depth]
		for equals>>arrivals.at(0)&1 == 0 {
			arrivals >>= slotBits
		}
		slot = arrivals.at(0)
		if b.anchors[slot].row >= pinned {
			return slot, length
		}
	}
}

// leastPromising returns the oldest anchor of the length that has the most. Of two such lengths it takes the greater.
func (b *beam) leastPromising() int {
	var crowded uint8
	most := 0
	rest := b.live
	for length := 0; rest != 0; length++ {
		depth := b.depth(length)
		rest &^= b.byDepth[depth]
		if count := b.byDepth[depth].count(); count >= most {
			most = count
			crowded = depth
		}
	}
	return b.arrivals[crowded%depths].at(most - 1)
}

// open adds the latest anchor, with a cone from each column's latest point.
func (b *beam) open(r *reducer, row int64, link int32, length int) {
	slot := (^b.live).first()
	if slot == len(b.anchors) {
		b.grow(r)
	}
	depth := b.depth(length)
	b.anchors[slot] = anchor{row: row, link: link, depth: depth}
	b.live |= 1 << slot
	b.byDepth[depth] |= 1 << slot
	b.arrivals[depth] = b.arrivals[depth].with(slot)
	b.latest = link
	b.length = int8(length)
	for _, c := range b.columns {
		c.open(slot, c.latest)
	}
}

// grow makes room for a block of anchors. It allocates no more, since there may be very many series.
func (b *beam) grow(r *reducer) {
	b.anchors = slices.Concat(b.anchors, make([]anchor, simd.ConesPerBlock))
	for _, c := range b.columns {
		if len(c.blocks)*simd.ConesPerBlock < len(b.anchors) {
			c.blocks = slices.Concat(c.blocks, make([]simd.Cones, 1))
			r.stateSize += blockSize
		}
	}
}

func (b *beam) drop(r *reducer, some slots) {
	b.live &^= some
	for ; some != 0; some = some.rest() {
		slot := some.first()
		a := &b.anchors[slot]
		b.byDepth[a.depth%depths] &^= some
		b.arrivals[a.depth%depths] = b.arrivals[a.depth%depths].without(slot)
		r.release(a.link)
	}
}

// close writes the whole chain of the latest anchor.
func (b *beam) close(r *reducer) {
	if b.length > 0 {
		b.settle(r, int(b.length))
	}
}

// settle writes the first rows of the latest anchor's chain, and drops the anchors whose chains begin otherwise.
func (b *beam) settle(r *reducer, rows int) {
	root := r.ancestor(b.latest, int(b.length)-rows)
	var rivals slots
	for live := b.live; live != 0; live = live.rest() {
		a := b.anchors[live.first()]
		length := int((a.depth - b.rootDepth) % depths)
		if length < rows || r.ancestor(a.link, length-rows) != root {
			rivals |= 1 << live.first()
		}
	}
	b.drop(r, rivals)
	b.advance(r, root, rows)
}

// advance writes so many rows, up to a link that all chains pass through.
func (b *beam) advance(r *reducer, root int32, rows int) {
	r.makeRoot(root)
	b.root = root
	b.length -= int8(rows)
	b.rootDepth = b.depth(rows)
}
