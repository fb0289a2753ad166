package lttb

import (
	"cmp"
	"slices"

	"tsthin/internal/spill"
	"tsthin/internal/table"
)

// results passes picks on to the selection: each at once, or those of a window together.
type results struct {
	pool     *table.RowPool
	out      table.Selection
	store    *spill.Store
	byWindow bool

	picks []table.Pick
	spare []*windowPicks

	unfetched []batchPick
	records   []byte // of those that are being fetched
	row       table.Row
}

// batchPick is a pick whose row has not been fetched from its batch yet.
type batchPick struct {
	rows      *table.Rows
	column, i int
	sourceRow int
	end       int // of its record
}

// windowPicks gathers the picks of a window, which its columns make at different times.
// It is nil where picks are passed on at once.
type windowPicks struct {
	window   table.Window
	picks    []stagedPick
	expected int // calls of done
}

type stagedPick struct {
	table.Pick
	stage stage
}

// stage orders a column's picks within a window.
type stage uint8

const (
	leading stage = iota
	middle
	trailing
)

// open starts to gather a window's picks. That takes one call of done, and one more for each call of expect.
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
	w.expected = 1
	return w
}

func (w *windowPicks) expect() {
	if w != nil {
		w.expected++
	}
}

// add takes over the hold on a row. It ignores the zero row, which a log gives after its file has failed.
func (r *results) add(w *windowPicks, column int, row table.Held, at stage) {
	pick := table.Pick{Column: column, Row: row}
	switch {
	case row == 0:
	case w == nil:
		r.picks = append(r.picks[:0], pick)
		r.send(nil)
	default:
		w.picks = append(w.picks, stagedPick{Pick: pick, stage: at})
	}
}

// addLater takes a pick that is in no window's picks. flush must be called while its batch lasts.
func (r *results) addLater(column int, rows *table.Rows, i int) {
	const fetchedTogether = 128
	r.unfetched = append(r.unfetched, batchPick{rows: rows, column: column, i: i})
	if len(r.unfetched) == fetchedTogether {
		r.flush()
	}
}

// flush sends the picks of addLater. Their rows have left the processor's cache, so
// they are fetched in tight loops, where the waits overlap.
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

// fetch fills records with those of the first picks, and returns how many it has taken.
func (r *results) fetch(picks []batchPick) int {
	const fullSize = 32 << 10
	records := r.records[:0]
	fetched := 0
	for ; fetched < len(picks) && len(records) < fullSize; fetched++ {
		pick := &picks[fetched]
		records = pick.rows.Source.AppendRecord(records, pick.sourceRow)
		pick.end = len(records)
	}
	r.records = records
	return fetched
}

func (r *results) addFetched(picks []batchPick) {
	start := 0
	for i := range picks {
		pick := &picks[i]
		r.row.Position = pick.rows.Position(pick.i)
		r.row.Time = pick.rows.Times[pick.i]
		r.row.Place = pick.rows.Place(pick.i)
		r.row.Record = r.records[start:pick.end]
		r.add(nil, pick.column, r.pool.HoldCopy(&r.row), middle)
		start = pick.end
	}
}

// done sends a window's picks once no more are expected.
func (r *results) done(w *windowPicks) {
	if w == nil {
		return
	}
	w.expected--
	if w.expected > 0 {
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

func (r *results) send(window *table.Window) {
	if !r.store.HasFailed() {
		r.out.Select(window, r.picks)
	}
	for _, pick := range r.picks {
		r.pool.Release(pick.Row)
	}
}
