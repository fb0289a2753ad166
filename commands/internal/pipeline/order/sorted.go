package order

import (
	"cmp"
	"context"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// SortOptions describe the rows to sort, and how the sort may use the machine.
type SortOptions struct {
	spill.SorterOptions
	Keys, Numbers, Texts int // how many columns of each kind
	// Resident is the most bytes that stay in memory while the rows are scanned.
	Resident int64
}

// Sorted is the input in time order. Each row is stored with its key and its converted cells, so nothing is parsed twice.
//
// It is filled by a pass with one lane, and can then be scanned any number of times.
type Sorted struct {
	SortOptions
	ctx    context.Context
	sorter *spill.Sorter
	span   table.Range

	packing sync.WaitGroup
	queue   *turns.Queue // adds the segments in input order, which makes the sort stable
	packers sync.Pool
}

// maxInFlight bounds the batches that are being packed or unpacked.
const maxInFlight = 24

// NewSorted returns an empty one, which must be closed.
func NewSorted(ctx context.Context, options SortOptions) *Sorted {
	s := &Sorted{SortOptions: options, ctx: ctx, span: table.NoTimes, sorter: spill.NewSorter(ctx, options.SorterOptions)}
	s.queue = turns.NewQueue(s.inFlight())
	s.packers.New = func() any { return new(packer) }
	return s
}

func (s *Sorted) inFlight() int { return min(2*s.Threads, maxInFlight) }

// Add is the Visitor of the pass that fills it. The runs must be in input order.
func (s *Sorted) Add(_ int, b *table.Batch, runs []table.Run) error {
	if len(runs) == 0 {
		return nil
	}
	turn, isOpen := s.queue.Take()
	if !isOpen {
		return s.queue.Err()
	}
	p, _ := s.packers.Get().(*packer)
	p.runs = append(p.runs[:0], runs...)
	b.Retain()
	s.packing.Go(func() {
		segment, span := p.pack(b)
		err := b.Source.Err()
		b.Release()
		s.packers.Put(p)
		turn.Finish(func() error {
			s.span = s.span.Union(span)
			return cmp.Or(err, s.sorter.Add(segment))
		})
	})
	return nil
}

// packer is the buffers for packing one batch.
type packer struct {
	runs    []table.Run
	builder spill.Builder
}

func (p *packer) pack(b *table.Batch) (*spill.Segment, table.Range) {
	span := table.NoTimes
	for _, run := range p.runs {
		for i := int(run.From); i < int(run.To); i++ {
			packed := p.builder.Begin()
			for c := range b.Keys {
				packed = b.Keys[c].AppendPacked(packed, int(b.Index[i]))
			}
			packed = b.AppendCells(packed, i)
			t := b.Times[i]
			p.builder.End(spill.Key{Major: t}, b.AppendRecord(packed, i))
			span = span.Union(table.Range{From: t, Last: t})
		}
	}
	return p.builder.Segment(), span
}

// Seal ends the filling.
func (s *Sorted) Seal() error {
	if err := s.queue.Drain(); err != nil {
		return err
	}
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

// unpacked is stored rows in columns again.
type unpacked struct {
	table.PackedRows
	keys []table.Texts
}

// unpack replaces the rows by the records from lo up to hi, and returns their size. They last as long as the records.
func (u *unpacked) unpack(options *SortOptions, records *spill.Records, lo, hi int, firstPosition int64) (bytes int64) {
	u.Reset(records.Data(), hi-lo, options.Numbers, options.Texts, firstPosition)
	u.keys = table.Resize(u.keys, options.Keys)
	for c := range u.keys {
		u.keys[c].Reset(hi-lo, records.Data())
	}
	for i := range hi - lo {
		key, packed := records.Locate(lo + i)
		bytes += int64(packed.End - packed.Start)
		for c := range u.keys {
			packed.Start = u.keys[c].SetPacked(i, packed.Start)
		}
		u.Set(i, key.Major, packed)
	}
	return bytes
}

// firstPositionOf gives each sorted batch a range of positions of its own. Positions must rise, but may have gaps.
func firstPositionOf(batch int) int64 { return int64(batch) << 32 }

// freeList holds items that can be used again. Its methods may be called concurrently.
type freeList[T sortedBatch | mergedBatch | func(*table.Batch)] struct {
	mutex sync.Mutex
	free  []*T
}

// take returns nil if there is none.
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
