package simplify

import "tsthin/internal/table"

// link is a row in a chain. Chains share their beginnings, so the links of a beam form a tree.
type link struct {
	parent  int32 // zero for a root, whose row is written; in a free link, the next free one
	holders int32 // its children and its anchor, as of the last sweep
	row     rowRef
}

// rowRef is a row of the run that is being fed or, once that has ended, a copy in the pool.
type rowRef struct {
	index int32
	held  table.Held
}

// chains holds the links of all beams of a lane, and writes their rows. Link zero stands for none.
type chains struct {
	pool      *table.RowPool
	selection table.Selection
	links     []link
	free      int32
	// Most links are soon of no use, so their holders are not counted at once. These have been added since the last sweep.
	added []int32

	rows   *table.Rows // that are being fed
	isKept []bool      // for each of them
	pick   [1]table.Pick
}

// extend returns a link after parent. It lasts until the next sweep, unless it is retained.
func (c *chains) extend(parent int32, index int) int32 {
	id := c.free
	if id == 0 {
		id = int32(len(c.links))
		c.links = append(c.links, link{})
	}
	added := &c.links[id]
	c.free = added.parent
	added.parent = parent
	added.row.index = int32(index)
	c.added = append(c.added, id)
	return id
}

// retain adds a hold on a link, and so on its chain.
func (c *chains) retain(id int32) {
	for ; id != 0; id = c.links[id].parent {
		c.links[id].holders++
		if c.links[id].holders > 1 {
			return
		}
	}
}

// sweep frees the links that were added and not retained.
func (c *chains) sweep() {
	for _, id := range c.added {
		if l := &c.links[id]; l.holders == 0 {
			l.parent = c.free
			c.free = id
		}
	}
	c.added = c.added[:0]
}

// release ends one hold on a link, and frees as much of its chain as nothing else holds.
func (c *chains) release(id int32) {
	for id != 0 {
		l := &c.links[id]
		l.holders--
		if l.holders > 0 {
			return
		}
		parent := l.parent
		c.forget(&l.row)
		l.parent = c.free
		c.free = id
		id = parent
	}
}

func (c *chains) ancestor(id int32, steps int) int32 {
	for range steps {
		id = c.links[id].parent
	}
	return id
}

// fork returns the last link that a chain shares with all others of its tree. Their holders must be up to date.
func (c *chains) fork(id int32) int32 {
	shared := id
	for ; id != 0; id = c.links[id].parent {
		if c.links[id].holders > 1 {
			shared = id
		}
	}
	return shared
}

// makeRoot writes the chain up to a link, and cuts it off there.
func (c *chains) makeRoot(root int32) {
	for l := &c.links[root]; l.parent != 0; l = &c.links[l.parent] {
		c.keep(l.row)
	}
	l := &c.links[root]
	c.forget(&l.row)
	if l.holders > 0 {
		c.release(l.parent)
	}
	l.parent = 0
}

// copyRows lets a chain outlast the run.
func (c *chains) copyRows(id int32) {
	for l := &c.links[id]; l.parent != 0 && l.row.held == 0; l = &c.links[l.parent] {
		l.row.held = c.hold(l.row)
	}
}

// earliest returns the position of a chain's first unwritten row. It is for use between runs.
func (c *chains) earliest(id int32) int64 {
	var first table.Held
	for l := &c.links[id]; l.parent != 0; l = &c.links[l.parent] {
		first = l.row.held
	}
	return c.position(first)
}

func (c *chains) position(held table.Held) int64 {
	if held == 0 {
		return table.NothingPending
	}
	return c.pool.Position(held)
}

func (c *chains) hold(row rowRef) table.Held {
	if row.held != 0 {
		return c.pool.Share(row.held)
	}
	return c.pool.Hold(c.rows, int(row.index))
}

func (c *chains) forget(row *rowRef) {
	if row.held != 0 {
		c.pool.Release(row.held)
		row.held = 0
	}
}

// keep writes a copied row at once, and marks any other to be written at the end of its run.
func (c *chains) keep(row rowRef) {
	if row.held == 0 {
		c.isKept[row.index] = true
		return
	}
	c.pick[0].Row = row.held
	c.selection.Select(nil, c.pick[:])
}
