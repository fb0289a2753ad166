package algo

import (
	"cmp"

	"tsthin/internal/table"
)

// Where M4's windows overlap, each finished pane goes to a slider, which merges those of a window.
// The slider's panes hold their rows. A merged pane only refers to them.

// m4Pane is the corners of one pane, or of several.
type m4Pane struct {
	corners
	texts textRange
}

// Merge implements windowing.Summary. A column has either numbers or texts.
// The extremes of the other kind stay zero, so comparing them as well does no harm.
func (p m4Pane) Merge(later m4Pane) m4Pane {
	p.first = cmp.Or(p.first, later.first)
	p.last = cmp.Or(later.last, p.last)
	if later.low == 0 {
		return p
	}
	if p.low == 0 || later.least.Less(p.least) || later.texts.least < p.texts.least {
		p.low = later.low
		p.least = later.least
		p.texts.least = later.texts.least
	}
	if p.high == 0 || p.greatest.Less(later.greatest) || p.texts.greatest < later.texts.greatest {
		p.high = later.high
		p.greatest = later.greatest
		p.texts.greatest = later.texts.greatest
	}
	return p
}

func (p *m4Pane) textSize() int64 { return int64(len(p.texts.least) + len(p.texts.greatest)) }

// endPane moves a series' current pane to its sliders.
func (r *m4Reducer) endPane(series int32) {
	for i, column := range r.Columns {
		current := r.corners.At(series, i)
		if current.first == 0 {
			continue
		}
		pane := m4Pane{corners: *current}
		if column.IsText {
			pane.texts = *r.texts.At(series, i)
		}
		*current = corners{}
		slider := r.sliders.At(series, i)
		before := slider.Bytes()
		slider.Push(*r.panes.At(series), pane)
		r.slidersSize += slider.Bytes() - before + pane.textSize()
	}
}

func (r *m4Reducer) closeSliding(window *table.Window) {
	r.endPane(window.Series)
	for column := range r.Columns {
		slider := r.sliders.At(window.Series, column)
		before := slider.Bytes()
		merged := slider.From(window.From, r.dropPane)
		r.slidersSize += slider.Bytes() - before
		r.pick(column, &merged.corners)
	}
	r.out.Select(window, r.picks)
}

func (r *m4Reducer) dropPane(pane m4Pane) {
	r.release(&pane.corners)
	r.slidersSize -= pane.textSize()
}

// chargePanes reserves the most memory that the sliders and their rows have taken so far.
func (r *m4Reducer) chargePanes() error {
	grown := r.slidersSize + r.pool.Size() - r.charged
	if !r.splitter.Overlaps || grown <= 0 {
		return nil
	}
	r.charged += grown
	return r.budget.Require(grown, "holding the open windows of --slide")
}
