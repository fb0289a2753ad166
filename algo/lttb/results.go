package lttb

import (
	"cmp"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// results passes picks on to the lane's Selection: one by one or, with byWindow, all picks of a window together.
type results struct {
	pool     *table.RowPool
	out      table.Selection
	store    *spill.Store
	byWindow bool

	picks []table.Pick   // the picks that are being sent
	spare []*windowPicks // for reuse

	unfetched []batchPick
	records   []byte // the records of the picks that are being fetched, one after another
	row       table.Row
}

// batchPick is a pick whose row has not been fetched from its batch yet.
type batchPick struct {
	rows      *table.Rows
	column, i int // i is the row's index in rows
	sourceRow int // the row's number in rows.Source
	recordEnd int // where its record ends in results.records
}

// windowPicks gathers the picks of a window, since the columns make their picks at different times.
// Without byWindow, nothing is gathered, and every *windowPicks is nil.
type windowPicks struct {
	window      table.Window
	picks       []stagedPick
	outstanding int // how many more calls of done it takes until the picks are sent
}

type stagedPick struct {
	table.Pick
	stage pickStage
}

// pickStage orders a column's picks within a window. Picks of the same stage go by position.
type pickStage uint8

const (
	leading pickStage = iota // the column's first point, under Endpoints
	middle
	trailing // the column's last point, under Endpoints
)

// open starts to gather a window's picks. The caller must call done once.
func (r *results) open(window *table.Window) *windowPicks {
	if !r.byWindow {
		return nil
	}
	if len(r.spare) == 0 {
		r.spare = append(r.spare, new(windowPicks))
	}
	w := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	w.window = *window
	w.outstanding = 1
	return w
}

// expect makes the window wait for one more call of done.
func (w *windowPicks) expect() {
	if w != nil {
		w.outstanding++
	}
}

// add sends a pick at once if w is nil, and otherwise adds it to w. It takes over the caller's hold on the row.
// It ignores the zero Held, which a log returns after its file has failed.
func (r *results) add(w *windowPicks, column int, row table.Held, stage pickStage) {
	pick := table.Pick{Column: column, Row: row}
	switch {
	case row == 0:
	case w == nil:
		r.picks = append(r.picks[:0], pick)
		r.send(nil)
	default:
		w.picks = append(w.picks, stagedPick{Pick: pick, stage: stage})
	}
}

// addLater queues a pick that needs no gathering, and whose row is the i-th of a batch.
// flush must be called before that batch is released.
func (r *results) addLater(column int, rows *table.Rows, i int) {
	const fetchedTogether = 128
	r.unfetched = append(r.unfetched, batchPick{rows: rows, column: column, i: i})
	if len(r.unfetched) == fetchedTogether {
		r.flush()
	}
}

// flush sends the picks that addLater has queued. Their rows have left the processor's cache by now.
// So they are fetched in tight loops, in which the waits for memory overlap.
func (r *results) flush() {
	for i := range r.unfetched {
		pick := &r.unfetched[i]
		pick.sourceRow = int(pick.rows.Index[pick.i])
	}
	for rest := r.unfetched; len(rest) > 0; {
		fetched := r.fetch(rest)
		r.addFetched(rest[:fetched])
		rest = rest[fetched:]
	}
	clear(r.unfetched)
	r.unfetched = r.unfetched[:0]
}

// fetch copies the records of the first picks into r.records, until that buffer is full. It returns how many it has copied.
func (r *results) fetch(picks []batchPick) int {
	const maxRecordsBytes = 32 << 10
	records := r.records[:0]
	fetched := 0
	for ; fetched < len(picks) && len(records) < maxRecordsBytes; fetched++ {
		pick := &picks[fetched]
		records = pick.rows.Source.AppendRecord(records, pick.sourceRow)
		pick.recordEnd = len(records)
	}
	r.records = records
	return fetched
}

// addFetched sends the picks whose records fetch has just copied.
func (r *results) addFetched(picks []batchPick) {
	start := 0
	for i := range picks {
		pick := &picks[i]
		r.row.Position = pick.rows.Position(pick.i)
		r.row.Time = pick.rows.Times[pick.i]
		r.row.Place = pick.rows.Place(pick.i)
		r.row.Record = r.records[start:pick.recordEnd]
		r.add(nil, pick.column, r.pool.HoldCopy(&r.row), middle)
		start = pick.recordEnd
	}
}

// done ends one of the waits that open and expect have begun. After the last, it sends the window's picks.
func (r *results) done(w *windowPicks) {
	if w == nil {
		return
	}
	w.outstanding--
	if w.outstanding > 0 {
		return
	}
	slices.SortFunc(w.picks, func(a, b stagedPick) int {
		byPosition := cmp.Compare(r.pool.Position(a.Row), r.pool.Position(b.Row))
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.stage, b.stage), byPosition)
	})
	r.picks = r.picks[:0]
	for _, staged := range w.picks {
		r.picks = append(r.picks, staged.Pick)
	}
	r.send(&w.window)
	w.picks = w.picks[:0]
	r.spare = append(r.spare, w)
}

// send passes r.picks to the Selection, and releases their rows.
// Once a log's file has failed, picks may be wrong, and are dropped.
func (r *results) send(window *table.Window) {
	if !r.store.HasFailed() {
		r.out.Select(window, r.picks)
	}
	for _, pick := range r.picks {
		r.pool.Release(pick.Row)
	}
}
