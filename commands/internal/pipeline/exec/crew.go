package exec

import (
	"cmp"
	"math"
	"sort"
	"sync"

	"tsthin/algo"
	"tsthin/commands/internal/pipeline/layout"
	"tsthin/commands/internal/pipeline/order"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
	"tsthin/windowing/series"
)

// One long series would keep only one lane busy. But the windows that lie wholly inside a run need no other
// rows, so a crew of goroutines reduces those, and the lane is left with the window at each end of the run.

// crew is a pool of workers that all lanes share. A lane takes an idle member, and runs it on a new goroutine for one task.
type crew struct {
	settings *Settings
	grid     windowing.Grid
	idle     chan *crewMember
	running  sync.WaitGroup
	minRows  int // the fewest rows that are worth handing to a member
}

// crewMember reduces one range of whole windows at a time, with a new reducer for each range.
// That reducer sees the member as its lane, and the rows as series 0.
type crewMember struct {
	resources algo.Lane
	key       []byte
	collector *layout.Collector
	feeder    *order.Feeder
}

const maxCrewSize = 16

func newCrew(r *Reduction) *crew {
	size := min(r.Threads, maxCrewSize)
	c := &crew{settings: &r.Settings, idle: make(chan *crewMember, size), minRows: r.Thresholds.CrewRows}
	c.grid = r.Hints.Windows(r.Span)
	for range size {
		m := &crewMember{feeder: r.merger.NewFeeder()}
		m.collector = r.Writer.NewCollector(m.feeder.Add)
		m.resources = algo.Lane{Series: m, Span: r.Span, Account: &spill.Account{Budget: r.Budget}, Output: m.collector}
		c.idle <- m
	}
	return c
}

// Key implements algo.Series.
func (m *crewMember) Key(int32) []byte { return m.key }

// RowCount implements algo.Series. The crew's reducers never need counts, since each window depends only on its own rows.
func (m *crewMember) RowCount(int32) int64 { return 0 }

// PointCount implements algo.Series.
func (m *crewMember) PointCount(int32, int) int64 { return 0 }

// Neighbours implements algo.Series. The crew's reducers never need neighbours either.
func (m *crewMember) Neighbours(int32) *table.Neighbours { return nil }

func (m *crewMember) reduce(newReducer func(*algo.Lane) algo.Reducer, rows *table.Rows, run table.Run) error {
	defer m.resources.Account.Close()
	// Most jobs never need a member, so its pool and selection are made on first use.
	if m.resources.Pool == nil {
		m.resources.Pool = new(table.RowPool)
		m.resources.Selection = m.collector.Selection(m.resources.Pool)
	}
	runs := []table.Run{{From: run.From, To: run.To, Rising: run.Rising}}
	reducer := newReducer(&m.resources)
	if err := reducer.Feed(rows, runs); err != nil {
		return err
	}
	if err := reducer.Finish(); err != nil {
		return err
	}
	return cmp.Or(m.collector.Err(), m.feeder.Flush())
}

// crewWindows hands one lane's windows to the crew, and tracks the tasks that are not done. Only that lane uses it.
type crewWindows struct {
	crew      *crew
	directory *series.Directory
	collector *layout.Collector  // the lane's
	tasks     []*crewTask        // not yet known to be done, oldest first
	forLane   []table.Run        // the buffer for the result of shareOut
	bounds    []windowing.Bounds // a buffer for windowEnd
}

// crewTask is a range of whole windows that a member reduces. err may be read once done is closed.
type crewTask struct {
	position int64 // of its first row
	done     chan struct{}
	err      error
}

// shareOut hands the inner windows of the long runs to the crew, and returns the runs that are left for the lane.
// The result is valid until the next call.
func (w *crewWindows) shareOut(b *table.Batch, runs []table.Run) []table.Run {
	areRunsShort := len(runs) > b.Len/w.crew.minRows
	if areRunsShort {
		return runs
	}
	w.forLane = w.forLane[:0]
	for _, run := range runs {
		inner := w.innerWindows(b.Times, run)
		if inner.Len() < w.crew.minRows {
			w.forLane = append(w.forLane, run)
			continue
		}
		head, tail := run, run
		head.To = inner.From
		tail.From = inner.To
		w.forLane = append(w.forLane, head, tail)
		w.startTask(b, inner)
	}
	return w.forLane
}

// innerWindows returns the run without its first and last window.
func (w *crewWindows) innerWindows(times []int64, run table.Run) table.Run {
	times = times[run.From:run.To]
	firstEnd := w.windowEnd(times[0])
	last := times[len(times)-1]
	if firstEnd >= last {
		return table.Run{}
	}
	inner := run
	inner.From = run.From + int32(sort.Search(len(times), func(i int) bool { return times[i] > firstEnd }))
	inner.To = run.From + int32(sort.Search(len(times), func(i int) bool { return w.windowEnd(times[i]) >= last }))
	return inner
}

// windowEnd returns the last time in the window of t. If the window's bounds overflow, it returns math.MaxInt64.
// That leaves the window to the lane, which reports the error.
func (w *crewWindows) windowEnd(t int64) int64 {
	var err error
	w.bounds, _, err = w.crew.grid.Open(w.bounds[:0], math.MinInt64, t)
	if err != nil {
		return math.MaxInt64
	}
	return w.bounds[0].Last
}

// startTask waits for an idle member, and has it reduce the run in the background.
func (w *crewWindows) startTask(b *table.Batch, run table.Run) {
	c := w.crew
	task := &crewTask{position: b.Position(int(run.From)), done: make(chan struct{})}
	w.tasks = append(w.tasks, task)
	member := <-c.idle
	member.key = w.directory.Key(run.Series)
	member.collector.AdoptSeries(0, w.collector, run.Series)
	b.Retain()
	c.running.Go(func() {
		task.err = member.reduce(c.settings.NewReducer, &b.Rows, run)
		b.Release()
		c.idle <- member
		close(task.done)
	})
}

// pending returns the earliest position at which the crew may yet give a result for this lane, or the error of a failed task.
func (w *crewWindows) pending() (int64, error) {
	earliest := int64(table.NothingPending)
	unfinished := w.tasks[:0]
	for _, task := range w.tasks {
		select {
		case <-task.done:
			if task.err != nil {
				return 0, task.err
			}
		default:
			unfinished = append(unfinished, task)
			earliest = min(earliest, task.position)
		}
	}
	w.tasks = unfinished
	return earliest, nil
}

func (w *crewWindows) wait() error {
	for _, task := range w.tasks {
		<-task.done
	}
	_, err := w.pending()
	return err
}
