package simplify

import (
	"math"
	"slices"
	"unsafe"

	"tsthin/algo"
	"tsthin/internal/simd"
	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// Never is the Gap or Heartbeat of a reducer that has none.
const Never = math.MaxUint64

// Settings describe the reducer. It may write a row twice, so the writer has to drop repeats.
type Settings struct {
	Columns []algo.Column // of numbers
	Bounds  *Bounds
	Forcing algo.Forcing
	// Heartbeat is the longest step in time between kept rows, and between a column's kept points.
	// A longer step remains only where the input has it.
	Heartbeat uint64
	// Gap is the Step of an algo.Gaps that runs beside this reducer. The bound holds with the rows that it adds.
	Gap uint64
}

type reducer struct {
	Settings
	chains
	lane    *algo.Lane
	forcer  *algo.Forcer
	series  table.BySeries[series]
	current currentRow

	// These are about the current run.
	chainEnds       []int32 // the links of the series' anchors, as of the last call of updateChains
	formerChainEnds []int32 // reused by updateChains
	kept            []int32 // reused by writeKept

	stateBytes int64 // the memory of all series, without their links and rows
	peak       spill.Peak

	// These are about the current row.
	endingLines []*column // the columns whose line breaks off here, at a NaN or an infinity
	groups      []*group  // the groups that have a point in the row
	ungrouped   []*column // the columns that have a point in the row, and no group yet
}

// series is the state of one series.
type series struct {
	columns   []column
	soleGroup *group // set once all columns are in one group
	rowCount  int64

	// These are about the latest row.
	latestTime     int64
	latestRow      rowRef // needed only while the row is not forced, since the next row may force it
	latestIsForced bool
	latestHasPoint bool

	heartbeatFrom int64 // the time of the latest row that is forced or has a point
}

// The sizes that are charged to the budget.
const (
	seriesBytes = int64(unsafe.Sizeof(series{}))
	columnBytes = int64(unsafe.Sizeof(column{}) + unsafe.Sizeof(&column{}))
	groupBytes  = int64(unsafe.Sizeof(group{}))
	beamBytes   = int64(unsafe.Sizeof(beam{}))
	blockBytes  = int64(unsafe.Sizeof(simd.Cones{}))
	linkBytes   = int64(unsafe.Sizeof(link{}))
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

// charge charges the budget for any growth of the reducer's memory.
func (r *reducer) charge() error {
	// A quarter is added for the allocator, which rounds sizes up, and cannot at once reuse the blocks that a beam outgrows.
	size := r.stateBytes + r.stateBytes/4 + int64(cap(r.links))*linkBytes + r.pool.Size()
	return r.peak.Raise(r.lane.Account, size, "the state of so many series and columns")
}

func (r *reducer) feedRun(run table.Run) {
	s := r.series.At(run.Series)
	r.chainEnds = s.appendChainEnds(r.chainEnds[:0])
	if s.columns == nil {
		r.startSeries(s, run.Series)
	}
	lo, hi := int(run.From), int(run.To)
	clear(r.isKept[lo:hi])
	forced, forcesPrevious := r.forcer.Mark(r.rows, run)
	if forcesPrevious {
		r.forceLatest(s)
	}
	// Each cell may add a link. So a long run is fed in pieces, and the unused links are freed after each piece.
	const cellsPerPiece = 1024
	from := lo
	for piece := range slices.Chunk(forced, max(cellsPerPiece/max(len(s.columns), 1), 1)) {
		for k := 0; k < len(piece); k++ {
			r.feedRow(s, from+k, piece[k])
			k += r.feedPlainRows(s, piece[k+1:])
		}
		r.updateChains(s)
		from += len(piece)
	}
	r.writeKept(lo, hi)
	// The batch is about to be reused, so the rows that may yet be kept are copied.
	if !s.latestIsForced {
		s.latestRow.held = r.hold(s.latestRow)
	}
	for _, link := range r.chainEnds {
		r.copyRows(link)
	}
}

// updateChains retains the chains of the current anchors, and releases those of the former anchors,
// which frees the unused links.
// It then writes the rows that all chains of a beam pass through.
func (r *reducer) updateChains(s *series) {
	r.formerChainEnds, r.chainEnds = r.chainEnds, r.formerChainEnds
	r.chainEnds = s.appendChainEnds(r.chainEnds[:0])
	for _, link := range r.chainEnds {
		r.retain(link)
	}
	r.sweep()
	for _, link := range r.formerChainEnds {
		r.release(link)
	}
	for b := range s.beams {
		r.writeUpTo(r.lastSharedLink(b.anchors[b.latestSlot].link))
	}
}

func (r *reducer) startSeries(s *series, id int32) {
	s.columns = make([]column, len(r.Columns))
	r.stateBytes += seriesBytes + int64(len(s.columns))*columnBytes
	for i, bound := range r.Bounds.ofSeries(r.lane.Series.Key(id)) {
		s.columns[i].fullBound = bound
		s.columns[i].bound = bound
	}
	// A row that is kept for a gap in one column is a vertex of the other columns too. So all columns form one group at once.
	if r.Gap != Never {
		var all []*column
		for i := range s.columns {
			all = append(all, &s.columns[i])
		}
		s.soleGroup = newGroup(r, all, 0)
	}
}

// writeKept writes the rows from lo up to hi that are marked in isKept.
// It lists them first, which needs no branch. A branch for each row would often be mispredicted.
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

// beams yields each of the series' beams once, however many columns share it.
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
			if c := &s.columns[i]; c.kind == nonFiniteCell && r.keepLastNonFinite(c) {
				r.forceLatest(s)
			}
		}
		r.closeAll(s)
	}
	return nil
}

func (r *reducer) Pending(id int32) int64 {
	s := r.series.At(id)
	pending := r.position(s.latestRow.held)
	for i := range s.columns {
		pending = min(pending, r.position(s.columns[i].lastNonFinite))
	}
	r.chainEnds = s.appendChainEnds(r.chainEnds[:0])
	for _, link := range r.chainEnds {
		pending = min(pending, r.firstUnwrittenPosition(link))
	}
	return pending
}
