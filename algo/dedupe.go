package algo

import (
	"bytes"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Compared is a column that dedupe looks at. Its cells are the run's Texts, in the same order.
type Compared struct {
	Name    string
	Numeric bool
	Floats  int // which of the run's Numbers it is paired with, as in table.Plan, or -1
}

// Emit is what dedupe writes.
type Emit string

// The choices.
const (
	EmitRows      Emit = "rows"
	EmitChanges   Emit = "changes"
	EmitChangelog Emit = "changelog"
)

// Dedupe drops the rows that do not differ from the last one kept.
type Dedupe struct {
	Columns      []Compared
	ComparesTime bool
	Tolerance    []byte // nil for none
	Heartbeat    int64  // zero for none
	KeepEnds     bool
	Emit         Emit
	Pool         *table.RowPool
	Out          table.Output

	changed []byte
}

// comparand is a cell. Its text counts only if near is NaN, and is nil for a null.
type comparand struct {
	near float64
	text []byte
}

func (c Compared) at(run *table.Rows, column, i int) comparand {
	cell := comparand{near: math.NaN()}
	if c.Floats >= 0 {
		cell.near = run.Numbers[c.Floats].Floats[i]
	}
	if texts := &run.Texts[column]; math.IsNaN(cell.near) && !texts.IsNull(i) {
		cell.text = texts.At(i)
	}
	return cell
}

func (c Compared) same(a, b comparand, tolerance []byte) bool {
	switch {
	case !math.IsNaN(a.near) || !math.IsNaN(b.near):
		return a.near == b.near
	case a.text == nil || b.text == nil:
		return a.text == nil && b.text == nil
	case bytes.Equal(a.text, b.text):
		return true
	}
	return c.Numeric && (tolerance != nil && number.Within(a.text, b.text, tolerance) || number.SameDecimal(a.text, b.text))
}

// Agree reports whether two rows are the same in every compared column.
func Agree(columns []Compared, a *table.Rows, i int, b *table.Rows, j int) bool {
	for c, column := range columns {
		if !column.same(column.at(a, c, i), column.at(b, c, j), nil) {
			return false
		}
	}
	return true
}

type dedupeSeries struct {
	*Dedupe
	started bool
	time    int64       // of the last kept row
	cells   []comparand // of the last kept row
	texts   []byte      // holds their texts between runs
	dropped *table.Row  // the latest, if it came after that
	written *table.Row
}

// NewReducer returns the reducer of a lane.
func (d Dedupe) NewReducer(lane *Lane) Reducer {
	d.Pool = lane.Pool
	d.Out = lane.Output
	return EachSeries(func(int32) SeriesReducer { return d.New() })
}

// New returns the reducer of one series.
func (d *Dedupe) New() SeriesReducer {
	return &dedupeSeries{Dedupe: d, cells: make([]comparand, len(d.Columns))}
}

func (s *dedupeSeries) Feed(run *table.Rows) error {
	kept := -1
	for i := s.nextToKeep(run, 0); i < run.Len; i = s.nextToKeep(run, i+1) {
		if s.KeepEnds && i > kept+1 {
			s.hold(&s.dropped, run, i-1)
		}
		s.keep(run, i)
		for c, column := range s.Columns {
			s.cells[c] = column.at(run, c, i)
		}
		s.started, s.time, kept = true, run.Times[i], i
	}
	if s.KeepEnds && run.Len > kept+1 {
		s.hold(&s.dropped, run, run.Len-1)
	}
	if kept >= 0 {
		s.ownTexts()
	}
	return nil
}

// ownTexts copies the texts of the last kept row out of its run.
func (s *dedupeSeries) ownTexts() {
	s.texts = s.texts[:0]
	for c, cell := range s.cells {
		if start := len(s.texts); cell.text != nil {
			s.texts = append(slices.Grow(s.texts, len(cell.text)+8), cell.text...)
			s.cells[c].text = s.texts[start:]
		}
	}
}

func (s *dedupeSeries) hold(held **table.Row, run *table.Rows, i int) {
	s.Pool.Release(*held)
	*held = s.Pool.Hold(run, i)
}

// nextToKeep narrows the search a column at a time, so that the usual row costs a short comparison per column.
func (s *dedupeSeries) nextToKeep(run *table.Rows, from int) int {
	if !s.started || from == run.Len || s.ComparesTime && run.Times[from] != s.time {
		return from
	}
	// Looking only so far ahead keeps a quiet column from being searched again at each change of a busy one.
	for stride := 32; from < run.Len; stride *= 2 {
		limit := min(from+stride, run.Len)
		end := s.firstDue(run.Times[:limit], from)
		for c := range s.Columns {
			end = s.firstChange(run, c, from, end)
		}
		if from = end; end < limit {
			break
		}
	}
	return from
}

func (s *dedupeSeries) firstDue(times []int64, from int) int {
	wait := uint64(s.Heartbeat)
	if s.ComparesTime {
		wait = 1
	}
	for i := from; i < len(times) && wait > 0; i++ {
		if uint64(times[i]-s.time) >= wait {
			return i
		}
	}
	return len(times)
}

func (s *dedupeSeries) firstChange(run *table.Rows, c, from, to int) int {
	column, kept, texts := &s.Columns[c], s.cells[c], &run.Texts[c]
	if !math.IsNaN(kept.near) {
		for i, near := range run.Numbers[column.Floats].Floats[from:to] {
			if near != kept.near {
				return from + i
			}
		}
		return to
	}
	for i := texts.SkipEqual(kept.text, from, to); i < to; i = texts.SkipEqual(kept.text, i+1, to) {
		if !column.same(kept, column.at(run, c, i), s.Tolerance) {
			return i
		}
	}
	return to
}

func word(text string) table.Cell { return table.Cell{Kind: table.String, Text: []byte(text)} }

func (s *dedupeSeries) keep(run *table.Rows, i int) {
	if s.Emit == EmitRows && s.dropped == nil {
		s.Out.Keep(run, i, i+1)
		return
	}
	s.changed = s.changed[:0]
	for c, column := range s.Columns {
		if s.started && !column.same(s.cells[c], column.at(run, c, i), s.Tolerance) {
			s.changed = append(append(s.changed, ';'), column.Name...)
		}
	}
	// A heartbeat is no change, so it ends no step.
	if len(s.changed) > 0 && s.dropped != nil {
		s.write(s.dropped, nil)
	}
	s.Pool.Release(s.dropped)
	s.dropped = nil
	row := s.Pool.Hold(run, i)
	s.write(row, s.changed[min(1, len(s.changed)):])
	s.Pool.Release(row)
}

func (s *dedupeSeries) write(row *table.Row, changed []byte) {
	switch s.Emit {
	case EmitRows:
		s.Out.KeepAs(row.Position, row, nil)
	case EmitChanges:
		more := []table.Cell{word("modify"), {}}
		if !s.started {
			more[0] = word("add")
		}
		if len(changed) > 0 {
			more[1] = table.Cell{Kind: table.String, Text: changed}
		}
		s.Out.KeepAs(row.Position, row, more)
	case EmitChangelog:
		if s.written != nil {
			s.Out.KeepAs(row.Position, s.written, []table.Cell{word("remove")})
		}
		s.Out.KeepAs(row.Position, row, []table.Cell{word("add")})
		s.Pool.Release(s.written)
		s.written = row.Share()
	}
}

func (s *dedupeSeries) Finish() error {
	if s.dropped != nil {
		s.write(s.dropped, nil)
	}
	return nil
}

func (s *dedupeSeries) Pending() int64 {
	if s.dropped != nil {
		return s.dropped.Position
	}
	return table.NothingPending
}
