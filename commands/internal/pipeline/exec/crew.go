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

// crew is the goroutines that all lanes share.
type crew struct {
	settings *Settings
	grid     windowing.Grid
	idle     chan *crewMember
	running  sync.WaitGroup
	minRows  int // fewer are not worth handing over
}

// crewMember reduces one stretch of whole windows at a time, as series 0 of a lane of its own.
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

// Counts implements algo.Series. A window that depends on its own rows alone has no use for them.
func (m *crewMember) Counts(int32) (int64, []int64) { return 0, nil }

// Neighbours implements algo.Series, likewise.
func (m *crewMember) Neighbours(int32) *table.Neighbours { return nil }

func (m *crewMember) reduce(newReducer func(*algo.Lane) algo.Reducer, rows *table.Rows, run table.Run) error {
	defer m.resources.Account.Close()
	// Most jobs never need a member, so these are made late.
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

// crewWindows hands one lane's windows to the crew, and tracks the tasks that are not done.
type crewWindows struct {
	crew      *crew
	directory *series.Directory
	collector *layout.Collector // the lane's
	open      []*crewTask       // oldest first
	forLane   []table.Run
	bounds    []windowing.Bounds
}

type crewTask struct {
	position int64 // of its first row
	done     chan struct{}
	err      error
}

// shareOut hands the inner windows of the long runs to the crew, and returns what is left for the lane.
func (s *crewWindows) shareOut(b *table.Batch, runs []table.Run) []table.Run {
	areRunsShort := len(runs) > b.Len/s.crew.minRows
	if areRunsShort {
		return runs
	}
	s.forLane = s.forLane[:0]
	for _, run := range runs {
		inner := s.innerWindows(b.Times, run)
		if inner.Len() < s.crew.minRows {
			s.forLane = append(s.forLane, run)
			continue
		}
		head, tail := run, run
		head.To = inner.From
		tail.From = inner.To
		s.forLane = append(s.forLane, head, tail)
		s.start(b, inner)
	}
	return s.forLane
}

// innerWindows returns the run without its first and last window.
func (s *crewWindows) innerWindows(times []int64, run table.Run) table.Run {
	times = times[run.From:run.To]
	firstEnd := s.windowEnd(times[0])
	last := times[len(times)-1]
	if firstEnd >= last {
		return table.Run{}
	}
	inner := run
	inner.From = run.From + int32(sort.Search(len(times), func(i int) bool { return times[i] > firstEnd }))
	inner.To = run.From + int32(sort.Search(len(times), func(i int) bool { return s.windowEnd(times[i]) >= last }))
	return inner
}

// windowEnd returns the last time in the window of t. A window that overflows is left for the lane to report.
func (s *crewWindows) windowEnd(t int64) int64 {
	var err error
	s.bounds, _, err = s.crew.grid.Open(s.bounds[:0], math.MinInt64, t)
	if err != nil {
		return math.MaxInt64
	}
	return s.bounds[0].Last
}

func (s *crewWindows) start(b *table.Batch, run table.Run) {
	c := s.crew
	task := &crewTask{position: b.Position(int(run.From)), done: make(chan struct{})}
	s.open = append(s.open, task)
	member := <-c.idle
	member.key = s.directory.Key(run.Series)
	member.collector.AdoptSeries(0, s.collector, run.Series)
	b.Retain()
	c.running.Go(func() {
		task.err = member.reduce(c.settings.NewReducer, &b.Rows, run)
		b.Release()
		c.idle <- member
		close(task.done)
	})
}

// pending returns the earliest position at which the crew may yet give a result for this lane.
func (s *crewWindows) pending() (int64, error) {
	earliest := int64(table.NothingPending)
	stillOpen := s.open[:0]
	for _, task := range s.open {
		select {
		case <-task.done:
			if task.err != nil {
				return 0, task.err
			}
		default:
			stillOpen = append(stillOpen, task)
			earliest = min(earliest, task.position)
		}
	}
	s.open = stillOpen
	return earliest, nil
}

func (s *crewWindows) wait() error {
	for _, task := range s.open {
		<-task.done
	}
	_, err := s.pending()
	return err
}
