package spill

import (
	"context"
	"unsafe"

	"tsthin/internal/table"
)

// Store has the row logs of one lane's series, and the memory and the temporary file that they share.
// It belongs to the lane's goroutine.
type Store struct {
	logs    table.BySeries[logState]
	columns int // how many columns of Numbers the rows have

	share        share
	used         int64       // what the logs take of the share
	logsInMemory []*logState // the logs that may have rows to spill

	loans         []*loan // oldest first
	borrowedBytes int64   // the size of their batches

	disk        disk
	spareCopies []*copiedRows

	openTail tailBlock     // the tail that was replayed last
	found    logSegment    // holds the result of RowLog.find, if that lies in a tail or on disk
	packed   []byte        // one row on its way into a tail
	summary  table.Summary // reused for each visit of RowLog.Summarize
}

// NewStore returns an empty store for one lane. The stores of all lanes may together take half of the budget.
func NewStore(ctx context.Context, budget *Budget, lanes int) *Store {
	return &Store{
		share: share{budget: budget, ceiling: budget.Limit / 2 / int64(lanes)},
		disk:  disk{file: scratch{ctx: ctx, budget: budget}},
	}
}

// Log returns the log of a series, which starts out empty.
func (s *Store) Log(series int32) RowLog { return RowLog{store: s, logState: s.logs.At(series)} }

// Err returns the first failure of the temporary file, or else the reason why the store's context was cancelled.
func (s *Store) Err() error { return s.disk.file.failure() }

// HasFailed is a quick way to learn that the file has failed, so that replays may have stopped short.
func (s *Store) HasFailed() bool { return s.disk.hasFailed() }

// Close gives back the memory and the temporary file.
func (s *Store) Close() {
	s.share.force(-s.share.held)
	s.disk.file.close()
}

// charge notes that a log has grown. It counts against the budget at the next call of makeRoom.
func (s *Store) charge(log *logState, bytes int64) {
	s.used += bytes
	if !log.isInMemory {
		log.isInMemory = true
		s.logsInMemory = append(s.logsInMemory, log)
	}
}

// drawStep is how much of the budget is drawn at a time, since each draw takes a lock.
func (s *Store) drawStep() int64 { return min(s.share.ceiling/8, 256<<10) }

// makeRoom draws on the budget for the memory that the logs use. If the budget refuses, all copies and tails go to disk.
func (s *Store) makeRoom() {
	if s.used <= s.share.held || s.share.grow(s.used-s.share.held+s.drawStep()) {
		return
	}
	for _, log := range s.logsInMemory {
		RowLog{store: s, logState: log}.spill()
		log.isInMemory = false
	}
	s.logsInMemory = s.logsInMemory[:0]
	_ = s.disk.file.flush() // Err reports it.
	s.share.force(s.used - s.share.held)
}

// returnSurplus gives the budget what the logs no longer need.
func (s *Store) returnSurplus() {
	if surplus := s.share.held - s.used - s.drawStep(); surplus > s.drawStep() {
		s.share.force(-surplus)
	}
}

// copiedRows is a rowBlock in memory that the store owns, or a copy for short.
type copiedRows struct {
	table.RowBuffer
	summaryCache table.Summaries // filled when the summaries are first asked for
	size         int64           // the bytes that are counted for it in Store.used
}

const (
	originSize   = int64(unsafe.Sizeof(table.StoredRow{}))
	summarySize  = int64(unsafe.Sizeof(table.Summary{}))
	timeSize     = 8
	floatSize    = 8
	residualSize = 2
	cellSize     = floatSize + residualSize
)

func (c *copiedRows) reset(columns int) {
	c.Reset(columns, 0)
	c.summaryCache.Reset(columns)
}

func (c *copiedRows) floats(column, lo, hi int) ([]int64, []float64) {
	return c.Times[lo:hi], c.Numbers[column].Floats[lo:hi]
}

func (c *copiedRows) residuals(column, lo, hi int) []int16 {
	return residualsOf(&c.Numbers[column], lo, hi)
}

func residualsOf(column *table.Numbers, lo, hi int) []int16 {
	if len(column.Residuals) == 0 {
		return nil
	}
	return column.Residuals[lo:hi]
}

func (c *copiedRows) summaries(column, lo, hi int) []table.Summary {
	return c.summaryCache.Extend(&c.Rows, column)[lo/table.SummaryRows : hi/table.SummaryRows]
}

func (c *copiedRows) hold(i int, pool *table.RowPool) table.Held { return pool.Hold(&c.Rows, i) }

// recharge brings the store's count up to date with the size of a copy.
func (s *Store) recharge(log *logState, c *copiedRows) {
	const indexSize = 4
	const sliceHeadersSize = 80 // for each column
	columns := int64(s.columns)
	rowSize := originSize + timeSize + indexSize + columns*(cellSize+1) // The last byte is for the summaries.
	size := int64(unsafe.Sizeof(*c)) + columns*sliceHeadersSize + int64(cap(c.Origins))*rowSize + int64(cap(c.Records))
	s.charge(log, size-c.size)
	c.size = size
}

func (s *Store) newCopy() *copiedRows {
	var c *copiedRows
	if n := len(s.spareCopies); n > 0 {
		c = s.spareCopies[n-1]
		s.spareCopies = s.spareCopies[:n-1]
	} else {
		c = new(copiedRows)
	}
	c.reset(s.columns)
	return c
}

// drop notes that a segment no longer needs its block. A few copies are kept for reuse.
func (s *Store) drop(b rowBlock) {
	const maxSpares = 4
	switch b := b.(type) {
	case *loan:
		b.segmentCount--
	case *copiedRows:
		s.used -= b.size
		b.size = 0
		if len(s.spareCopies) < maxSpares {
			s.spareCopies = append(s.spareCopies, b)
		}
	}
}
