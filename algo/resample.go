package algo

import (
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Resample computes a row of aggregates for each window.
type Resample struct {
	Cutting *windowing.Cutting
	Outputs []Output
	Fill    Fill
	Budget  *spill.Budget
	Out     table.Output

	err     error
	stretch Cells
	texts   table.Texts
	cells   []table.Cell
	text    []byte
	spare   []*windowRow
}

// Output is one computed column.
type Output struct {
	Column
	Function *Function
	TextKind table.CellKind // of its cells, if it gives text
}

// windowRow is a row that may be waiting for a late result, or for the rows before it.
type windowRow struct {
	window  table.Window
	results []Result
	owed    int
}

type resampleSeries struct {
	*Resample
	splitter   windowing.Splitter
	aggregates []Aggregate
	queue      []*windowRow
	previous   *windowRow // the last one written, if windows are filled
}

// New returns the reducer of one series.
func (r *Resample) New(series int32) table.Reducer {
	s := &resampleSeries{Resample: r, splitter: windowing.Splitter{Series: series}, aggregates: make([]Aggregate, len(r.Outputs))}
	for i, output := range r.Outputs {
		s.aggregates[i] = output.Function.start(r)
	}
	return s
}

func (r *Resample) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (s *resampleSeries) Feed(run *table.Run) error {
	if err := s.splitter.Feed(s.Cutting, run, s); err != nil {
		return err
	}
	s.writeReady()
	return s.err
}

func (s *resampleSeries) Add(run *table.Run, rows windowing.Stretch) {
	cells := &s.stretch
	cells.Times, cells.Pane = run.Times[rows.Lo:rows.Hi], rows.Pane
	for i := range s.Outputs {
		if column := s.Outputs[i].Column; column.IsText {
			s.texts = run.Texts[column.Index].Slice(rows.Lo, rows.Hi)
			cells.Texts = &s.texts
		} else {
			cells.Numbers, cells.Texts = run.Numbers[column.Index].Slice(rows.Lo, rows.Hi), nil
		}
		s.aggregates[i].Push(cells)
	}
}

// Skip implements windowing.Skipper.
func (s *resampleSeries) Skip(run *table.Run, rows windowing.Stretch) {
	for i, aggregate := range s.aggregates {
		if weighted, ok := aggregate.(*twmean); ok {
			weighted.carry(&Cells{Times: run.Times[rows.Lo:rows.Hi], Numbers: run.Numbers[s.Outputs[i].Index].Slice(rows.Lo, rows.Hi)})
		}
	}
}

func (s *resampleSeries) rowCost() int64 { return 128 + 48*int64(len(s.Outputs)) }

func (s *resampleSeries) Close(window *table.Window) {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &windowRow{results: make([]Result, len(s.Outputs))})
	}
	row := s.spare[len(s.spare)-1]
	s.spare, row.window, row.owed = s.spare[:len(s.spare)-1], *window, len(s.aggregates)
	for i, aggregate := range s.aggregates {
		aggregate.Close(window, Slot{row, i})
	}
	s.fail(s.Budget.Require(s.rowCost(), "the windows that wait for twmean's next point"))
	s.queue = append(s.queue, row)
	s.writeReady()
}

func (s *resampleSeries) writeReady() {
	ready := 0
	for ; ready < len(s.queue) && s.queue[ready].owed == 0 && s.err == nil; ready++ {
		row := s.queue[ready]
		if s.previous != nil {
			s.fail(s.fill(s.previous, row))
		}
		s.write(&row.window, row.results)
		if s.Budget.Release(s.rowCost()); s.Fill.Method != "" {
			s.previous, row = row, s.previous
		}
		if row != nil {
			s.spare = append(s.spare, row)
		}
	}
	if ready > 0 {
		s.queue = s.queue[:copy(s.queue, s.queue[ready:])]
	}
}

func (r *Resample) write(window *table.Window, results []Result) {
	r.cells, r.text = append(r.cells[:0], table.Cell{Kind: table.Instant, Time: window.FirstTime}), r.text[:0]
	if r.Cutting.Timed {
		r.cells[0].Time = window.Start
	}
	for i, result := range results {
		cell, start := table.Cell{Kind: result.Kind}, len(r.text)
		switch result.Kind {
		case table.Number:
			r.text = result.appendNumber(r.text)
		case table.String:
			cell.Kind, r.text = r.Outputs[i].TextKind, append(r.text, result.Text...)
		}
		cell.Text = r.text[start:]
		r.cells = append(r.cells, cell)
	}
	r.Out.Emit(window, r.cells[:1], r.cells[1:])
}

func (s *resampleSeries) Finish() error {
	s.splitter.Finish(s)
	for _, aggregate := range s.aggregates {
		aggregate.Finish()
	}
	s.writeReady()
	return s.err
}

func (s *resampleSeries) Pending() int64 {
	if len(s.queue) > 0 {
		return s.queue[0].window.Position
	}
	_, position := s.splitter.Oldest()
	return position
}
