package algo

import (
	"cmp"

	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Where M4's windows overlap, each finished pane goes to a slider, which merges those of a window.
// A pane owns its rows in the pool until the slider drops it. The result of a merge only borrows them.

// slidingState is what M4 needs beyond the current panes, where windows overlap.
type slidingState struct {
	paneStarts table.BySeries[int64] // the PaneRows.PaneStart of each series' current pane
	sliders    ByColumn[windowing.Slider[m4Pane]]

	budget  *spill.Account
	bytes   int64 // of the sliders and their texts, without their rows
	charged int64 // what the budget has granted so far
}

// m4Pane is the corners of one pane, or of several.
type m4Pane struct {
	corners
	texts textRange
}

// Merge implements windowing.Summary. A column has either numbers or texts.
// The extremes of the other kind stay zero, so comparing them as well does no harm.
func (p m4Pane) Merge(later m4Pane) m4Pane {
	p.firstRow = cmp.Or(p.firstRow, later.firstRow)
	p.lastRow = cmp.Or(later.lastRow, p.lastRow)
	if !later.hasExtremes() {
		return p
	}
	isFirst := !p.hasExtremes()
	if isFirst || later.minValue.Less(p.minValue) || later.texts.minValue < p.texts.minValue {
		p.minRow = later.minRow
		p.minValue = later.minValue
		p.texts.minValue = later.texts.minValue
	}
	if isFirst || p.maxValue.Less(later.maxValue) || p.texts.maxValue < later.texts.maxValue {
		p.maxRow = later.maxRow
		p.maxValue = later.maxValue
		p.texts.maxValue = later.texts.maxValue
	}
	return p
}

func (p *m4Pane) textSize() int64 { return int64(len(p.texts.minValue) + len(p.texts.maxValue)) }

// enterPane ends a series' current pane, unless that is the one with the given start.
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
		before := slider.Bytes()
		slider.Push(*r.sliding.paneStarts.At(series), pane)
		r.sliding.bytes += slider.Bytes() - before + pane.textSize()
	}
}

// closeSliding drops the panes before a window, and picks the corners of the rest.
func (r *m4Reducer) closeSliding(window *table.Window) {
	r.endPane(window.Series)
	for column := range r.Columns {
		slider := r.sliding.sliders.At(window.Series, column)
		before := slider.Bytes()
		merged := slider.From(window.From, r.dropPane)
		r.sliding.bytes += slider.Bytes() - before
		r.appendPicks(column, &merged.corners)
	}
	r.selection.Select(window, r.picks)
}

func (r *m4Reducer) dropPane(pane m4Pane) {
	r.releaseRows(&pane.corners)
	r.sliding.bytes -= pane.textSize()
}

// chargeOverlapState charges the budget for any growth of the sliders and their rows. Nothing is given back when they shrink.
func (r *m4Reducer) chargeOverlapState() error {
	grown := r.sliding.bytes + r.pool.Size() - r.sliding.charged
	if grown <= 0 {
		return nil
	}
	r.sliding.charged += grown
	return r.sliding.budget.Require(grown, "holding the open windows of --slide")
}
