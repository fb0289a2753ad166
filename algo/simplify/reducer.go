package simplify

import (
	"math"
	"slices"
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

	// These are about the current run.
	ends       []int32 // the links that the series' anchors hold
	formerEnds []int32 // reused by updateChains
	kept       []int32 // reused by writeKept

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
	blockSize  = int64(unsafe.Sizeof(simd.Cones{}))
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
	return r.lane.Account.Require(growth, "the state of so many series and columns")
}

func (r *reducer) feedRun(run table.Run) {
	s := r.series.At(run.Series)
	r.ends = s.appendChainEnds(r.ends[:0])
	if s.columns == nil {
		r.startSeries(s, run.Series)
	}
	lo, hi := int(run.From), int(run.To)
	clear(r.isKept[lo:hi])
	forced, forcesPrevious := r.forcer.Mark(r.rows, run)
	if forcesPrevious {
		r.forceLatest(s)
	}
	// Each cell may add a link, so the links of a long run are freed on the way.
	const cellsPerPiece = 1024
	from := lo
	for piece := range slices.Chunk(forced, max(cellsPerPiece/max(len(s.columns), 1), 1)) {
		for k := 0; k < len(piece); k++ {
			r.feedRow(s, from+k, piece[k])
			k += r.skim(s, piece[k+1:])
		}
		r.updateChains(s)
		from += len(piece)
	}
	r.writeKept(lo, hi)
	if !s.isForced {
		s.row.held = r.hold(s.row)
	}
	for _, link := range r.ends {
		r.copyRows(link)
	}
}

// updateChains moves the holds from r.ends to the current anchors, which frees the links that they have left behind.
// It then writes the rows that all chains of a beam pass through.
func (r *reducer) updateChains(s *series) {
	r.formerEnds, r.ends = r.ends, r.formerEnds
	r.ends = s.appendChainEnds(r.ends[:0])
	for _, link := range r.ends {
		r.retain(link)
	}
	r.sweep()
	for _, link := range r.formerEnds {
		r.release(link)
	}
	for b := range s.beams {
		r.makeRoot(r.fork(b.anchors[b.latest].link))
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

// writeKept writes the marked rows from lo up to hi. It lists them first, as a branch for each would often be mispredicted.
func (r *reducer) writeKept(lo, hi int) {
	r.kept = table.Resize(r.kept, hi-lo)
	count := 0
	for k, isKept := range r.isKept[lo:hi] {
		r.kept[count] = int32(lo + k)
		if isKept {
			count++
		}
	}
	for _, i := range r.kept[:count] {
		r.lane.Output.Keep(r.rows, int(i), int(i)+1)
	}
}

// beams yields each beam once.
func (s *series) beams(yield func(*beam) bool) {
	for i := range s.columns {
		if c := &s.columns[i]; c.beam != nil && c.beam.columns[0] == c && !yield(c.beam) {
			return
		}
	}
}

// appendChainEnds appends the link of each live anchor.
func (s *series) appendChainEnds(links []int32) []int32 {
	for b := range s.beams {
		for live := b.live; live != 0; live = live.rest() {
			links = append(links, b.anchors[live.first()].link)
		}
	}
	return links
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
	r.ends = s.appendChainEnds(r.ends[:0])
	for _, link := range r.ends {
		pending = min(pending, r.earliest(link))
	}
	return pending
}
