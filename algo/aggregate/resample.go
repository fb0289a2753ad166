package aggregate

import (
	"slices"

	"tsthin/algo"
	"tsthin/internal/spill"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// Resample computes a row of aggregates for each window.
type Resample struct {
	Grid    windowing.Grid
	Outputs []Output
	Fill    Fill
	Budget  *spill.Account
	Out     table.Output

	// computed is Outputs and then, if holes are filled, the last value of each of their columns.
	// That value is null just where the column has none in a window.
	computed []Output
	lastOf   []int // for each output: where its column's last value is in computed

	splitter *windowing.Splitter
	err      error
	stretch  Cells
	texts    table.Texts
	cells    []table.Cell
	text     []byte
	spare    []*windowRow
}

// Output is one computed column.
type Output struct {
	algo.Column
	Function *Function
	TextKind table.CellKind // of its cells, if it gives text
}

// windowRow is a row that may be waiting for a late result, or for the rows before it.
type windowRow struct {
	window  table.Window
	results []Result
	owed    int

	// The empty windows to write before it start from emptyFrom up to emptyTo.
	emptyFrom, emptyTo int64
	// holes has, for each output, the hole that this row or its empty windows lie in, or nil. It is empty unless holes are filled.
	holes []*hole
}

type resampleSeries struct {
	*Resample
	id         int32
	aggregates []Aggregate
	neighbours *table.Neighbours
	queue      []*windowRow
	filler     *filler // nil without --fill
}

// NewReducer returns the reducer of a lane.
func (r Resample) NewReducer(lane *algo.Lane) algo.Reducer {
	r.Budget = lane.Budget
	r.Out = lane.Output
	r.splitter = windowing.NewSplitter(r.Grid, lane.Budget)
	return algo.EachSeries(func(id int32) algo.SeriesReducer { return r.New(id, lane.Series.Neighbours(id)) })
}

// New returns the reducer of one series. Its neighbours are nil unless there is a range to look beyond.
func (r *Resample) New(series int32, neighbours *table.Neighbours) algo.SeriesReducer {
	if r.computed == nil {
		r.plan()
	}
	s := &resampleSeries{Resample: r, id: series, aggregates: make([]Aggregate, len(r.computed)), neighbours: neighbours}
	for i, output := range r.computed {
		s.aggregates[i] = output.Function.start(r)
		if reaching, ok := s.aggregates[i].(reacher); ok && neighbours != nil {
			reaching.startAfter(neighbours.Before.Points[output.Index])
		}
	}
	if r.Fill.Method != "" {
		s.filler = r.newFiller(series, neighbours)
	}
	return s
}

func (r *Resample) plan() {
	r.computed = slices.Clone(r.Outputs)
	if !r.Fill.givesValues() {
		return
	}
	last := lastFunction()
	places := map[algo.Column]int{}
	for _, output := range r.Outputs {
		if _, planned := places[output.Column]; !planned {
			places[output.Column] = len(r.computed)
			r.computed = append(r.computed, Output{Column: output.Column, Function: &last})
		}
		r.lastOf = append(r.lastOf, places[output.Column])
	}
}

func (r *Resample) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (s *resampleSeries) Feed(run *table.Rows) error {
	if err := s.splitter.Feed(run, table.Run{Series: s.id, To: int32(run.Len)}, s); err != nil {
		return err
	}
	s.writeReady()
	return s.err
}

func (s *resampleSeries) Add(run *table.Rows, rows windowing.Stretch) {
	cells := &s.stretch
	cells.Times, cells.Pane = run.Times[rows.Lo:rows.Hi], rows.Pane
	for i := range s.computed {
		if column := s.computed[i].Column; column.IsText {
			s.texts = run.Texts[column.Index].Slice(rows.Lo, rows.Hi)
			cells.Texts = &s.texts
		} else {
			cells.Numbers, cells.Texts = run.Numbers[column.Index].Slice(rows.Lo, rows.Hi), nil
		}
		s.aggregates[i].Push(cells)
	}
}

// Skip implements windowing.Skipper.
func (s *resampleSeries) Skip(run *table.Rows, rows windowing.Stretch) {
	for i, aggregate := range s.aggregates {
		if reaching, ok := aggregate.(reacher); ok {
			reaching.carry(&Cells{Times: run.Times[rows.Lo:rows.Hi], Numbers: run.Numbers[s.Outputs[i].Index].Slice(rows.Lo, rows.Hi)})
		}
	}
}

// rowCost is the bytes of a waiting row, with a hole of its own for each output.
func (r *Resample) rowCost() int64 { return 160 + 48*int64(len(r.computed)) + 136*int64(len(r.lastOf)) }

func (r *Resample) newRow() *windowRow {
	n := len(r.spare)
	if n == 0 {
		return &windowRow{results: make([]Result, len(r.computed)), holes: make([]*hole, len(r.lastOf))}
	}
	row := r.spare[n-1]
	r.spare = r.spare[:n-1]
	return row
}

func (s *resampleSeries) Close(window *table.Window) {
	row := s.newRow()
	row.window = *window
	row.owed = len(s.aggregates)
	for i, aggregate := range s.aggregates {
		aggregate.Close(window, Slot{row: row, index: i})
	}
	s.fail(s.Budget.Require(s.rowCost(), "holding the windows that wait for a column's next value (for twmean or --fill)"))
	s.queue = append(s.queue, row)
	s.writeReady()
}

func (s *resampleSeries) writeReady() {
	ready := 0
	for ; ready < len(s.queue) && s.queue[ready].owed == 0 && s.err == nil; ready++ {
		if s.filler != nil {
			s.filler.add(s.queue[ready])
		} else {
			s.writeRow(s.queue[ready])
		}
	}
	if ready > 0 {
		s.queue = s.queue[:copy(s.queue, s.queue[ready:])]
	}
}

// writeRow also gives the row up for reuse.
func (r *Resample) writeRow(row *windowRow) {
	r.write(&row.window, row.results[:len(r.Outputs)])
	r.Budget.Release(r.rowCost())
	r.spare = append(r.spare, row)
}

func (r *Resample) write(window *table.Window, results []Result) {
	r.cells, r.text = append(r.cells[:0], table.Cell{Kind: table.Instant, Time: window.FirstTime}), r.text[:0]
	if r.splitter.Timed {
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
	s.splitter.Finish(s.id, s)
	for i, aggregate := range s.aggregates {
		if reaching, ok := aggregate.(reacher); ok && s.neighbours != nil {
			after := &s.neighbours.After
			reaching.endBefore(after.Points[s.computed[i].Index], after.Nearest)
		}
		aggregate.Finish()
	}
	s.writeReady()
	if s.filler != nil {
		s.filler.finish()
	}
	return s.err
}

func (s *resampleSeries) Pending() int64 {
	if s.filler != nil && len(s.filler.queue) > 0 {
		return s.filler.queue[0].window.Position
	}
	if len(s.queue) > 0 {
		return s.queue[0].window.Position
	}
	_, position := s.splitter.Oldest(s.id)
	return position
}
