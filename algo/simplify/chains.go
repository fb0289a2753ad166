package simplify

import "tsthin/internal/table"

// link is a row in a chain. Chains share their beginnings, so the links of a beam form a tree, whose root is written already.
type link struct {
	parent  int32 // the previous link, or zero for a root; in a free link, the next free link
	holders int32 // how many children and anchors refer to it, as of the last sweep
	row     rowRef
}

// rowRef refers to a row that may yet be kept: by its index during its run, and after that by a copy in the pool.
type rowRef struct {
	index int32 // in the rows that are being fed; meaningless if held is set
	held  table.Held
}

// chains holds the links of all beams of a lane, and writes their rows. A link's id is its index in links.
// The id 0 means no link.
type chains struct {
	pool      *table.RowPool
	selection table.Selection
	links     []link
	firstFree int32 // the head of the list of free links
	// unswept lists the links that were added since the last sweep.
	// Most links are soon useless, so their holders are not counted until just before the sweep.
	unswept []int32

	rows   *table.Rows // the rows that are being fed
	isKept []bool      // for each of those rows
	picks  [1]table.Pick
}

// extend adds a link after parent for the row at index, and returns its id.
// The next sweep frees the link, unless it is retained.
func (c *chains) extend(parent int32, index int) int32 {
	id := c.firstFree
	if id == 0 {
		id = int32(len(c.links))
		c.links = append(c.links, link{})
	}
	added := &c.links[id]
	c.firstFree = added.parent
	added.parent = parent
	added.row.index = int32(index)
	c.unswept = append(c.unswept, id)
	return id
}

// retain adds a holder to a link. If the link had none, it becomes a holder of its parent in turn.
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
	for _, id := range c.unswept {
		if l := &c.links[id]; l.holders == 0 {
			l.parent = c.firstFree
			c.firstFree = id
		}
	}
	c.unswept = c.unswept[:0]
}

// release removes a holder from a link, and frees as much of the link's chain as nothing else holds.
func (c *chains) release(id int32) {
	for id != 0 {
		l := &c.links[id]
		l.holders--
		if l.holders > 0 {
			return
		}
		parent := l.parent
		c.releaseCopy(&l.row)
		l.parent = c.firstFree
		c.firstFree = id
		id = parent
	}
}

func (c *chains) ancestor(id int32, steps int) int32 {
	for range steps {
		id = c.links[id].parent
	}
	return id
}

// lastSharedLink returns the last link that a chain shares with all other chains of its tree. The holders must be up to date.
func (c *chains) lastSharedLink(id int32) int32 {
	shared := id
	for ; id != 0; id = c.links[id].parent {
		if c.links[id].holders > 1 {
			shared = id
		}
	}
	return shared
}

// writeUpTo writes the rows of a chain up to and including a link, and makes that link the root.
func (c *chains) writeUpTo(root int32) {
	for l := &c.links[root]; l.parent != 0; l = &c.links[l.parent] {
		c.keep(l.row)
	}
	l := &c.links[root]
	c.releaseCopy(&l.row)
	if l.holders > 0 {
		c.release(l.parent)
	}
	l.parent = 0
}

// copyRows copies a chain's unwritten rows into the pool, so that they outlast the run.
func (c *chains) copyRows(id int32) {
	for l := &c.links[id]; l.parent != 0 && l.row.held == 0; l = &c.links[l.parent] {
		l.row.held = c.hold(l.row)
	}
}

// firstUnwrittenPosition returns the position of a chain's first unwritten row, or table.NothingPending.
// It must be called between runs, when all such rows are in the pool.
func (c *chains) firstUnwrittenPosition(id int32) int64 {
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

// hold returns a new hold on a copy of the row in the pool.
func (c *chains) hold(row rowRef) table.Held {
	if row.held != 0 {
		return c.pool.Share(row.held)
	}
	return c.pool.Hold(c.rows, int(row.index))
}

func (c *chains) releaseCopy(row *rowRef) {
	if row.held != 0 {
		c.pool.Release(row.held)
		row.held = 0
	}
}

// keep writes a row. A copy in the pool is written at once. Any other row is only marked, and is written at the end of its run.
func (c *chains) keep(row rowRef) {
	if row.held == 0 {
		c.isKept[row.index] = true
		return
	}
	c.picks[0].Row = row.held
	c.selection.Select(nil, c.picks[:])
}
