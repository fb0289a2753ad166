package algo

import (
	"math"
	"slices"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// Emit is what dedupe writes.
type Emit string

// The choices.
const (
	EmitRows      Emit = "rows"
	EmitChanges   Emit = "changes"
	EmitChangelog Emit = "changelog"
)

// Dedupe drops the rows that do not differ from the last one kept.
type Dedupe struct {
	Columns      []Compared
	ComparesTime bool
	Heartbeat    int64 // zero for none
	KeepEnds     bool
	Emit         Emit
}

type dedupeReducer struct {
	Dedupe
	pool *table.RowPool
	out  table.Output
	// A row that comes more than this long after the last kept one is kept, whatever its cells.
	patience uint64

	series table.BySeries[dedupeSeries]
	cells  ByColumn[keptCell]
	texts  table.Slabs // of those cells

	changed []bool // for each row of a run: it may differ from the row before
	names   []byte // of the columns that have changed, each after a semicolon
	row     table.Row
	more    [2]table.Cell
}

type dedupeSeries struct {
	hasKept bool
	time    int64      // of the last kept row
	dropped table.Held // with KeepEnds: the latest row, if it came after that
	written table.Held // with EmitChangelog: the row that the next one removes
}

// keptCell is a cell of a series' last kept row. Its text counts only if float is NaN, and is zero for a null.
type keptCell struct {
	float float64
	text  table.Handle
}

// dedupeRun is a run on its way through the reducer.
type dedupeRun struct {
	*dedupeSeries
	rows   *table.Rows
	series int32
	kept   int // the last kept row, or inEarlierRun while the series' cells have it
}

const inEarlierRun = -1

// NewReducer returns the reducer of a lane.
func (d Dedupe) NewReducer(lane *Lane) Reducer {
	r := &dedupeReducer{Dedupe: d, pool: lane.Pool, out: lane.Output, cells: NewByColumn[keptCell](len(d.Columns))}
	switch {
	case d.ComparesTime:
		r.patience = 0
	case d.Heartbeat > 0:
		r.patience = uint64(d.Heartbeat) - 1
	default:
		r.patience = math.MaxUint64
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
		simd.Prefetch(r.cells.At(run.Series, 0))
	}
}

func (r *dedupeReducer) feedRun(rows *table.Rows, run table.Run) {
	current := dedupeRun{dedupeSeries: r.series.At(run.Series), rows: rows, series: run.Series, kept: inEarlierRun}
	lo, hi := int(run.From), int(run.To)
	if r.keepsAll(&current, run) {
		r.out.Keep(rows, lo, hi)
		current.noteKept(hi - 1)
	} else {
		r.sift(&current, lo, hi)
	}
	if current.kept != inEarlierRun {
		r.rememberCells(&current)
	}
}

// keepsAll reports whether the times alone show that each row is written as it is.
func (r *dedupeReducer) keepsAll(current *dedupeRun, run table.Run) bool {
	if !r.ComparesTime || r.Emit != EmitRows || r.KeepEnds {
		return false
	}
	return run.Rising && (!current.hasKept || current.rows.Times[run.From] != current.time)
}

func (run *dedupeRun) noteKept(i int) {
	run.kept = i
	run.hasKept = true
	run.time = run.rows.Times[i]
}

// sift keeps those of the rows from lo up to hi that have changed or are due.
func (r *dedupeReducer) sift(run *dedupeRun, lo, hi int) {
	times := run.rows.Times[lo:hi]
	undecided := lo // the row after the run's last kept one
	for offset, mayDiffer := range r.markChanges(run.rows, lo, hi) {
		isDue := uint64(times[offset]-run.time) > r.patience
		if !mayDiffer && !isDue {
			continue
		}
		i := lo + offset
		if run.hasKept && !isDue && !r.hasChanged(run, i) {
			continue
		}
		if r.KeepEnds && i > undecided {
			r.pool.Replace(&run.dropped, run.rows, i-1)
		}
		r.keep(run, i)
		run.noteKept(i)
		undecided = i + 1
	}
	if r.KeepEnds && hi > undecided {
		r.pool.Replace(&run.dropped, run.rows, hi-1)
	}
}

// markChanges goes through a run a column at a time, and tells which rows may differ from the row before.
// The others need no closer look: a copy of a row that was kept or dropped is dropped, even under a tolerance.
func (r *dedupeReducer) markChanges(rows *table.Rows, lo, hi int) []bool {
	r.changed = table.Resize(r.changed, hi-lo)
	r.changed[0] = true
	if later := r.changed[1:]; len(later) > 0 {
		clear(later)
		for c := range r.Columns {
			r.Columns[c].markChanges(later, c, rows, lo+1)
		}
	}
	return r.changed
}

func (r *dedupeReducer) hasChanged(run *dedupeRun, i int) bool {
	for c := range r.Columns {
		if !r.matchesKept(run, c, i) {
			return true
		}
	}
	return false
}

// matchesKept compares one cell of the i-th row with that of the last kept row.
func (r *dedupeReducer) matchesKept(run *dedupeRun, c, i int) bool {
	column := &r.Columns[c]
	if run.kept != inEarlierRun {
		return column.same(c, run.rows, run.kept, run.rows, i, column.Tolerance)
	}
	kept := r.cells.At(run.series, c)
	if float := column.float(run.rows, i); !math.IsNaN(float) || !math.IsNaN(kept.float) {
		return float == kept.float
	}
	var text []byte
	if kept.text != 0 {
		text = r.texts.At(kept.text)
	}
	return column.sameText(text, textOrNil(&run.rows.Texts[c], i), column.Tolerance)
}

// rememberCells copies the cells of the last kept row, before its batch goes.
func (r *dedupeReducer) rememberCells(run *dedupeRun) {
	for c := range r.Columns {
		cell := r.cells.At(run.series, c)
		if cell.text != 0 {
			r.texts.Free(cell.text)
		}
		*cell = keptCell{float: r.Columns[c].float(run.rows, run.kept)}
		if texts := &run.rows.Texts[c]; math.IsNaN(cell.float) && !texts.IsNull(run.kept) {
			text := texts.At(run.kept)
			handle, stored := r.texts.Add(len(text))
			copy(stored, text)
			cell.text = handle
		}
	}
}

// keep writes the i-th row, after the dropped one that ends the step before it.
func (r *dedupeReducer) keep(run *dedupeRun, i int) {
	if r.Emit == EmitRows && run.dropped == 0 {
		r.out.Keep(run.rows, i, i+1)
		return
	}
	names := r.changedNames(run, i)
	// A heartbeat is no change, so it ends no step.
	if names != nil && run.dropped != 0 {
		r.write(run.dedupeSeries, run.dropped, nil)
	}
	r.pool.Release(run.dropped)
	run.dropped = 0
	row := r.pool.Hold(run.rows, i)
	r.write(run.dedupeSeries, row, names)
	r.pool.Release(row)
}

// changedNames lists the columns in which the i-th row differs from the last kept one. It is nil if there are none.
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
		if series.written != 0 {
			r.writeAt(position, series.written, removeCell)
		}
		r.writeAt(position, row, addCell)
		r.pool.Release(series.written)
		series.written = r.pool.Share(row)
	}
}

// writeAt copies its cells into the reducer, as they would otherwise be allocated for each call.
func (r *dedupeReducer) writeAt(position int64, row table.Held, more ...table.Cell) {
	count := copy(r.more[:], more)
	r.pool.View(&r.row, row)
	r.out.KeepAs(position, &r.row, r.more[:count])
}

func (r *dedupeReducer) Finish() error {
	for id := range r.series.Len() {
		if series := r.series.At(id); series.dropped != 0 {
			r.write(series, series.dropped, nil)
		}
	}
	return nil
}

func (r *dedupeReducer) Pending(series int32) int64 {
	if dropped := r.series.At(series).dropped; dropped != 0 {
		return r.pool.Position(dropped)
	}
	return table.NothingPending
}
