package aggregate

import (
	"tsthin/internal/table"
	"tsthin/windowing"
)

// summary is the constraint for a pointer to S, where S is an aggregate's state of constant size.
// The zero S stands for no cells. S also needs a Merge method, which combines the panes of windows that overlap.
type summary[S any] interface {
	*S
	add(c cells)
}

// summarize returns a Function.attach for a function whose result is read from a summary of the window.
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
	together sideBySide[S] // nil unless the summary implements that interface
}

// reading says how one result is read from the summaries of a window.
type reading[S any] struct {
	state, slot int // the indexes of the summary, and of the result in windowRow.results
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
	takesSingleRows := s.together != nil && !s.traits.Overlaps
	for len(all) > 0 {
		singles := 0
		for takesSingleRows && singles < len(all) && all[singles].Hi-all[singles].Lo == 1 {
			singles++
		}
		if singles == 0 {
			s.add(rows, all[0])
			all = all[1:]
			continue
		}
		s.together.addSingleRows(&s.columnStates, rows, all[:singles])
		all = all[singles:]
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
	totals  []S // the buffer that ofWindow returns
}

// slidingSeries is the extra state of a series whose windows overlap.
type slidingSeries[S windowing.Summary[S]] struct {
	earlier []windowing.Slider[S] // the earlier panes, by column
	pane    int64                 // the PaneStart of the latest pane
	isOpen  bool                  // the latest pane has not been moved to earlier yet
}

// ofPane returns the summaries that a pane's rows are to be added to.
func (s *summaries[S]) ofPane(series int32, pane int64) []S {
	if s.traits.Overlaps {
		s.enterPane(series, pane)
	}
	return s.states.at(series)
}

func (s *summaries[S]) enterPane(series int32, pane int64) {
	sliding := s.sliding.At(series)
	if sliding.pane != pane {
		s.endPane(series)
	}
	sliding.pane = pane
	sliding.isOpen = true
}

// endPane moves the summaries of the latest pane to the earlier ones.
func (s *summaries[S]) endPane(series int32) {
	sliding := s.sliding.At(series)
	if !sliding.isOpen {
		return
	}
	if sliding.earlier == nil {
		sliding.earlier = make([]windowing.Slider[S], len(s.columns))
	}
	latest := s.states.at(series)
	for i := range sliding.earlier {
		slider := &sliding.earlier[i]
		bytesBefore := slider.Bytes()
		slider.Push(sliding.pane, latest[i])
		s.require(slider.Bytes()-bytesBefore, holdingPanes)
	}
	clear(latest)
	sliding.isOpen = false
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
		bytesBefore := slider.Bytes()
		s.totals = append(s.totals, slider.From(window.From, nil))
		s.require(slider.Bytes()-bytesBefore, holdingPanes)
	}
	return s.totals
}
