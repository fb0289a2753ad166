package order

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// SortOptions describe the rows to sort, and how the sort may use the machine.
type SortOptions struct {
	spill.SorterOptions
	Numbers, Texts int // how many columns of each kind
	HasKeys        bool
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

// mostInFlight bounds the batches that are being packed or unpacked.
const mostInFlight = 24

// NewSorted returns an empty one, which must be closed.
func NewSorted(ctx context.Context, options SortOptions) *Sorted {
	s := &Sorted{SortOptions: options, ctx: ctx, span: table.NoTimes, sorter: spill.NewSorter(ctx, options.SorterOptions)}
	s.queue = turns.NewQueue(s.window())
	s.packers.New = func() any { return new(packer) }
	return s
}

func (s *Sorted) window() int { return min(2*s.Threads, mostInFlight) }

// Add is the Visitor of the pass that fills it. The runs must be in input order.
func (s *Sorted) Add(_ int, b *table.Batch, runs []table.Run) error {
	turn, isOpen := s.queue.Take()
	if !isOpen {
		return s.queue.Err()
	}
	p, _ := s.packers.Get().(*packer)
	p.runs = append(p.runs[:0], runs...)
	b.Retain()
	s.packing.Go(func() {
		segment, span := p.pack(b, s.HasKeys)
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
	runs        []table.Run
	builder     spill.Builder
	key, packed []byte
}

func (p *packer) pack(b *table.Batch, hasKeys bool) (*spill.Segment, table.Range) {
	span := table.NoTimes
	for _, run := range p.runs {
		for i := int(run.From); i < int(run.To); i++ {
			p.packed = p.packed[:0]
			if hasKeys {
				p.key = table.AppendKey(p.key[:0], b.Keys, int(b.Index[i]))
				p.packed = table.PackBytes(p.packed, p.key)
			}
			p.packed = b.AppendCells(p.packed, i)
			p.packed = b.AppendRecord(p.packed, i)
			t := b.Times[i]
			p.builder.Add(spill.Key{Major: t}, p.packed)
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
	return s.sorter.Pin()
}

// Span returns the least and greatest time.
func (s *Sorted) Span() table.Range { return s.span }

// Close gives back the memory and the temporary file.
func (s *Sorted) Close() {
	s.queue.Stop(nil)
	s.packing.Wait()
	s.sorter.Close()
}

// sortedBatch is a batch of one stretch, whose rows it owns.
type sortedBatch struct {
	table.Batch
	buffer table.RowBuffer
}

// replay is one scan of the sorted rows.
type replay struct {
	*Sorted
	queue   *turns.Queue
	consume func(*table.Batch) error

	claiming  sync.Mutex
	stretches []*spill.Stretch
	next      int

	recycling sync.Mutex
	free      []*sortedBatch
}

// Scan makes batches of the sorted rows, just as a reader does. It is an exec.Source.
func (s *Sorted) Scan(newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
	r := &replay{Sorted: s, queue: turns.NewQueue(s.window()), consume: consume, stretches: s.sorter.Stretches()}
	var working sync.WaitGroup
	for range min(s.Threads, mostInFlight) {
		working.Go(func() { r.work(newPrepare()) })
	}
	working.Wait()
	if err := r.queue.Drain(); !errors.Is(err, table.ErrStop) {
		return err
	}
	return nil
}

// claim returns the number of the next stretch, or false if none is left.
func (r *replay) claim() (turns.Turn, int, bool) {
	r.claiming.Lock()
	defer r.claiming.Unlock()
	if r.next == len(r.stretches) {
		return turns.Turn{}, 0, false
	}
	turn, isOpen := r.queue.Take()
	r.next++
	return turn, r.next - 1, isOpen
}

func (r *replay) work(prepare func(*table.Batch)) {
	var records spill.Records
	for {
		turn, number, found := r.claim()
		if !found {
			return
		}
		err := cmp.Or(context.Cause(r.ctx), r.stretches[number].Read(&records))
		if err != nil || records.Len() == 0 {
			turn.Finish(func() error { return err })
			continue
		}
		b := r.newBatch()
		// Positions only have to rise, so each stretch has a range of its own.
		r.unpack(b, &records, int64(number)<<32)
		prepare(&b.Batch)
		turn.Finish(func() error {
			b.Retain()
			defer b.Release()
			return r.consume(&b.Batch)
		})
	}
}

func (r *replay) newBatch() *sortedBatch {
	r.recycling.Lock()
	defer r.recycling.Unlock()
	if n := len(r.free); n > 0 {
		spare := r.free[n-1]
		r.free = r.free[:n-1]
		return spare
	}
	b := new(sortedBatch)
	if r.HasKeys {
		b.Keys = make([]table.Texts, 1) // It holds whole keys, however many columns they have.
	}
	b.Recycle = func() {
		r.recycling.Lock()
		defer r.recycling.Unlock()
		r.free = append(r.free, b)
	}
	return b
}

func (s *Sorted) unpack(b *sortedBatch, records *spill.Records, firstPosition int64) {
	// Grouping has swapped the columns' buffers since the batch was last filled.
	b.buffer.Rows = b.Rows
	b.buffer.Reset(s.Numbers, s.Texts)
	if s.HasKeys {
		b.Keys[0].Reset(0, nil)
	}
	size := 0
	for i := range records.Len() {
		key, packed := records.At(i)
		size += len(packed)
		if s.HasKeys {
			var text []byte
			text, packed = table.UnpackBytes(packed)
			b.Keys[0].Push(text, len(text) == 0)
		}
		b.buffer.Unpack(firstPosition+int64(i), key.Major, packed)
	}
	b.Rows = b.buffer.Rows
	b.Rows.Batch = &b.Batch
	b.Bytes = 2 * int64(size)
}
