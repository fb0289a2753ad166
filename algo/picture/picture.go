package picture

import (
	"math"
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
	all := &lanes{cores: make(chan struct{}, s.Threads)}
	return func(lane *algo.Lane) algo.Reducer {
		return &reducer{
			columns:    s.Columns,
			lane:       lane,
			frame:      newFrame(s, lane.Span),
			lanes:      all,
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
	maxWindows    int // of one column's candidates
}

// More windows lower the largest error, but take more time and memory.
const (
	windowsPerPixel = 8
	windowsPerPoint = 4
)

func newFrame(s Settings, span table.Range) *frame {
	// No column has this many points, and the sums below cannot overflow.
	points := int(min(s.Points, math.MaxInt/8))
	stretches := points / 4
	windows := max(windowsPerPixel*s.Width, windowsPerPoint*points)
	return &frame{
		span: span, width: s.Width, height: s.Height, points: points, stretches: stretches, maxWindows: windows + stretches + 1,
	}
}

// lanes is what the reducers of all lanes share. They use it concurrently.
type lanes struct {
	cores   chan struct{} // has an entry for each column that is being pruned
	charged atomic.Int64  // to the budget, for candidates and their rows. It only grows
}

type reducer struct {
	columns []algo.Column
	lane    *algo.Lane
	frame   *frame
	lanes   *lanes

	starts     table.BySeries[start]
	candidates algo.ByColumn[candidates]
	bytes      int64 // of all candidates, without their rows
	charged    int64

	// Once the candidates take their share of the budget, all further rows go to the row logs, and so perhaps to disk.
	// Finish then gathers from those for one column at a time.
	isLogging bool
	view      table.Rows
}

// start is the position of a series' first row.
type start struct {
	position int64
	isKnown  bool
}

func (r *reducer) Feed(rows *table.Rows, runs []table.Run) error {
	// A log copies the rows of a view. Those of a batch it would borrow, from a part of the budget that is not set aside.
	r.view = *rows
	for _, run := range runs {
		lo, hi := int(run.From), int(run.To)
		if first := r.starts.At(run.Series); !first.isKnown {
			*first = start{position: rows.Position(lo), isKnown: true}
			r.bytes += int64(len(r.columns)) * columnBytes
		}
		if r.isLogging {
			r.lane.RowLogs.Log(run.Series).Append(&r.view, lo, hi)
			continue
		}
		for i, column := range r.columns {
			c := r.candidates.At(run.Series, i)
			before := cap(c.points)
			c.add(r.frame, &source{rows: rows, column: column, pool: r.lane.Pool}, lo, hi)
			r.bytes += int64(cap(c.points)-before) * candidateBytes
		}
	}
	return r.charge()
}

// charge charges the budget for any growth of the candidates and their rows.
func (r *reducer) charge() error {
	grown := max(r.bytes+r.lane.Pool.Size()-r.charged, 0)
	r.charged += grown
	r.isLogging = r.lanes.charged.Add(grown) > candidatesShare(r.lane.Account.Budget.Limit)
	return r.lane.Account.Require(grown, budgetSubject)
}

// candidatesShare returns how much of a budget the candidates may take. Logging is slow, so they get most of a large one.
func candidatesShare(limit int64) int64 {
	const enoughForTheRest = 160 << 20
	return max(limit/3, limit-enoughForTheRest)
}

func (r *reducer) Pending(series int32) int64 {
	if first := r.starts.At(series); first.isKnown {
		return first.position
	}
	return table.NothingPending
}
