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
	Points        int64         // how many points a column may keep; at least LeastPoints
	Width, Height int           // in pixels; the width is below 2^14
	Threads       int           // how many columns may be pruned at once, in all lanes together
}

// LeastPoints is the smallest Points that leaves room for a column's ends and for the extremes of its stretches.
const LeastPoints = 8

const budgetSubject = "holding the points that simplify -n chooses from"

// Reducers returns the function that makes the reducer of each lane. It needs Lane.Span.
func (s Settings) Reducers() func(*algo.Lane) algo.Reducer {
	shared := &sharedState{cores: make(chan struct{}, s.Threads)}
	return func(lane *algo.Lane) algo.Reducer {
		return &reducer{
			columns:    s.Columns,
			lane:       lane,
			frame:      newFrame(s, lane.Span),
			shared:     shared,
			candidates: algo.NewByColumn[candidates](len(s.Columns)),
		}
	}
}

// frame describes the chart in which each series is drawn. It does not change once made, so goroutines may share it.
type frame struct {
	span          table.Range
	width, height int
	maxPoints     int // how many points a column may keep
	stretches     int // how many equal stretches of the span keep their extremes
	maxWindows    int // from how many windows a column may gather candidates
}

// More windows lower the largest error, but take more time and memory.
const (
	windowsPerPixel = 8
	windowsPerPoint = 4
)

func newFrame(s Settings, span table.Range) *frame {
	// The limit keeps the arithmetic below from overflowing. No column has that many points.
	points := int(min(s.Points, math.MaxInt/8))
	stretches := points / 4
	windows := max(windowsPerPixel*s.Width, windowsPerPoint*points)
	return &frame{
		span: span, width: s.Width, height: s.Height,
		maxPoints: points, stretches: stretches, maxWindows: windows + stretches + 1,
	}
}

// sharedState is what the reducers of all lanes share. They use it concurrently.
type sharedState struct {
	cores   chan struct{} // a semaphore, with an entry for each column that is being pruned
	charged atomic.Int64  // what all lanes have charged for candidates and their rows; it only grows
}

type reducer struct {
	columns []algo.Column
	lane    *algo.Lane
	frame   *frame
	shared  *sharedState

	starts     table.BySeries[seriesStart]
	candidates algo.ByColumn[candidates]
	bytes      int64 // the memory of the lane's candidates, without their rows
	charged    int64 // what this lane has charged to the budget

	// isLogging is set once the candidates have taken their share of the budget. All further rows then go to the row logs, and
	// so perhaps to disk. Finish gathers their candidates, one column at a time.
	isLogging bool
	view      table.Rows
}

// seriesStart is the position of a series' first row.
type seriesStart struct {
	position int64
	isKnown  bool
}

func (r *reducer) Feed(rows *table.Rows, runs []table.Run) error {
	// The logs are given a view of the rows, so that they copy them. Given the batch's own Rows, they would retain the batch,
	// and this reducer has no memory set aside for that.
	r.view = *rows
	for _, run := range runs {
		lo, hi := int(run.From), int(run.To)
		if first := r.starts.At(run.Series); !first.isKnown {
			*first = seriesStart{position: rows.Position(lo), isKnown: true}
			r.bytes += int64(len(r.columns)) * columnBytes
		}
		if r.isLogging {
			r.lane.RowLogs.Log(run.Series).Append(&r.view, lo, hi)
			continue
		}
		for i, column := range r.columns {
			c := r.candidates.At(run.Series, i)
			capBefore := cap(c.points)
			c.add(r.frame, &source{rows: rows, column: column, pool: r.lane.Pool}, lo, hi)
			r.bytes += int64(cap(c.points)-capBefore) * candidateBytes
		}
	}
	return r.charge()
}

// charge charges the budget for any growth of the candidates and their rows, and starts logging once they exceed their share.
func (r *reducer) charge() error {
	grown := max(r.bytes+r.lane.Pool.Size()-r.charged, 0)
	r.charged += grown
	r.isLogging = r.shared.charged.Add(grown) > candidatesShare(r.lane.Account.Budget.Limit)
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
