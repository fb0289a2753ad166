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
	pending []*group // the groups that are being encoded or wait to be written, oldest first
	err     error    // the first failure

	// These are like file.rows and file.moved, but include the pending groups.
	rowsStarted int64
	anyRowMoved bool

	reserved int64 // the bytes that are charged to the budget for the pending groups beyond the first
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

// minOverlapBudget is the least memory budget under which one row group is filled while another is encoded.
const minOverlapBudget = 4 * groupSize

// endGroup starts to encode the group that was being filled, and writes as many groups as memory requires.
func (f *unlimitedFile) endGroup() {
	g := f.filling
	f.filling = nil
	f.anyRowMoved = f.anyRowMoved || f.labels.showMovedRows(g, f.rowsStarted)
	f.rowsStarted += g.rows
	g.moved = f.anyRowMoved
	g.startEncoding(f.writtenChunks(g), f.chunkEncoders, noLimit)
	f.pending = append(f.pending, g)
	mayOverlap := f.Threads > 1 && f.Budget.Limit >= minOverlapBudget && g.size <= 2*groupSize
	if !mayOverlap {
		f.Settle()
	} else if !f.reserveForPending() {
		f.writeOldest()
	}
}

// reserveForPending charges the budget for the pending groups, and reports whether they may all stay in memory while the
// next is filled. One group always may, free of charge.
// Further ones keep more cores busy, but get only a small share of the budget.
func (f *unlimitedFile) reserveForPending() bool {
	const threadsPerGroup, budgetDivisor = 4, 8
	needed := int64(len(f.pending)-1) * groupSize
	if needed <= f.reserved {
		return true
	}
	isWorthwhile := len(f.pending) <= 1+f.Threads/threadsPerGroup && needed <= f.Budget.Limit/budgetDivisor
	if !isWorthwhile || f.Budget.Require(needed-f.reserved, "a row group") != nil {
		return false
	}
	f.reserved = needed
	return true
}

// writeOldest waits until the oldest pending group is encoded, and writes it. After a failure it only waits.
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
		entry, _, err = f.footerEntry(g)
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
