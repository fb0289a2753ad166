package parquet

import (
	"slices"

	"tsthin/internal/parquetrow"
	"tsthin/writers/internal/encode"
)

// unlimitedFile is a file of any size. It fills one row group while earlier ones are encoded, and writes them in order.
type unlimitedFile struct {
	file
	filling *group   // nil between two row groups
	pending []*group // those that are being encoded, oldest first
	err     error    // the first failure

	// These cover the pending groups too.
	rowsStarted int64
	anyMoved    bool

	reserved int64 // of the budget, for the pending groups beyond the first
}

// WantedBytes is zero, as the file gathers its row groups itself.
func (f *unlimitedFile) WantedBytes() int { return 0 }

// Write takes all rows.
func (f *unlimitedFile) Write(rows encode.Encoded) (int, error) {
	if rows.ColumnRows == 0 {
		rows.Columns = nil
		f.transpose(&rows)
	}
	offsets := make([]parquetrow.Offset, len(rows.Columns))
	for left := rows.ColumnRows; left > 0 && f.err == nil; {
		if f.filling == nil {
			f.filling = f.newGroup()
		}
		left -= f.filling.addColumns(rows.Columns, offsets, left)
		if f.filling.isFull() {
			f.endGroup()
		}
	}
	return rows.ColumnRows, f.err
}

// minOverlapBudget is the budget that has room to fill one row group while another is encoded.
const minOverlapBudget = 4 * groupSize

// endGroup starts to encode the group that was being filled, and writes as many groups as memory requires.
func (f *unlimitedFile) endGroup() {
	g := f.filling
	f.filling = nil
	f.anyMoved = f.anyMoved || f.labels.areMoved(g, f.rowsStarted)
	f.rowsStarted += g.rows
	g.moved = f.anyMoved
	g.startEncoding(f.writtenChunks(g), f.chunkEncoders, 0)
	f.pending = append(f.pending, g)
	if f.Threads <= 1 || f.Budget.Limit < minOverlapBudget || g.size > 2*groupSize {
		f.Settle()
	} else if !f.hasRoomForPending() {
		f.writeOldest()
	}
}

// hasRoomForPending reports whether all pending groups may stay in memory while the next is filled.
// One always may. More of them keep more cores busy, and take a small share of the budget.
func (f *unlimitedFile) hasRoomForPending() bool {
	const threadsPerGroup, budgetShare = 4, 8
	needed := int64(len(f.pending)-1) * groupSize
	if needed <= f.reserved {
		return true
	}
	isWorthwhile := len(f.pending) <= 1+f.Threads/threadsPerGroup && needed <= f.Budget.Limit/budgetShare
	if !isWorthwhile || f.Budget.Require(needed-f.reserved, "a row group") != nil {
		return false
	}
	f.reserved = needed
	return true
}

func (f *unlimitedFile) writeOldest() {
	g := f.pending[0]
	f.pending = slices.Delete(f.pending, 0, 1)
	defer f.recycle(g)
	err := g.wait()
	if f.err != nil {
		return
	}
	var entry []byte
	if err == nil {
		entry, _, err = f.describe(g)
	}
	if err == nil {
		err = f.writeGroup(g, entry)
	}
	f.err = err
}

// Settle implements encode.Lagging.
func (f *unlimitedFile) Settle() {
	for len(f.pending) > 0 {
		f.writeOldest()
	}
}

func (f *unlimitedFile) Close() error {
	if f.filling != nil && f.err == nil {
		f.endGroup()
	}
	f.Settle()
	f.Budget.Release(f.reserved)
	f.reserved = 0
	if f.err != nil {
		f.releaseFooter()
		return f.err
	}
	return f.file.Close()
}
