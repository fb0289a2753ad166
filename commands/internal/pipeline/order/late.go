package order

import (
	"errors"
	"math"
	"sort"
	"sync"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/internal/turns"
)

// A row is late if some row before it has a later time. The others are punctual, and are in order as they stand.
// So where few rows are late, one pass sorts just those, and a second slips them in among the punctual ones.

// ErrManyLate ends the first pass when sorting all rows is the better way.
var ErrManyLate = errors.New("too many rows are late")

// lateFinder tells the late rows from the punctual ones.
type lateFinder struct {
	latest         int64
	punctual, late []table.Run // of the last batch
}

func newLateFinder() lateFinder { return lateFinder{latest: math.MinInt64} }

// divide takes the next runs in input order.
func (w *lateFinder) divide(times []int64, runs []table.Run) {
	w.punctual = w.punctual[:0]
	w.late = w.late[:0]
	latest := w.latest
	for _, run := range runs {
		for i := run.From; i < run.To; {
			start := i
			for ; i < run.To && times[i] >= latest; i++ {
				latest = times[i]
			}
			w.punctual = appendRun(w.punctual, start, i)
			start = i
			for i < run.To && times[i] < latest {
				i++
			}
			w.late = appendRun(w.late, start, i)
		}
	}
	w.latest = latest
}

// appendRun drops an empty run, and joins one to the last if it follows that.
func appendRun(runs []table.Run, from, to int32) []table.Run {
	switch last := len(runs) - 1; {
	case from == to:
	case last >= 0 && runs[last].To == from:
		runs[last].To = to
	default:
		runs = append(runs, table.Run{From: from, To: to})
	}
	return runs
}

func countRows(runs []table.Run) (rows int64) {
	for _, run := range runs {
		rows += int64(run.Len())
	}
	return rows
}

// LateRows sorts the late rows of an input.
type LateRows struct {
	*Sorted
	// Tolerated is how many rows may be late whatever their share.
	Tolerated int64

	finder         lateFinder
	punctual, late int64
	earliest       int64 // of the punctual rows
}

// NewLateRows takes over an empty Sorted.
func NewLateRows(sorted *Sorted, tolerated int64) *LateRows {
	return &LateRows{Sorted: sorted, Tolerated: tolerated, finder: newLateFinder()}
}

// Add is the Visitor of the first pass. The runs must be in input order.
func (l *LateRows) Add(lane int, b *table.Batch, runs []table.Run) error {
	l.finder.divide(b.Times, runs)
	if l.punctual == 0 && len(l.finder.punctual) > 0 {
		l.earliest = b.Times[l.finder.punctual[0].From]
	}
	l.punctual += countRows(l.finder.punctual)
	l.late += countRows(l.finder.late)
	if l.late > max(l.Tolerated, l.punctual) {
		return ErrManyLate
	}
	return l.Sorted.Add(lane, b, l.finder.late)
}

// Span returns the least and greatest time of all rows.
func (l *LateRows) Span() table.Range {
	if l.punctual == 0 {
		return table.NoTimes
	}
	return l.Sorted.Span().Union(table.Range{From: l.earliest, Last: l.finder.latest})
}

// Reread is a pass over the same rows as the first.
type Reread func(visit func(lane int, b *table.Batch, runs []table.Run) error) error

// interleaving is the second pass. It deals the rows out to batches in order, and other goroutines fill those.
type interleaving struct {
	sorted    *Sorted
	finder    lateFinder
	stretches []*spill.Stretch // that are still to be read
	late      *spill.Records   // the stretch at hand
	taken     int              // how many of its records have been dealt
	dealt     int              // how many batches have been dealt

	queue       *turns.Queue
	filling     sync.WaitGroup
	batches     freeList[mergedBatch]
	prepares    freeList[table.Preparer] // the results of newPreparer that no goroutine is using
	newPreparer func() table.Preparer
	consume     func(*table.Batch) error
}

// Interleave reads the input again, and makes batches of all its rows in time order.
// With reread bound, it is an exec.Source.
func (l *LateRows) Interleave(reread Reread, newPreparer func() table.Preparer, consume func(*table.Batch) error) error {
	m := &interleaving{
		sorted: l.Sorted, finder: newLateFinder(), stretches: l.sorter.Stretches(), late: new(spill.Records),
		queue: turns.NewQueue(l.inFlight()), newPreparer: newPreparer, consume: consume,
	}
	readErr := reread(m.visit)
	m.filling.Wait()
	switch err := m.queue.Drain(); {
	case err == nil:
		return readErr
	case errors.Is(err, table.ErrStop):
		return nil
	default:
		return err
	}
}

// visit deals out a batch's punctual rows, with the late rows that come before the last of them.
// Those may be many, so a batch is dealt for each stretch of them.
func (m *interleaving) visit(_ int, b *table.Batch, runs []table.Run) error {
	m.finder.divide(b.Times, runs)
	punctual := m.finder.punctual
	for len(punctual) > 0 {
		if err := m.loadLate(); err != nil {
			return err
		}
		lateEnd := sort.Search(m.late.Len(), func(i int) bool { return timeAt(m.late, i) >= m.finder.latest })
		lateEnd = max(lateEnd, m.taken)
		limit := m.finder.latest
		// The next stretch may have more late rows for this batch, so later punctual rows have to wait for it.
		if lateEnd == m.late.Len() && len(m.stretches) > 0 {
			limit = timeAt(m.late, lateEnd-1)
		}
		merged := m.newBatch()
		merged.punctual, punctual = cutAfter(merged.punctual[:0], punctual, b.Times, limit)
		if err := m.deal(merged, b, lateEnd); err != nil {
			return err
		}
	}
	return nil
}

func timeAt(records *spill.Records, i int) int64 {
	key, _ := records.At(i)
	return key.Major
}

// loadLate reads on if the stretch at hand is used up.
func (m *interleaving) loadLate() error {
	for m.taken == m.late.Len() && len(m.stretches) > 0 {
		m.late = new(spill.Records) // Batches that are being filled still use the last one.
		m.taken = 0
		if err := m.stretches[0].Read(m.late); err != nil {
			return err
		}
		m.stretches = m.stretches[1:]
	}
	return nil
}

// cutAfter appends the rows up to a time to head, and returns the runs of the others.
func cutAfter(head, runs []table.Run, times []int64, limit int64) (_, rest []table.Run) {
	for len(runs) > 0 && times[runs[0].To-1] <= limit {
		head = append(head, runs[0])
		runs = runs[1:]
	}
	if len(runs) == 0 {
		return head, nil
	}
	cut := firstAfter(times, runs[0], limit)
	head = appendRun(head, runs[0].From, cut)
	runs[0].From = cut
	return head, runs
}

// firstAfter returns the first row of a run whose time is past a limit, or the run's end.
func firstAfter(times []int64, run table.Run, limit int64) int32 {
	return run.From + int32(sort.Search(run.Len(), func(i int) bool { return times[int(run.From)+i] > limit }))
}

func (m *interleaving) newBatch() *mergedBatch {
	if spare := m.batches.take(); spare != nil {
		return spare
	}
	b := new(mergedBatch)
	b.Recycle = func() {
		b.input.Release()
		m.batches.put(b)
	}
	return b
}

// deal starts a goroutine that merges the late rows before lateEnd into a batch, and delivers it.
func (m *interleaving) deal(merged *mergedBatch, input *table.Batch, lateEnd int) error {
	turn, isOpen := m.queue.Take()
	if !isOpen {
		return m.queue.Err()
	}
	input.Retain()
	merged.input = input
	merged.firstPosition = firstPositionOf(m.dealt)
	late := m.late
	first := m.taken
	m.taken = lateEnd
	m.dealt++
	// It is taken here, and not in the goroutine, since each must get its batches in order.
	prepare := m.prepares.take()
	if prepare == nil {
		prepare = new(m.newPreparer())
	}
	m.filling.Go(func() {
		lateBytes := merged.late.unpack(m.sorted, late, first, lateEnd, 0)
		merged.Bytes = 2 * (input.Bytes + lateBytes)
		merged.fill()
		(*prepare)(&merged.Batch)
		m.prepares.put(prepare)
		deliver(turn, &merged.Batch, m.consume)
	})
	return nil
}
