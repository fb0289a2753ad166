package algo

import (
	"math"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Emit says what dedupe writes. It is the value of --emit.
type Emit string

// The values of --emit.
const (
	EmitRows      Emit = "rows"      // each kept row, as it is
	EmitChanges   Emit = "changes"   // each kept row, with the columns _op and _changed
	EmitChangelog Emit = "changelog" // each kept row as an addition, after the removal of the row that it replaces
)

// Dedupe drops each row that does not differ from the last kept row of its series.
type Dedupe struct {
	Columns      []Compared
	ComparesTime bool  // a row with a new time differs, whatever its cells
	Heartbeat    int64 // keep a row that comes at least this long after the last kept row; zero for no heartbeat
	KeepEnds     bool  // also keep the last row before each change, and the last row of each series
	Emit         Emit
}

type dedupeReducer struct {
	Dedupe
	pool *table.RowPool
	out  table.Output
	// A row is due if it comes more than dueAfter ticks after the last kept row. A due row is kept, whatever its cells.
	dueAfter uint64

	series    table.BySeries[dedupeSeries]
	keptCells ByColumn[keptCell]
	keptTexts table.Slabs // the texts of keptCells

	// These buffers are reused from call to call.
	mayDiffer  []bool // the result of markChanges
	names      []byte // the names of the changed columns, each after a semicolon
	row        table.Row
	extraCells [2]table.Cell // the cells of _op and _changed
}

// dedupeSeries is the state of one series, apart from its keptCells.
type dedupeSeries struct {
	hasKept     bool
	keptTime    int64      // the time of the last kept row
	lastDropped table.Held // with KeepEnds: the series' latest row if that row was dropped, or else noRow
	lastWritten table.Held // with EmitChangelog: the row that the next change removes
}

// keptCell is a cell of a series' last kept row.
type keptCell struct {
	float float64      // NaN if the cell has to be compared by its text
	text  table.Handle // noText if the cell has a float, or is null
}

// noText is the handle of no text.
const noText table.Handle = 0

// dedupeRun is the run that is being fed, with the state of its series.
type dedupeRun struct {
	*dedupeSeries
	rows     *table.Rows
	series   int32
	lastKept int // the index in rows of the last kept row, or inEarlierRun
}

// inEarlierRun means that no row of this run has been kept yet. Rows are then compared with the series' keptCells.
const inEarlierRun = -1

// NewReducer returns the reducer of a lane.
func (d Dedupe) NewReducer(lane *Lane) Reducer {
	r := &dedupeReducer{Dedupe: d, pool: lane.Pool, out: lane.Output, keptCells: NewByColumn[keptCell](len(d.Columns))}
	switch {
	case d.ComparesTime:
		r.dueAfter = 0
	case d.Heartbeat > 0:
		r.dueAfter = uint64(d.Heartbeat) - 1
	default:
		r.dueAfter = math.MaxUint64
	}
	return r
}

func (r *dedupeReducer) Feed(rows *table.Rows, runs []table.Run) error {
	for group := range slices.Chunk(runs, PrefetchGroupSize) {
		r.prefetch(group)
		for _, run := range group {
			r.feedRun(rows, run)
		}
	}
	return nil
}

// prefetch brings the state of the runs' series, and the kept cell of their first column, into the cache.
func (r *dedupeReducer) prefetch(runs []table.Run) {
	for _, run := range runs {
		simd.Prefetch(r.series.At(run.Series))
		simd.Prefetch(r.keptCells.At(run.Series, 0))
	}
}

func (r *dedupeReducer) feedRun(rows *table.Rows, run table.Run) {
	current := dedupeRun{dedupeSeries: r.series.At(run.Series), rows: rows, series: run.Series, lastKept: inEarlierRun}
	lo, hi := int(run.From), int(run.To)
	if r.keepsAll(&current, run) {
		r.out.Keep(rows, lo, hi)
		current.noteKept(hi - 1)
	} else {
		r.keepChangedOrDue(&current, lo, hi)
	}
	if current.lastKept != inEarlierRun {
		r.rememberCells(&current)
	}
}

// keepsAll reports whether the times alone show that every row of the run is to be written as it is.
func (r *dedupeReducer) keepsAll(current *dedupeRun, run table.Run) bool {
	if !r.ComparesTime || r.Emit != EmitRows || r.KeepEnds {
		return false
	}
	return run.Rising && (!current.hasKept || current.rows.Times[run.From] != current.keptTime)
}

func (run *dedupeRun) noteKept(i int) {
	run.lastKept = i
	run.hasKept = true
	run.keptTime = run.rows.Times[i]
}

// keepChangedOrDue goes through the rows from lo up to hi, and keeps each row that has changed or is due.
func (r *dedupeReducer) keepChangedOrDue(run *dedupeRun, lo, hi int) {
	times := run.rows.Times[lo:hi]
	afterKept := lo // the first row after the run's last kept row
	for offset, mayDiffer := range r.markChanges(run.rows, lo, hi) {
		isDue := uint64(times[offset]-run.keptTime) > r.dueAfter
		if !mayDiffer && !isDue {
			continue
		}
		i := lo + offset
		if run.hasKept && !isDue && !r.hasChanged(run, i) {
			continue
		}
		if r.KeepEnds && i > afterKept {
			r.pool.Replace(&run.lastDropped, run.rows, i-1)
		}
		r.keep(run, i)
		run.noteKept(i)
		afterKept = i + 1
	}
	if r.KeepEnds && hi > afterKept {
		r.pool.Replace(&run.lastDropped, run.rows, hi-1)
	}
}

// markChanges tells which of the rows from lo up to hi may differ from the row before. It goes column by column, which is fast.
// An unmarked row repeats the row before it, so it is unchanged whether that row was kept or dropped, even under a tolerance.
func (r *dedupeReducer) markChanges(rows *table.Rows, lo, hi int) []bool {
	r.mayDiffer = table.Resize(r.mayDiffer, hi-lo)
	r.mayDiffer[0] = true
	if later := r.mayDiffer[1:]; len(later) > 0 {
		clear(later)
		for c := range r.Columns {
			r.Columns[c].markChanges(later, c, rows, lo+1)
		}
	}
	return r.mayDiffer
}

func (r *dedupeReducer) hasChanged(run *dedupeRun, i int) bool {
	for c := range r.Columns {
		if !r.matchesKept(run, c, i) {
			return true
		}
	}
	return false
}

// matchesKept reports whether the i-th row is the same as the last kept row in one column.
func (r *dedupeReducer) matchesKept(run *dedupeRun, columnIndex, i int) bool {
	column := &r.Columns[columnIndex]
	if run.lastKept != inEarlierRun {
		return column.same(columnIndex, run.rows, run.lastKept, run.rows, i, column.Tolerance)
	}
	kept := r.keptCells.At(run.series, columnIndex)
	if float := column.float(run.rows, i); !math.IsNaN(float) || !math.IsNaN(kept.float) {
		return float == kept.float
	}
	var text []byte
	if kept.text != noText {
		text = r.keptTexts.At(kept.text)
	}
	return column.sameText(text, textOrNil(&run.rows.Texts[columnIndex], i), column.Tolerance)
}

// rememberCells copies the cells of the last kept row into keptCells, since the row's batch is about to be reused.
func (r *dedupeReducer) rememberCells(run *dedupeRun) {
	for c := range r.Columns {
		cell := r.keptCells.At(run.series, c)
		if cell.text != noText {
			r.keptTexts.Free(cell.text)
		}
		*cell = keptCell{float: r.Columns[c].float(run.rows, run.lastKept)}
		if texts := &run.rows.Texts[c]; math.IsNaN(cell.float) && !texts.IsNull(run.lastKept) {
			text := texts.At(run.lastKept)
			handle, stored := r.keptTexts.Add(len(text))
			copy(stored, text)
			cell.text = handle
		}
	}
}

// keep writes the i-th row. If that row is a change, KeepEnds first writes the dropped row before it.
func (r *dedupeReducer) keep(run *dedupeRun, i int) {
	if r.Emit == EmitRows && run.lastDropped == noRow {
		r.out.Keep(run.rows, i, i+1)
		return
	}
	names := r.changedNames(run, i)
	// A row that is kept only because it is due changes nothing, so the row before it is not needed.
	if names != nil && run.lastDropped != noRow {
		r.write(run.dedupeSeries, run.lastDropped, nil)
	}
	r.pool.Release(run.lastDropped)
	run.lastDropped = noRow
	row := r.pool.Hold(run.rows, i)
	r.write(run.dedupeSeries, row, names)
	r.pool.Release(row)
}

// changedNames returns the names of the columns in which the i-th row differs from the last kept row, as in "bid;ask".
// It returns nil if there are none.
func (r *dedupeReducer) changedNames(run *dedupeRun, i int) []byte {
	r.names = r.names[:0]
	for c := range r.Columns {
		if run.hasKept && !r.matchesKept(run, c, i) {
			r.names = append(r.names, ';')
			r.names = append(r.names, r.Columns[c].Name...)
		}
	}
	if len(r.names) == 0 {
		return nil
	}
	return r.names[1:]
}

// The cells of the column _op.
var (
	addCell    = table.Cell{Kind: table.String, Text: []byte("add")}
	modifyCell = table.Cell{Kind: table.String, Text: []byte("modify")}
	removeCell = table.Cell{Kind: table.String, Text: []byte("remove")}
)

// write writes a held row in the form that Emit asks for.
func (r *dedupeReducer) write(series *dedupeSeries, row table.Held, changedNames []byte) {
	position := r.pool.Position(row)
	switch r.Emit {
	case EmitRows:
		r.writeAt(position, row)
	case EmitChanges:
		operation := addCell
		if series.hasKept {
			operation = modifyCell
		}
		var changed table.Cell
		if len(changedNames) > 0 {
			changed = table.Cell{Kind: table.String, Text: changedNames}
		}
		r.writeAt(position, row, operation, changed)
	case EmitChangelog:
		if series.lastWritten != noRow {
			r.writeAt(position, series.lastWritten, removeCell)
		}
		r.writeAt(position, row, addCell)
		r.pool.Release(series.lastWritten)
		series.lastWritten = r.pool.Share(row)
	}
}

// writeAt writes a row with extra cells after its own. It copies the cells to a buffer of the reducer, since passing them on
// directly would allocate them on the heap in each call.
func (r *dedupeReducer) writeAt(position int64, row table.Held, extraCells ...table.Cell) {
	count := copy(r.extraCells[:], extraCells)
	r.pool.View(&r.row, row)
	r.out.KeepAs(position, &r.row, r.extraCells[:count])
}

func (r *dedupeReducer) Finish() error {
	for id := range r.series.Len() {
		if series := r.series.At(id); series.lastDropped != noRow {
			r.write(series, series.lastDropped, nil)
		}
	}
	return nil
}

func (r *dedupeReducer) Pending(series int32) int64 {
	if lastDropped := r.series.At(series).lastDropped; lastDropped != noRow {
		return r.pool.Position(lastDropped)
	}
	return table.NothingPending
}
