package simplify

import (
	"math"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Never is the Gap or Heartbeat of a reducer that has none.
const Never = math.MaxUint64

// Settings describe the reducer. It may write a row twice, so the writer has to drop repeats.
type Settings struct {
	Columns []algo.Column // of numbers
	Bounds  *Bounds
	Forcing algo.Forcing
	// Heartbeat is the longest step between kept rows, and between a column's kept points, unless the input has that step.
	Heartbeat uint64
	// Gap is the Step of an algo.Gaps that runs beside this reducer. The bound holds with the rows that it adds.
	Gap uint64
}

type reducer struct {
	Settings
	chains
	lane   *algo.Lane
	forcer *algo.Forcer
	series table.BySeries[series]
	now    currentRow

	stateSize int64 // of all series, without their links and rows
	charged   int64

	// These are about the current row.
	ending    []*column // whose lines break off at it
	groups    []*group  // that have a point in it
	newcomers []*column // that have a point in it, and no group
}

type series struct {
	columns []column
	whole   *group // set once all columns are in one group
	rows    int64

	// These are about the latest row.
	time     int64
	row      rowRef
	isForced bool
	hasPoint bool

	beat int64 // the time of the latest row that is forced or has a point
}

// What a series is charged for.
const (
	seriesSize = int64(unsafe.Sizeof(series{}))
	columnSize = int64(unsafe.Sizeof(column{}) + unsafe.Sizeof(&column{}))
	groupSize  = int64(unsafe.Sizeof(group{}))
	beamSize   = int64(unsafe.Sizeof(beam{}))
	blockSize  = int64(unsafe.Sizeof(simd.Cones{}) + simd.ConesPerBlock*unsafe.Sizeof(anchor{}))
	linkSize   = int64(unsafe.Sizeof(link{}))
)

// NewReducer returns the reducer of a lane.
func (s Settings) NewReducer(lane *algo.Lane) algo.Reducer {
	return &reducer{
		Settings: s,
		chains:   chains{pool: lane.Pool, selection: lane.Selection, links: make([]link, 1)},
		lane:     lane,
		forcer:   s.Forcing.NewForcer(),
	}
}

func (r *reducer) Feed(rows *table.Rows, runs []table.Run) error {
	r.rows = rows
	r.isKept = table.Resize(r.isKept, rows.Len)
	for _, run := range runs {
		r.feedRun(run)
		if err := r.charge(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reducer) charge() error {
	// A quarter is added for the allocator, which rounds sizes up, and cannot at once reuse the blocks that a beam outgrows.
	size := r.stateSize + r.stateSize/4 + int64(cap(r.links))*linkSize + r.pool.Size()
	if size <= r.charged {
		return nil
	}
	growth := size - r.charged
	r.charged = size
	return r.lane.Budget.Require(growth, "the state of so many series and columns")
}

func (r *reducer) feedRun(run table.Run) {
	s := r.series.At(run.Series)
	if s.columns == nil {
		r.startSeries(s, run.Series)
	}
	lo, hi := int(run.From), int(run.To)
	clear(r.isKept[lo:hi])
	forced, forcesPrevious := r.forcer.Mark(r.rows, run)
	if forcesPrevious {
		r.forceLatest(s)
	}
	for k, isForced := range forced {
		r.feedRow(s, lo+k, isForced)
	}
	r.writeKept(lo, hi)
	if !s.isForced {
		s.row.held = r.hold(s.row)
	}
	for link := range s.chainEnds {
		r.copyRows(link)
	}
}

func (r *reducer) startSeries(s *series, id int32) {
	s.columns = make([]column, len(r.Columns))
	r.stateSize += seriesSize + int64(len(s.columns))*columnSize
	for i, bound := range r.Bounds.of(r.lane.Series.Key(id)) {
		s.columns[i].fullBound = bound
		s.columns[i].bound = bound
	}
	// A gap in one column keeps a row of any other, so none is on its own.
	if r.Gap != Never {
		var all []*column
		for i := range s.columns {
			all = append(all, &s.columns[i])
		}
		s.whole = newGroup(r, all, 0)
	}
}

// writeKept writes each stretch of marked rows from lo up to hi.
func (r *reducer) writeKept(lo, hi int) {
	for i := lo; i < hi; i++ {
		from := i
		for i < hi && r.isKept[i] {
			i++
		}
		if i > from {
			r.lane.Output.Keep(r.rows, from, i)
		}
	}
}

// chainEnds yields the link of each live anchor.
func (s *series) chainEnds(yield func(int32) bool) {
	for i := range s.columns {
		c := &s.columns[i]
		if c.beam == nil || c.beam.columns[0] != c {
			continue
		}
		for live := c.beam.live; live != 0; live = live.rest() {
			if !yield(c.beam.anchors[live.first()].link) {
				return
			}
		}
	}
}

func (r *reducer) Finish() error {
	for id := range r.series.Len() {
		s := r.series.At(id)
		for i := range s.columns {
			if c := &s.columns[i]; c.kind == nonFiniteCell && r.endRun(c) {
				r.forceLatest(s)
			}
		}
		r.closeAll(s)
	}
	return nil
}

func (r *reducer) Pending(id int32) int64 {
	s := r.series.At(id)
	pending := r.position(s.row.held)
	for i := range s.columns {
		pending = min(pending, r.position(s.columns[i].runEnd))
	}
	for link := range s.chainEnds {
		pending = min(pending, r.earliest(link))
	}
	return pending
}
