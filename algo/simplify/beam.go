package simplify

import (
	"math"
	"slices"

	"tsthin/internal/simd"
)

const (
	mostAnchors = 16
	// Once a chain has longestChain unwritten rows, the first half of them is written, and its rivals are given up.
	longestChain = 8
)

// beam searches for the shortest chain of rows that holds the bound in some columns.
//
// An anchor's chain passes through the latest point that each column had at the anchor's row.
// So the latest anchor reaches any next row, and the beam can be closed at any time.
type beam struct {
	columns []*column
	anchors []anchor // by slot
	time    int64    // of the latest anchor

	live     slots
	byLength [longestChain + 1]slots // the live anchors, by the unwritten rows of their chains
	root     int32                   // the link of the last written row
	latest   int32                   // the link of the latest anchor
	length   int8                    // of its chain
	width    int8                    // the most anchors that it follows
}

type anchor struct {
	row  int64 // its number among the group's rows
	link int32
}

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
	b.open(r, anchor{row: row, link: b.root}, 0)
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
	b.open(r, anchor{row: row, link: id}, length+1)

	if b.length == longestChain {
		b.settle(r, longestChain/2)
	}
	for b.byLength[0] == 0 && r.links[b.root].holders == 1 {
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
			c.latest.time = r.now.time
			c.latest.value = c.cell
			c.latestRow = r.now.number
		}
	}
}

// shortest returns the anchor with the shortest chain, and the latest of equals, that is not before the row pinned.
func (b *beam) shortest(among slots, pinned int64) (slot, length int) {
	for ; ; length++ {
		if equals := b.byLength[length] & among; equals != 0 {
			latest := int64(-1)
			for ; equals != 0; equals = equals.rest() {
				latest = max(latest, b.age(equals.first()))
			}
			if latest/mostAnchors >= pinned {
				return int(latest % mostAnchors), length
			}
		}
	}
}

// age packs an anchor's row and its slot, so that the earliest and the latest are found without branches.
func (b *beam) age(slot int) int64 { return b.anchors[slot].row*mostAnchors + int64(slot) }

// leastPromising returns the oldest anchor of the length that has the most. Of two such lengths it takes the greater.
func (b *beam) leastPromising() int {
	var crowd slots
	most := 0
	for rest, length := b.live, 0; rest != 0; length++ {
		equals := b.byLength[length]
		rest &^= equals
		if count := equals.count(); count >= most {
			most = count
			crowd = equals
		}
	}
	oldest := int64(math.MaxInt64)
	for ; crowd != 0; crowd = crowd.rest() {
		oldest = min(oldest, b.age(crowd.first()))
	}
	return int(oldest % mostAnchors)
}

// open adds the latest anchor, with a cone from each column's latest point.
func (b *beam) open(r *reducer, a anchor, length int) {
	slot := (^b.live).first()
	if slot == len(b.anchors) {
		b.grow(r)
	}
	b.anchors[slot] = a
	b.live |= 1 << slot
	b.byLength[length] |= 1 << slot
	b.latest = a.link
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
	if some == 0 {
		return
	}
	b.live &^= some
	for length := range b.byLength {
		b.byLength[length] &^= some
	}
	for ; some != 0; some = some.rest() {
		r.release(b.anchors[some.first()].link)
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
	for length, equals := range b.byLength {
		for ; equals != 0; equals = equals.rest() {
			if slot := equals.first(); length < rows || r.ancestor(b.anchors[slot].link, length-rows) != root {
				rivals |= 1 << slot
			}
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
	moved := copy(b.byLength[:], b.byLength[rows:])
	clear(b.byLength[moved:])
}
