package algo

import (
	"cmp"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Where M4's windows overlap, a window consists of several panes. Each finished pane goes to its column's
// windowing.Slider, which merges the corners of a window's panes when the window closes.
// A pane owns its rows in the pool until the slider drops the pane. The result of a merge only borrows the rows.

// slidingState is what M4 needs beyond the current panes, where windows overlap.
type slidingState struct {
	paneStarts table.BySeries[int64] // the PaneRows.PaneStart of each series' current pane
	sliders    ByColumn[windowing.Slider[m4Pane]]

	budget *spill.Account
	bytes  int64 // the memory of the sliders and their texts, without their rows
	peak   spill.Peak
}

// m4Pane is the corners of one pane, or of several.
type m4Pane struct {
	corners
	texts textRange
}

// Merge implements windowing.Summary. It compares both the numbers and the texts, though a column has only one of the two.
// That does no harm, since the extremes of the other kind are zero in every pane.
func (p m4Pane) Merge(later m4Pane) m4Pane {
	p.firstRow = cmp.Or(p.firstRow, later.firstRow)
	p.lastRow = cmp.Or(later.lastRow, p.lastRow)
	if !later.hasExtremes() {
		return p
	}
	hadNone := !p.hasExtremes()
	if hadNone || later.minValue.Less(p.minValue) || later.texts.minValue < p.texts.minValue {
		p.minRow = later.minRow
		p.minValue = later.minValue
		p.texts.minValue = later.texts.minValue
	}
	if hadNone || p.maxValue.Less(later.maxValue) || p.texts.maxValue < later.texts.maxValue {
		p.maxRow = later.maxRow
		p.maxValue = later.maxValue
		p.texts.maxValue = later.texts.maxValue
	}
	return p
}

func (p *m4Pane) textSize() int64 { return int64(len(p.texts.minValue) + len(p.texts.maxValue)) }

// enterPane makes the pane with the given start the series' current pane. If another pane was current, it ends that pane.
func (r *m4Reducer) enterPane(series int32, start int64) {
	if current := r.sliding.paneStarts.At(series); *current != start {
		r.endPane(series)
		*current = start
	}
}

// endPane moves a series' current pane to its sliders.
func (r *m4Reducer) endPane(series int32) {
	for i, column := range r.Columns {
		current := r.corners.At(series, i)
		if !current.hasPoints() {
			continue
		}
		pane := m4Pane{corners: *current}
		if column.IsText {
			pane.texts = *r.texts.At(series, i)
		}
		*current = corners{}
		slider := r.sliding.sliders.At(series, i)
		bytesBefore := slider.Bytes()
		slider.Push(*r.sliding.paneStarts.At(series), pane)
		r.sliding.bytes += slider.Bytes() - bytesBefore + pane.textSize()
	}
}

// closeSliding closes a window that overlaps others. It drops the panes before the window, and picks the corners of the rest.
func (r *m4Reducer) closeSliding(window *table.Window) {
	r.endPane(window.Series)
	for column := range r.Columns {
		slider := r.sliding.sliders.At(window.Series, column)
		bytesBefore := slider.Bytes()
		merged := slider.From(window.From, r.dropPane)
		r.sliding.bytes += slider.Bytes() - bytesBefore
		r.appendPicks(column, &merged.corners)
	}
	r.selection.Select(window, r.picks)
}

func (r *m4Reducer) dropPane(pane m4Pane) {
	r.releaseRows(&pane.corners)
	r.sliding.bytes -= pane.textSize()
}

// chargeOverlapState charges the budget for any growth of the sliders and their rows.
func (r *m4Reducer) chargeOverlapState() error {
	return r.sliding.peak.Raise(r.sliding.budget, r.sliding.bytes+r.pool.Size(), "holding the open windows of --slide")
}
