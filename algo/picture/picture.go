package picture

import (
	"math"
	"sync"
	"sync/atomic"

	"tsthin/algo"
	"tsthin/internal/table"
)

// Settings say how many points are kept, and for what picture.
type Settings struct {
	Columns       []algo.Column // all of numbers
	Points        int64         // the most that a column keeps; at least LeastPoints
	Width, Height int           // in pixels; the width is below 2^14
	Threads       int           // how many columns may be pruned at once, in all lanes together
}

// LeastPoints leaves room for all the points that must be kept.
const LeastPoints = 8

const budgetSubject = "holding the points that simplify -n chooses from"

// Reducers returns the function that makes the reducer of each lane. It needs Lane.Span.
func (s Settings) Reducers() func(*algo.Lane) algo.Reducer {
	cores := make(chan struct{}, s.Threads)
	return func(lane *algo.Lane) algo.Reducer {
		return &reducer{
			columns:    s.Columns,
			lane:       lane,
			frame:      newFrame(s, lane.Span),
			cores:      cores,
			candidates: algo.NewByColumn[candidates](len(s.Columns)),
		}
	}
}

// frame is the picture that all series share. It does not change once made.
type frame struct {
	span          table.Range
	width, height int
	points        int // the most that a column keeps
	stretches     int // how many equal stretches of the span keep their extremes
	mostWindows   int // of one column's candidates
}

// More windows would lower the largest error a little, but take more time and memory.
const (
	windowsPerPixel = 4
	windowsPerPoint = 2
)

func newFrame(s Settings, span table.Range) *frame {
	// No column has this many points, and the sums below cannot overflow.
	points := int(min(s.Points, math.MaxInt/8))
	stretches := points / 4
	return &frame{
		span: span, width: s.Width, height: s.Height, points: points, stretches: stretches,
		mostWindows: max(windowsPerPixel*s.Width, windowsPerPoint*points) + stretches + 1,
	}
}

type reducer struct {
	columns []algo.Column
	lane    *algo.Lane
	frame   *frame
	cores   chan struct{} // has an entry for each column that some lane is pruning

	starts     table.BySeries[start]
	candidates algo.ByColumn[candidates]
	bytes      int64 // of all candidates, without their rows
	charged    int64
}

// start is the position of a series' first row.
type start struct {
	position int64
	isKnown  bool
}

func (r *reducer) Feed(rows *table.Rows, runs []table.Run) error {
	for _, run := range runs {
		if first := r.starts.At(run.Series); !first.isKnown {
			*first = start{position: rows.Position(int(run.From)), isKnown: true}
			r.bytes += int64(len(r.columns)) * columnBytes
		}
		for i, column := range r.columns {
			c := r.candidates.At(run.Series, i)
			before := cap(c.points)
			c.add(r.frame, source{rows: rows, column: column, pool: r.lane.Pool}, int(run.From), int(run.To))
			r.bytes += int64(cap(c.points)-before) * candidateBytes
		}
	}
	return r.charge()
}

// charge charges the budget for any growth of the candidates and their rows.
func (r *reducer) charge() error {
	grown := r.bytes + r.lane.Pool.Size() - r.charged
	if grown <= 0 {
		return nil
	}
	r.charged += grown
	return r.lane.Budget.Require(grown, budgetSubject)
}

func (r *reducer) Pending(series int32) int64 {
	if first := r.starts.At(series); first.isKnown {
		return first.position
	}
	return table.NothingPending
}

func (r *reducer) Finish() error {
	var crowded []*candidates
	longest := 0
	for series := range r.starts.Len() {
		for column := range r.columns {
			c := r.candidates.At(series, column)
			c.thinOpenWindow(r.lane.Pool)
			if len(c.points) > r.frame.points {
				crowded = append(crowded, c)
				longest = max(longest, len(c.points))
			}
		}
	}
	prunerBytes := int64(longest) * prunerBytesPerPoint
	r.bytes += prunerBytes
	if err := r.charge(); err != nil {
		return err
	}
	r.pruneAll(crowded, prunerBytes)
	r.selectAll()
	return nil
}

// pruneAll shares the columns out among goroutines, since there are fewer lanes than cores and pruning is most of the work.
// The rows of the points that go stay in the pool, which is about to end.
func (r *reducer) pruneAll(columns []*candidates, prunerBytes int64) {
	const unchargedBytes = 6 << 20 // for the pruners after the first
	workers := min(len(columns), cap(r.cores), 1+int(unchargedBytes/max(prunerBytes, 1)))
	var taken atomic.Int64
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			p := pruner{frame: r.frame}
			for turn := taken.Add(1); turn <= int64(len(columns)); turn = taken.Add(1) {
				c := columns[turn-1]
				r.cores <- struct{}{}
				c.points = p.prune(c.points)
				<-r.cores
			}
		})
	}
	running.Wait()
}

func (r *reducer) selectAll() {
	var pick [1]table.Pick
	for series := range r.starts.Len() {
		for column := range r.columns {
			c := r.candidates.At(series, column)
			for _, point := range c.points {
				pick[0] = table.Pick{Column: column, Row: point.row}
				r.lane.Selection.Select(nil, pick[:])
			}
			c.points = nil
		}
	}
}
