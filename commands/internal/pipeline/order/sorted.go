package order

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
	"tsthin/windowing/series"
)

// SortOptions describe the rows to sort, and how the sort may use the machine.
type SortOptions struct {
	spill.SorterOptions
	Keys, Numbers, Texts int // how many columns of each kind
	// Resident is the most bytes that stay in memory while the rows are scanned.
	Resident int64
	// KeyMemory is how many bytes each thread may spend on remembering keys.
	KeyMemory int
	// OnlyFirstRecords says that only the first row of each series needs its record. The others may come without.
	OnlyFirstRecords bool
}

// Sorted is the input in time order. Each row is stored with its key and its converted cells, so nothing is parsed twice.
//
// It is filled by a pass with one lane, and can then be scanned any number of times.
type Sorted struct {
	SortOptions
	ctx    context.Context
	sorter *spill.Sorter
	span   table.Range

	codebook     series.Codebook
	dictionaries []table.Texts // the codebook's keys, once the filling has ended

	packing sync.WaitGroup
	queue   *turns.Queue // adds the segments in input order, which makes the sort stable
	packers freeList[packer]
}

// maxInFlight bounds the batches that are being packed or unpacked.
const maxInFlight = 24

// NewSorted returns an empty Sorted, which must be closed.
func NewSorted(ctx context.Context, options SortOptions) *Sorted {
	s := &Sorted{SortOptions: options, ctx: ctx, span: table.NoTimes, sorter: spill.NewSorter(ctx, options.SorterOptions)}
	s.queue = turns.NewQueue(s.inFlight())
	// There are up to two packers for each thread.
	s.codebook = series.Codebook{Columns: options.Keys, Memory: options.KeyMemory / 2}
	return s
}

func (s *Sorted) inFlight() int { return min(2*s.Threads, maxInFlight) }

// Add is the Visitor of the pass that fills the sort. The runs must be in input order.
// It retains the batch, and packs the rows on another goroutine. So a failure is returned by a later call, or by Seal.
func (s *Sorted) Add(_ int, b *table.Batch, runs []table.Run) error {
	if len(runs) == 0 {
		return nil
	}
	turn, isOpen := s.queue.Take()
	if !isOpen {
		return s.queue.Err()
	}
	runs = slices.Clone(runs)
	b.Retain()
	s.packing.Go(func() {
		p := s.takePacker()
		segment, span := p.pack(b, runs)
		err := b.Source.Err()
		b.Release()
		s.packers.put(p)
		turn.Finish(func() error {
			s.span = s.span.Union(span)
			return cmp.Or(err, s.sorter.Add(segment))
		})
	})
	return nil
}

func (s *Sorted) takePacker() *packer {
	if spare := s.packers.take(); spare != nil {
		return spare
	}
	return &packer{options: &s.SortOptions, encoder: series.Encoder{Book: &s.codebook}}
}

// Seal waits until all rows have been added, and makes the sort ready for Scan.
func (s *Sorted) Seal() error {
	if err := s.queue.Drain(); err != nil {
		return err
	}
	s.packers.free = nil
	s.dictionaries = s.codebook.Dictionaries()
	return s.sorter.Pin(s.Resident)
}

// Span returns the least and greatest time.
func (s *Sorted) Span() table.Range { return s.span }

// Close gives back the memory and the temporary file.
func (s *Sorted) Close() {
	s.queue.Stop(nil)
	s.packing.Wait()
	s.sorter.Close()
}

// firstPositionOf returns the position of the first row of the batch with a number.
// Positions must rise but may have gaps, so a batch need not know how many rows came before it.
func firstPositionOf(batch int) int64 { return int64(batch) << 32 }

// freeList holds items that can be used again. Its methods may be called concurrently.
type freeList[T packer | sortedBatch | mergedBatch | table.Preparer] struct {
	mutex sync.Mutex
	free  []*T
}

// take removes an item from the list and returns it, or nil if the list is empty.
func (l *freeList[T]) take() *T {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	n := len(l.free)
	if n == 0 {
		return nil
	}
	spare := l.free[n-1]
	l.free = l.free[:n-1]
	return spare
}

func (l *freeList[T]) put(spare *T) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.free = append(l.free, spare)
}

// deliver has a batch consumed in its turn.
func deliver(turn turns.Turn, b *table.Batch, consume func(*table.Batch) error) {
	turn.Finish(func() error {
		b.Retain()
		defer b.Release()
		return consume(b)
	})
}
