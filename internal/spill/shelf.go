package spill

import (
	"context"
	"unsafe"

	"tsthin/internal/table"
)

// Shelf is the memory and the temporary file that all row logs of a run share.
//
// On disk a segment is its times, then each column's Near and Rest, then its
// origins, then its records, so that one column or one row can be read alone.
type Shelf struct {
	share       share
	file        scratch
	columns     int
	copies      []*segment
	spareViews  []*table.Run
	spareStores []*table.Store
	recordSize  int64 // of late, to reserve before a copy is made
	times       []int64
	values      table.Numbers
}

// NewShelf returns an empty shelf.
func NewShelf(ctx context.Context, budget *Budget) *Shelf {
	return &Shelf{share: share{budget: budget, ceiling: budget.Limit / 2}, file: scratch{ctx: ctx, budget: budget}}
}

// NewLog returns an empty log on the shelf.
func (h *Shelf) NewLog() RowLog { return RowLog{shelf: h} }

// Err returns the first failure of the temporary file.
func (h *Shelf) Err() error { return h.file.failure() }

// Close gives back the memory and the temporary file.
func (h *Shelf) Close() {
	h.share.force(-h.share.held)
	h.file.close()
}

const (
	originSize   = int64(unsafe.Sizeof(table.StoredRow{}))
	rowOverhead  = originSize + 8 + 4
	spareCopies  = 4
	segmentCost  = 320
	bytesPerCell = 10
)

func pop[T any](spare *[]*T) *T {
	n := len(*spare)
	if n == 0 {
		return new(T)
	}
	item := (*spare)[n-1]
	*spare = (*spare)[:n-1]
	return item
}

func (h *Shelf) view(run *table.Run) *table.Run {
	view := pop(&h.spareViews)
	view.View(run, 0, run.Len)
	return view
}

func (h *Shelf) makeRoom(run *table.Run, rows int) {
	cost := int64(rows) * (rowOverhead + h.recordSize + bytesPerCell*int64(len(run.Numbers)))
	if h.share.grow(cost) {
		h.share.force(-cost) // The copy is charged at its true size.
		return
	}
	for len(h.copies) > 0 {
		h.spill(h.copies[len(h.copies)-1])
	}
	_ = h.file.flush() // Err reports it.
}

func (h *Shelf) admit(s *segment, columns int) {
	h.columns, s.copied, s.slot = columns, pop(&h.spareStores), len(h.copies)
	s.copied.Reset(columns, 0)
	h.copies = append(h.copies, s)
}

func (h *Shelf) charge(s *segment) {
	c := s.copied
	cost := segmentCost + int64(cap(c.Records)) + int64(cap(c.Origins))*(rowOverhead+bytesPerCell*int64(h.columns))
	h.share.force(cost - s.cost)
	s.cost, h.recordSize = cost, int64(len(c.Records)/c.Len)
}

// drop frees whatever memory a segment has.
func (h *Shelf) drop(s *segment) {
	if s.loan != nil {
		h.spareViews = append(h.spareViews, s.loan)
	}
	if s.copied != nil {
		last := h.copies[len(h.copies)-1]
		h.copies[s.slot], last.slot = last, s.slot
		h.copies = h.copies[:len(h.copies)-1]
		if len(h.spareStores) < spareCopies {
			h.spareStores = append(h.spareStores, s.copied)
		}
		h.share.force(-s.cost)
	}
	s.loan, s.copied, s.cost = nil, nil, 0
}

func (h *Shelf) spill(s *segment) {
	c := s.copied
	s.offset = h.file.size
	h.file.write(table.BytesOf(c.Times))
	for _, column := range c.Numbers {
		h.file.write(table.BytesOf(column.Near))
		if len(column.Rest) == 0 {
			h.values.Rest = table.Resize(h.values.Rest, c.Len)
			clear(h.values.Rest)
			column.Rest = h.values.Rest
		}
		h.file.write(table.BytesOf(column.Rest))
	}
	h.file.write(table.BytesOf(c.Origins))
	h.file.write(c.Records)
	h.drop(s)
}

func (s *segment) columnOffset(column int) int64 {
	return s.offset + (s.end-s.first)*(8+bytesPerCell*int64(column))
}

func (h *Shelf) readPoints(s *segment, column, lo, hi int) ([]int64, table.Numbers, bool) {
	h.times = table.Resize(h.times, hi-lo)
	h.values = table.Numbers{Near: table.Resize(h.values.Near, hi-lo), Rest: table.Resize(h.values.Rest, hi-lo), HasNull: true}
	start := s.columnOffset(column)
	ok := h.file.readAt(table.BytesOf(h.times), s.offset+8*int64(lo)) &&
		h.file.readAt(table.BytesOf(h.values.Near), start+8*int64(lo)) &&
		h.file.readAt(table.BytesOf(h.values.Rest), start+8*(s.end-s.first)+2*int64(lo))
	return h.times, h.values, ok
}

func (h *Shelf) readRow(s *segment, i int, pool *table.RowPool) *table.Row {
	var time [1]int64
	var origins [2]table.StoredRow // the row before, whose end is this one's start, and the row
	wanted, start := origins[:], s.columnOffset(h.columns)
	if i == 0 {
		wanted = origins[1:]
	}
	h.file.readAt(table.BytesOf(time[:]), s.offset+8*int64(i))
	h.file.readAt(table.BytesOf(wanted), start+originSize*int64(i+1-len(wanted)))
	own := origins[1]
	row := pool.New(own.Position)
	row.Time, row.Place = time[0], table.Place{Part: own.Part, Line: own.Line}
	row.Record = table.Resize(row.Record, int(own.End-origins[0].End))
	if !h.file.readAt(row.Record, start+originSize*(s.end-s.first)+int64(origins[0].End)) {
		row.Record = nil
	}
	return row
}
