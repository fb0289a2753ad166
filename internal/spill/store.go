package spill

import (
	"context"
	"unsafe"

	"tsthin/internal/table"
)

// Store is the memory and the temporary file that all row logs of a run share.
//
// On disk a segment is its times, then each column's Near and Rest, then its
// origins, then its records, so that one column or one row can be read alone.
type Store struct {
	share       share
	file        scratch
	columns     int
	copies      []*segment
	loans       []loan // oldest first
	borrowed    int64  // the size of their batches
	spareViews  []*table.Rows
	spareStores []*table.RowBuffer
	recordSize  int64 // of late, to reserve before a copy is made
	times       []int64
	values      table.Numbers
}

// NewStore returns an empty shelf.
func NewStore(ctx context.Context, budget *Budget, lanes int) *Store {
	return &Store{share: share{budget: budget, ceiling: budget.Limit / 2 / int64(lanes)}, file: scratch{ctx: ctx, budget: budget}}
}

// NewLog returns an empty log on the shelf.
func (h *Store) NewLog() RowLog { return RowLog{shelf: h} }

// Err returns the first failure of the temporary file.
func (h *Store) Err() error { return h.file.failure() }

// Close gives back the memory and the temporary file.
func (h *Store) Close() {
	h.share.force(-h.share.held)
	h.file.close()
}

const (
	originSize   = int64(unsafe.Sizeof(table.StoredRow{}))
	rowOverhead  = originSize + 8 + 4
	spareCopies  = 4
	copyCost  = 320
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

func (h *Store) view(run *table.Rows) *table.Rows {
	view := pop(&h.spareViews)
	view.View(run, 0, run.Len)
	return view
}

func (h *Store) makeRoom(run *table.Rows, rows int) {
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

func (h *Store) admit(s *segment, columns int) {
	h.columns, s.copied, s.slot = columns, pop(&h.spareStores), len(h.copies)
	s.copied.Reset(columns, 0)
	h.copies = append(h.copies, s)
}

func (h *Store) charge(s *segment) {
	c := s.copied
	cost := copyCost + int64(cap(c.Records)) + int64(cap(c.Origins))*(rowOverhead+bytesPerCell*int64(h.columns))
	h.share.force(cost - s.cost)
	s.cost, h.recordSize = cost, int64(len(c.Records)/c.Len)
}

// drop frees whatever memory a segment has.
func (h *Store) drop(s *segment) {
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

func (h *Store) spill(s *segment) {
	c := s.copied
	s.offset = h.file.size
	h.file.write(table.BytesOf(c.Times))
	for _, column := range c.Numbers {
		h.file.write(table.BytesOf(column.Floats))
		if len(column.Residuals) == 0 {
			h.values.Residuals = table.Resize(h.values.Residuals, c.Len)
			clear(h.values.Residuals)
			column.Residuals = h.values.Residuals
		}
		h.file.write(table.BytesOf(column.Residuals))
	}
	h.file.write(table.BytesOf(c.Origins))
	h.file.write(c.Records)
	h.drop(s)
}

func (s *segment) columnOffset(column int) int64 {
	return s.offset + (s.end-s.first)*(8+bytesPerCell*int64(column))
}

func (h *Store) readPoints(s *segment, column, lo, hi int) ([]int64, table.Numbers, bool) {
	h.times = table.Resize(h.times, hi-lo)
	h.values = table.Numbers{Floats: table.Resize(h.values.Floats, hi-lo), Residuals: table.Resize(h.values.Residuals, hi-lo), HasNull: true}
	start := s.columnOffset(column)
	ok := h.file.readAt(table.BytesOf(h.times), s.offset+8*int64(lo)) &&
		h.file.readAt(table.BytesOf(h.values.Floats), start+8*int64(lo)) &&
		h.file.readAt(table.BytesOf(h.values.Residuals), start+8*(s.end-s.first)+2*int64(lo))
	return h.times, h.values, ok
}

func (h *Store) readRow(s *segment, i int, pool *table.RowPool) *table.Row {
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
