package readers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"tsthin/internal/fault"
	"tsthin/internal/table"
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
	cursor   format.Cursor
	finished []format.Cursor // those that ended before this block
	sequence int
	err      error

	position, line int64

	words      []wordTally       // by watched column
	commaDoubt *table.DoubtError // a decimal comma in a file that was taken to have none
	commaRow   int
}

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

// scan has no goroutine for consuming. The worker that finishes the batch whose
// turn it is consumes it, while it is still in that core's cache.
type scan struct {
	scanSpec
	ctx     context.Context
	reading *reading
	table   *Table
	parts   []part // a copy, as a worker stuck on a pipe may outlive the scan
	consume func(*slot) error

	claiming sync.Mutex
	next     int // part
	cursor   format.Cursor
	handed   bool // the cursor has given a block
	claimed  int
	ended    bool

	mutex     sync.Mutex
	changed   *sync.Cond
	free      []*slot
	ready     map[int]*slot
	open      map[format.Cursor]bool
	consumed  int
	consuming bool
	stopped   bool
	err       error

	lingering, spare []*slot
	lingered         int64 // the size of the former
	current          format.Cursor
	position, line   int64
	novel            map[string]table.CellKind
	belowHeader      bool // no row has come since the latest header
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
	s := &scan{scanSpec: spec, ctx: ctx, table: t, reading: t.reading, consume: consume,
		ready: map[int]*slot{}, open: map[format.Cursor]bool{}, novel: map[string]table.CellKind{}}
	s.changed = sync.NewCond(&s.mutex)
	for _, in := range t.parts {
		s.parts = append(s.parts, *in)
	}
	workers := min(max(t.options.Threads, 1), mostWorkers)
	if spec.probe {
		workers = 1
	}
	for range workers + min(2*workers-2, 16) {
		s.free = append(s.free, new(slot))
	}
	t.options.Progress.Store(0)
	var working sync.WaitGroup
	for range workers {
		working.Go(s.work)
	}
	defer context.AfterFunc(ctx, func() { s.stop(context.Cause(ctx)) })()
	s.mutex.Lock()
	for !s.stopped || s.consuming {
		s.changed.Wait()
	}
	s.mutex.Unlock()
	// A worker that waits for a pipe may wait for ever.
	if cancel(); t.Size() >= 0 {
		working.Wait()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, late := range s.lingering {
		late.Recall()
	}
	for cursor := range s.open {
		cursor.Close()
	}
	if errors.Is(s.err, table.ErrEnough) {
		return nil
	}
	return s.err
}

func (s *scan) stop(err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.stopped {
		s.stopped, s.err = true, err
	}
	s.changed.Broadcast()
}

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
		if s.deliver(slot); ahead != nil {
			ahead()
		}
	}
}

// claim returns nil when there is nothing left to do.
func (s *scan) claim() *slot {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	s.mutex.Lock()
	for len(s.free) == 0 && !s.stopped && !s.ended {
		s.changed.Wait()
	}
	if s.stopped || s.ended {
		s.mutex.Unlock()
		return nil
	}
	slot := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.mutex.Unlock()
	slot.sequence, slot.finished = s.claimed, slot.finished[:0]
	slot.err = s.nextBlock(slot)
	s.claimed, s.ended = s.claimed+1, slot.err != nil
	return slot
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

func (s *scan) openNext() (err error) {
	for s.next < len(s.parts) && (s.parts[s.next].file == nil || s.within != nil && !s.within(&s.parts[s.next])) {
		s.next++
	}
	if s.next == len(s.parts) {
		return table.ErrEnough
	}
	in := &s.parts[s.next]
	if s.cursor, err = in.file.Open(s.ctx, s.request(in)); err != nil {
		return err
	}
	s.next, s.handed = s.next+1, false
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopped {
		s.cursor.Close()
		return table.ErrEnough
	}
	s.open[s.cursor] = true
	return nil
}

func (s *scan) close(cursor format.Cursor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.stopped {
		delete(s.open, cursor)
		cursor.Close()
	}
}

func (s *scan) deliver(done *slot) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ready[done.sequence] = done; s.consuming {
		return
	}
	s.consuming = true
	for !s.stopped && s.ready[s.consumed] != nil {
		slot := s.ready[s.consumed]
		delete(s.ready, s.consumed)
		s.mutex.Unlock()
		err := s.take(slot)
		spent := s.retire(slot)
		s.mutex.Lock()
		s.consumed, s.free = s.consumed+1, append(s.free, spent)
		if err != nil && !s.stopped {
			s.stopped, s.err = true, err
		}
		s.changed.Broadcast()
	}
	s.consuming = false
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
	if err = s.consume(slot); err == nil && fatal {
		err = table.ErrEnough // A pass that looks past bad rows cannot look past this one.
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

// retire returns a slot to fill in place of one that has had its turn. A batch that is on loan
// lingers while the plan allows, which spares its rows being copied.
func (s *scan) retire(done *slot) *slot {
	if done.IsOnLoan() {
		s.lingering, s.lingered = append(s.lingering, done), s.lingered+done.size()
	} else {
		s.spare = append(s.spare, done)
	}
	for len(s.lingering) > 0 && (s.lingered > s.plan.Linger || !s.lingering[0].IsOnLoan()) {
		oldest := s.lingering[0]
		oldest.Recall()
		s.lingering, s.lingered, s.spare = s.lingering[1:], s.lingered-oldest.size(), append(s.spare, oldest)
	}
	if len(s.spare) == 0 {
		return new(slot)
	}
	next := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	return next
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
