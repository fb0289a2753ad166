package aggregate

import (
	"tsthin/internal/table"
	"tsthin/windowing"
)

// summary is a pointer to an S, which is the state of an aggregate that takes constant space.
// The zero S stands for no cells. S also has Merge, for windows that overlap.
type summary[S any] interface {
	*S
	add(c cells)
}

// summarize returns the attach of a Function whose result is read from a summary of the window.
func summarize[S windowing.Summary[S], P summary[S]](read func(*S) result) func(*reducer, target) {
	return func(r *reducer, to target) {
		s := accumulatorOf(r, func(w *workspace) *summarizer[S, P] {
			together, _ := any(P(new(S))).(sideBySide[S])
			return &summarizer[S, P]{summaries: summaries[S]{workspace: w}, together: together}
		})
		s.readings = append(s.readings, reading[S]{state: s.include(to.column), slot: to.slot, read: read})
	}
}

// summarizer is the accumulator of all functions that use one kind of summary.
type summarizer[S windowing.Summary[S], P summary[S]] struct {
	summaries[S]
	readings []reading[S]
	together sideBySide[S] // nil unless the summary is one
}

// reading says how one result is read from the summaries of a window.
type reading[S any] struct {
	state, slot int
	read        func(*S) result
}

func (s *summarizer[S, P]) add(rows *table.Rows, paneRows windowing.PaneRows) {
	states := s.ofPane(paneRows.Series, paneRows.PaneStart)
	if paneRows.Hi-paneRows.Lo >= minForKernel && s.together != nil {
		s.together.addColumns(states, s.columns, rows, paneRows.Lo, paneRows.Hi)
		return
	}
	for i := range states {
		P(&states[i]).add(cells{rows: rows, column: &s.columns[i], lo: paneRows.Lo, hi: paneRows.Hi})
	}
}

func (s *summarizer[S, P]) addAll(rows *table.Rows, all []windowing.PaneRows) {
	takesLoneRows := s.together != nil && !s.traits.Overlaps
	for len(all) > 0 {
		lone := 0
		for takesLoneRows && lone < len(all) && all[lone].Hi-all[lone].Lo == 1 {
			lone++
		}
		if lone == 0 {
			s.add(rows, all[0])
			all = all[1:]
			continue
		}
		s.together.addLoneRows(&s.columnStates, rows, all[:lone])
		all = all[lone:]
	}
}

func (s *summarizer[S, P]) close(row *windowRow) {
	if !s.traits.Overlaps {
		latest := s.states.at(row.window.Series)
		readInto(row, s.readings, latest)
		clear(latest)
		return
	}
	readInto(row, s.readings, s.ofWindow(row.window))
}

func readInto[S any](row *windowRow, readings []reading[S], totals []S) {
	for _, r := range readings {
		row.results[r.slot] = r.read(&totals[r.state])
	}
}

// summaries holds, for each series and column, the summary of the latest pane.
// Where windows overlap, it also holds those of the earlier panes that some window still needs.
type summaries[S windowing.Summary[S]] struct {
	*workspace
	columnStates[S]
	sliding table.BySeries[slidingSeries[S]]
	totals  []S
}

type slidingSeries[S windowing.Summary[S]] struct {
	earlier []windowing.Slider[S] // by column
	pane    int64                 // the latest one
	isOpen  bool                  // it is not among the earlier ones yet
}

// ofPane returns the summaries that a pane's rows are to be added to.
func (s *summaries[S]) ofPane(series int32, pane int64) []S {
	if s.traits.Overlaps {
		s.enterPane(series, pane)
	}
	return s.states.at(series)
}

func (s *summaries[S]) enterPane(series int32, pane int64) {
	own := s.sliding.At(series)
	if own.pane != pane {
		s.endPane(series)
	}
	own.pane = pane
	own.isOpen = true
}

// endPane moves the summaries of the latest pane to the earlier ones.
func (s *summaries[S]) endPane(series int32) {
	own := s.sliding.At(series)
	if !own.isOpen {
		return
	}
	if own.earlier == nil {
		own.earlier = make([]windowing.Slider[S], len(s.columns))
	}
	latest := s.states.at(series)
	for i := range own.earlier {
		slider := &own.earlier[i]
		before := slider.Bytes()
		slider.Push(own.pane, latest[i])
		s.require(slider.Bytes()-before, holdingPanes)
	}
	clear(latest)
	own.isOpen = false
}

// ofWindow returns the summaries of a window that has just closed. They last until the next call.
func (s *summaries[S]) ofWindow(window *table.Window) []S {
	s.totals = s.totals[:0]
	if !s.traits.Overlaps {
		latest := s.states.at(window.Series)
		s.totals = append(s.totals, latest...)
		clear(latest)
		return s.totals
	}
	s.endPane(window.Series)
	earlier := s.sliding.At(window.Series).earlier
	for i := range earlier {
		slider := &earlier[i]
		before := slider.Bytes()
		s.totals = append(s.totals, slider.From(window.From, nil))
		s.require(slider.Bytes()-before, holdingPanes)
	}
	return s.totals
}
