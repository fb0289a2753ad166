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
