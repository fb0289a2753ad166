package readers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/internal/turns"
	"tsthin/readers/internal/format"
)

// Scan reads the table from its start. Each worker calls its own prepare on the
// batches that it fills; consume then gets them in order, one at a time.
func (t *Table) Scan(ctx context.Context, plan table.Plan, newPrepare func() func(*table.Batch), consume func(*table.Batch) error) error {
	spec := scanSpec{plan: plan, newPrepare: newPrepare}
	var words *wordWatch
	if plan.AllValues && !plan.Guess {
		words = t.newWordWatch()
		spec.watched = words.columns
	}
	readsAll := true
	t.repeated = 0
	err := t.scan(ctx, spec, func(s *slot) error {
		t.repeated += int64(len(s.block.Repeats()))
		if s.commaDoubt != nil {
			s.commaDoubt.Place = s.Place(s.commaRow)
			return s.commaDoubt
		}
		words.add(s)
		if t.options.Live && words.doubt() != nil {
			return words.doubt()
		}
		err := consume(&s.Batch)
		readsAll = err == nil
		return err
	})
	if err == nil && readsAll {
		return words.doubt()
	}
	return err
}

// mostWorkers bounds the memory of blocks in flight. The consumer could not keep up with more.
const mostWorkers = 32

type scanSpec struct {
	plan        table.Plan
	newPrepare  func() func(*table.Batch)
	within      func(*part) bool
	probe       bool  // one worker loads blocks and converts nothing
	firstBlocks bool  // only the start of each input is read
	watched     []int // columns whose words are tallied
	stopAtCap   bool  // it looks for evidence, and raises no doubt itself
	unbound     bool  // there is no schema to go by
}

// slot is a batch and the block that it came from. It is the batch's table.Source.
type slot struct {
	table.Batch
	block    format.Block
	part     *part
	index    int32
	cursor   *sharedCursor
	finished []*sharedCursor // those that ended before this block
	turn     turns.Turn
	err      error

	position, line int64

	words      []wordTally       // by watched column
	commaDoubt *table.DoubtError // a decimal comma in a file that was taken to have none
	commaRow   int
}

// sharedCursor stays open while the scan, or a batch whose records are read late, refers to it.
type sharedCursor struct {
	format.Cursor
	references atomic.Int32
}

func (c *sharedCursor) release() {
	if c.references.Add(-1) == 0 {
		c.Close()
	}
}

func (s *slot) Err() error { return s.cursor.Err() }

func (s *slot) Position(row int) int64 { return s.position + int64(row) }

func (s *slot) Place(row int) table.Place {
	return table.Place{Part: s.index, Line: s.line + s.block.Line(row)}
}

func (s *slot) AppendRecord(dst []byte, row int) []byte { return s.block.AppendRecord(dst, row) }

func (s *slot) cell(column, row int) table.Cell {
	if own := s.part.binding.columns[column]; own >= 0 {
		return s.block.Cell(own, row)
	}
	return s.part.fixed[column]
}

// scan is one reading of the table. Its workers claim blocks in order, load them at once, and consume them in turn.
type scan struct {
	scanSpec
	ctx     context.Context
	reading *reading
	table   *Table
	parts   []part // a copy, as a worker stuck on a pipe may outlive the scan
	consume func(*slot) error
	queue   *turns.Queue

	claiming sync.Mutex // guards the next four
	next     int        // part
	cursor   *sharedCursor
	handed   bool // the cursor has given a block
	ended    bool

	mutex sync.Mutex // guards the next two
	free  []*slot
	open  map[*sharedCursor]bool // nil once the scan is over

	// Only the batch whose turn it is uses the rest.
	current        *sharedCursor
	position, line int64
	novel          map[string]table.CellKind
	belowHeader    bool // no row has come since the latest header
}

func (t *Table) scan(ctx context.Context, spec scanSpec, consume func(*slot) error) error {
	if spec.plan.Time != table.TimeUnused && t.reading.yearDoubt != nil {
		return t.reading.yearDoubt
	}
	err := t.runScan(ctx, spec, consume)
	// A file that changed explains any other fault, and a probe is always followed by more.
	if ctx.Err() != nil || err == nil && (spec.probe || spec.firstBlocks) {
		return err
	}
	changed := t.verify()
	if _, hasGrown := errors.AsType[*table.DoubtError](changed); changed == nil || hasGrown && spec.stopAtCap {
		return err
	}
	return changed
}

func (t *Table) runScan(ctx context.Context, spec scanSpec, consume func(*slot) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	workers := min(max(t.options.Threads, 1), mostWorkers)
	if spec.probe {
		workers = 1
	}
	s := &scan{
		scanSpec: spec, ctx: ctx, table: t, reading: t.reading, consume: consume,
		queue: turns.NewQueue(workers + min(2*workers-2, 16)),
		open:  map[*sharedCursor]bool{}, novel: map[string]table.CellKind{},
	}
	for _, in := range t.parts {
		s.parts = append(s.parts, *in)
	}
	t.options.Progress.Store(0)
	var working sync.WaitGroup
	for range workers {
		working.Go(s.work)
	}
	defer context.AfterFunc(ctx, func() { s.queue.Stop(context.Cause(ctx)) })()
	err := s.queue.AwaitStop()
	cancel()
	// A worker that waits for a pipe may wait for ever.
	if t.Size() >= 0 {
		working.Wait()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for cursor := range s.open {
		cursor.release()
	}
	s.open = nil
	if errors.Is(err, table.ErrStop) || errors.Is(err, errEndOfInput) {
		return nil
	}
	return err
}

var errEndOfInput = errors.New("there is no more input")

func (s *scan) work() {
	converter := converter{reading: s.reading, plan: &s.plan, watched: s.watched}
	prepare := func(*table.Batch) {}
	if s.newPrepare != nil {
		prepare = s.newPrepare()
	}
	for slot := s.claim(); slot != nil; slot = s.claim() {
		var ahead func()
		if slot.err == nil {
			slot.err, ahead = slot.block.Load(), slot.block.Ahead()
		}
		if slot.err == nil {
			slot.Bad, slot.Novel = append(slot.Bad[:0], slot.block.Faults()...), append(slot.Novel[:0], slot.block.Novel()...)
			if !s.probe && !s.unbound {
				converter.fill(slot)
				prepare(&slot.Batch)
			}
		}
		slot.turn.Finish(func() error { return s.take(slot) })
		if ahead != nil {
			ahead()
		}
	}
}

// claim returns nil when there is nothing left to do.
func (s *scan) claim() *slot {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	if s.ended {
		return nil
	}
	turn, isOpen := s.queue.Take()
	if !isOpen {
		return nil
	}
	slot := s.newSlot()
	slot.turn = turn
	slot.finished = slot.finished[:0]
	slot.err = s.nextBlock(slot)
	s.ended = slot.err != nil
	return slot
}

func (s *scan) newSlot() *slot {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if n := len(s.free); n > 0 {
		spare := s.free[n-1]
		s.free = s.free[:n-1]
		return spare
	}
	fresh := new(slot)
	fresh.Recycle = func() { s.recycle(fresh) }
	return fresh
}

func (s *scan) recycle(spent *slot) {
	if s.plan.Sparse {
		spent.cursor.release()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.free = append(s.free, spent)
}

func (s *scan) nextBlock(slot *slot) (err error) {
	for slot.cursor = nil; ; s.cursor = nil {
		if s.cursor == nil {
			if err := s.openNext(); err != nil {
				return err
			}
		}
		err = io.EOF
		if !s.firstBlocks || !s.handed {
			slot.block, err = s.cursor.Next(slot.block)
		}
		if !errors.Is(err, io.EOF) {
			slot.part, slot.index, slot.cursor, s.handed = &s.parts[s.next-1], int32(s.next-1), s.cursor, true
			return err
		}
		if s.handed {
			slot.finished = append(slot.finished, s.cursor)
		} else {
			s.close(s.cursor)
		}
	}
}

func (s *scan) openNext() error {
	for s.next < len(s.parts) && (s.parts[s.next].file == nil || s.within != nil && !s.within(&s.parts[s.next])) {
		s.next++
	}
	if s.next == len(s.parts) {
		return errEndOfInput
	}
	in := &s.parts[s.next]
	cursor, err := in.file.Open(s.ctx, s.request(in))
	if err != nil {
		return err
	}
	s.cursor = &sharedCursor{Cursor: cursor}
	s.cursor.references.Store(1)
	s.next++
	s.handed = false
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open == nil {
		s.cursor.release()
		return errEndOfInput
	}
	s.open[s.cursor] = true
	return nil
}

func (s *scan) close(cursor *sharedCursor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open != nil {
		delete(s.open, cursor)
		cursor.release()
	}
}

func (s *scan) take(slot *slot) (err error) {
	for _, cursor := range slot.finished {
		s.close(cursor)
	}
	if slot.cursor != s.current && slot.cursor != nil {
		s.current, s.line = slot.cursor, slot.cursor.FirstLine()
		s.belowHeader = false
	}
	if slot.err != nil {
		if fault.KindOf(slot.err) == fault.KindData && slot.cursor != nil && s.table.format != table.Parquet {
			return fmt.Errorf("%s: at or after this line, %w", s.table.Where(table.Place{Part: slot.index, Line: s.line}), slot.err)
		}
		return slot.err
	}
	slot.position, slot.line = s.position, s.line
	s.position, s.line = s.position+int64(slot.block.Len()), s.line+slot.block.Lines()
	if err := s.placeFindings(slot); err != nil {
		return err
	}
	if err := s.checkRepeats(slot); err != nil {
		return err
	}
	fatal := slices.ContainsFunc(slot.block.Faults(), func(bad table.BadRow) bool { return bad.Fatal })
	if s.plan.Sparse {
		slot.cursor.references.Add(1)
	}
	slot.Bytes = slot.size()
	slot.Retain()
	defer slot.Release()
	err = s.consume(slot)
	if err == nil && fatal {
		err = table.ErrStop // A pass that looks past bad rows cannot look past this one.
	}
	return cmp.Or(slot.cursor.Err(), err)
}

// checkRepeats doubts a unit row that comes again anywhere but below a header: it was a row of data.
func (s *scan) checkRepeats(slot *slot) error {
	if s.stopAtCap || s.plan.Skim {
		return nil
	}
	row := 0
	for _, repeat := range slot.block.Repeats() {
		if repeat.IsUnits && (!s.belowHeader || repeat.Row > row) {
			place := table.Place{Part: slot.index, Line: slot.line + repeat.Line}
			return &table.DoubtError{Topic: table.UnitRow, Place: place, Value: repeat.Text}
		}
		s.belowHeader = true
		row = repeat.Row
	}
	s.belowHeader = s.belowHeader && slot.block.Len() == row
	return nil
}

func (s *slot) size() int64 {
	return s.block.Size() + int64(cap(s.Index))*int64(24+8*len(s.Keys)+10*len(s.Numbers)+8*len(s.Texts))
}

// placeFindings makes lines count from the file's start, and leaves only the novelties that are news.
func (s *scan) placeFindings(slot *slot) error {
	for i := range slot.Bad {
		bad := &slot.Bad[i]
		if bad.Place = (table.Place{Part: slot.index, Line: slot.line + bad.Place.Line}); bad.Doubt != nil {
			bad.Doubt.Place = bad.Place
		}
	}
	slot.Novel = slices.DeleteFunc(slot.Novel, func(n table.Novelty) bool {
		kind, seen := s.novel[n.Name]
		return seen && (kind == n.Kind || kind != table.Null && n.Kind != table.Number)
	})
	for i := range slot.Novel {
		n := &slot.Novel[i]
		n.Place, s.novel[n.Name] = table.Place{Part: slot.index, Line: slot.line + n.Place.Line}, n.Kind
		if len(s.novel)+s.table.keys.Len() > table.MaxColumns {
			return fault.Data(s.table.Where(n.Place) + ": " + format.TooManyColumns)
		}
	}
	return nil
}
