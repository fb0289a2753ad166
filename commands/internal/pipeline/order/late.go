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

// A row is late if some row before it has a later time. The other rows are punctual, and are in order as they stand.
// Of the times 1, 5, 3, 4, 6, the late ones are 3 and 4.
// Where few rows are late, one pass sorts just those, and a second pass merges them in among the punctual rows.

// ErrManyLate ends the first pass when sorting all rows is the better way.
var ErrManyLate = errors.New("too many rows are late")

// lateFinder tells the late rows from the punctual ones.
type lateFinder struct {
	latest         int64       // the greatest time so far
	punctual, late []table.Run // of the last batch
}

func newLateFinder() lateFinder { return lateFinder{latest: math.MinInt64} }

// divide sets punctual and late to the parts of the next batch's runs. The runs must be in input order.
func (f *lateFinder) divide(times []int64, runs []table.Run) {
	f.punctual = f.punctual[:0]
	f.late = f.late[:0]
	latest := f.latest
	for _, run := range runs {
		for i := run.From; i < run.To; {
			start := i
			for ; i < run.To && times[i] >= latest; i++ {
				latest = times[i]
			}
			f.punctual = appendRun(f.punctual, start, i)
			start = i
			for i < run.To && times[i] < latest {
				i++
			}
			f.late = appendRun(f.late, start, i)
		}
	}
	f.latest = latest
}

// appendRun appends a run, unless that is empty. If the new rows directly follow the last run, it extends the last run.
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

// LateRows sorts the late rows of an input.
type LateRows struct {
	*Sorted
	// The sort gives up once the late rows outnumber both toleratedCount and the punctual rows.
	toleratedCount int64

	finder                   lateFinder
	punctualCount, lateCount int64
	earliestPunctual         int64 // the time of the first punctual row
}

// NewLateRows takes over an empty Sorted. toleratedCount is how many rows may be late, whatever their share of all rows.
func NewLateRows(sorted *Sorted, toleratedCount int64) *LateRows {
	return &LateRows{Sorted: sorted, toleratedCount: toleratedCount, finder: newLateFinder()}
}

// Add is the Visitor of the first pass. The runs must be in input order.
func (l *LateRows) Add(lane int, b *table.Batch, runs []table.Run) error {
	l.finder.divide(b.Times, runs)
	if l.punctualCount == 0 && len(l.finder.punctual) > 0 {
		l.earliestPunctual = b.Times[l.finder.punctual[0].From]
	}
	l.punctualCount += int64(table.CountRows(l.finder.punctual))
	l.lateCount += int64(table.CountRows(l.finder.late))
	if l.lateCount > max(l.toleratedCount, l.punctualCount) {
		return ErrManyLate
	}
	return l.Sorted.Add(lane, b, l.finder.late)
}

// Span returns the least and greatest time of all rows.
func (l *LateRows) Span() table.Range {
	if l.punctualCount == 0 {
		return table.NoTimes
	}
	return l.Sorted.Span().Union(table.Range{From: l.earliestPunctual, Last: l.finder.latest})
}

// Reread makes another pass over the same rows as the first pass.
type Reread func(visit func(lane int, b *table.Batch, runs []table.Run) error) error

// interleaving is the state of the second pass. The pass's goroutine deals the rows out, which means that it decides
// which punctual and which late rows go into each merged batch. A goroutine for each batch then fills and delivers it.
type interleaving struct {
	sorted       *Sorted
	finder       lateFinder
	stretches    []*spill.Stretch // the stretches of late rows that are still to be read
	late         *spill.Records   // the current stretch
	lateDealt    int              // how many records of the current stretch have been dealt
	batchesDealt int

	queue       *turns.Queue
	filling     sync.WaitGroup
	batches     freeList[mergedBatch]
	preparers   freeList[table.Preparer] // the results of newPreparer that no goroutine is using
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
// If those late rows lie in several stretches, it deals one merged batch for each stretch.
func (m *interleaving) visit(_ int, b *table.Batch, runs []table.Run) error {
	m.finder.divide(b.Times, runs)
	punctual := m.finder.punctual
	for len(punctual) > 0 {
		if err := m.loadLate(); err != nil {
			return err
		}
		lateEnd := sort.Search(m.late.Len(), func(i int) bool { return timeAt(m.late, i) >= m.finder.latest })
		lateEnd = max(lateEnd, m.lateDealt)
		limit := m.finder.latest
		// The next stretch may have more late rows for this batch, so later punctual rows have to wait for it.
		if lateEnd == m.late.Len() && len(m.stretches) > 0 {
			limit = timeAt(m.late, lateEnd-1)
		}
		merged := m.newBatch()
		merged.punctual, punctual = splitRunsAfter(merged.punctual[:0], punctual, b.Times, limit)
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

// loadLate reads the next stretch of late rows, if the current one is used up.
func (m *interleaving) loadLate() error {
	for m.lateDealt == m.late.Len() && len(m.stretches) > 0 {
		m.late = new(spill.Records) // The old list cannot be reused, since merged batches still refer to it.
		m.lateDealt = 0
		if err := m.stretches[0].Read(m.late); err != nil {
			return err
		}
		m.stretches = m.stretches[1:]
	}
	return nil
}

// splitRunsAfter appends to head the rows whose times are at most limit, and returns head and the runs of the other rows.
// The times must be in order. It may change runs.
func splitRunsAfter(head, runs []table.Run, times []int64, limit int64) (_, rest []table.Run) {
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
	merged.firstPosition = firstPositionOf(m.batchesDealt)
	late := m.late
	first := m.lateDealt
	m.lateDealt = lateEnd
	m.batchesDealt++
	// The preparer is taken here, and not in the goroutine, since each preparer must get its batches in order.
	prepare := m.preparers.take()
	if prepare == nil {
		prepare = new(m.newPreparer())
	}
	m.filling.Go(func() {
		lateBytes := merged.late.unpack(m.sorted, late, first, lateEnd, 0)
		merged.Bytes = 2 * (input.Bytes + lateBytes)
		merged.fill()
		(*prepare)(&merged.Batch)
		m.preparers.put(prepare)
		deliver(turn, &merged.Batch, m.consume)
	})
	return nil
}
