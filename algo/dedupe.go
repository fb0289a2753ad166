package algo

import (
	"bytes"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Compared is a column that dedupe looks at. Its cells are the run's Texts, in the same order.
type Compared struct {
	Name    string
	Numeric bool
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

	reference [][]byte // the last kept row's cells, while a run is fed; nil for a null
	changed   []byte
}

func (c Compared) same(a, b, tolerance []byte) bool {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil
	case bytes.Equal(a, b):
		return true
	}
	return c.Numeric && (number.SameDecimal(a, b) || tolerance != nil && number.Within(a, b, tolerance))
}

func textOrNil(texts *table.Texts, i int) []byte {
	if texts.IsNull(i) {
		return nil
	}
	return texts.At(i)
}

// Agree reports whether two rows are the same in every compared column.
func Agree(columns []Compared, a *table.Run, i int, b *table.Run, j int) bool {
	for c, column := range columns {
		if !column.same(textOrNil(&a.Texts[c], i), textOrNil(&b.Texts[c], j), nil) {
			return false
		}
	}
	return true
}

type dedupeSeries struct {
	*Dedupe
	started bool
	time    int64       // of the last kept row
	cells   table.Texts // of the last kept row
	dropped *table.Row  // the latest, if it came after that
	written *table.Row
}

// New returns the reducer of one series.
func (d *Dedupe) New() table.Reducer { return &dedupeSeries{Dedupe: d} }

func (s *dedupeSeries) Feed(run *table.Run) error {
	s.reference = table.Resize(s.reference, len(s.Columns))
	for c := range s.cells.Spans {
		s.reference[c] = textOrNil(&s.cells, c)
	}
	kept := -1
	for i := s.nextToKeep(run, 0); i < run.Len; i = s.nextToKeep(run, i+1) {
		if s.KeepEnds && i > kept+1 {
			s.hold(&s.dropped, run, i-1)
		}
		s.keep(run, i)
		for c := range s.Columns {
			s.reference[c] = textOrNil(&run.Texts[c], i)
		}
		s.started, s.time, kept = true, run.Times[i], i
	}
	if s.KeepEnds && run.Len > kept+1 {
		s.hold(&s.dropped, run, run.Len-1)
	}
	if kept >= 0 {
		s.cells.Reset(0, nil)
		for _, text := range s.reference {
			s.cells.Push(text, text == nil)
		}
	}
	return nil
}

func (s *dedupeSeries) hold(held **table.Row, run *table.Run, i int) {
	s.Pool.Release(*held)
	*held = s.Pool.Hold(run, i)
}

// nextToKeep narrows the search a column at a time, so that the usual row costs a short comparison per column.
func (s *dedupeSeries) nextToKeep(run *table.Run, from int) int {
	if !s.started || from == run.Len || s.ComparesTime && run.Times[from] != s.time {
		return from
	}
	// Looking only so far ahead keeps a quiet column from being searched again at each change of a busy one.
	for stride := 8; from < run.Len; stride *= 2 {
		limit := min(from+stride, run.Len)
		end := s.firstDue(run.Times[:limit], from)
		for c, column := range s.Columns {
			end = s.firstChange(column, &run.Texts[c], s.reference[c], from, end)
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

func (s *dedupeSeries) firstChange(column Compared, texts *table.Texts, reference []byte, from, to int) int {
	for i := texts.SkipEqual(reference, from, to); i < to; i = texts.SkipEqual(reference, i+1, to) {
		if !column.same(reference, textOrNil(texts, i), s.Tolerance) {
			return i
		}
	}
	return to
}

func word(text string) table.Cell { return table.Cell{Kind: table.String, Text: []byte(text)} }

func (s *dedupeSeries) keep(run *table.Run, i int) {
	if s.Emit == EmitRows && s.dropped == nil {
		s.Out.Keep(run, i)
		return
	}
	s.changed = s.changed[:0]
	for c, column := range s.Columns {
		if s.started && !column.same(s.reference[c], textOrNil(&run.Texts[c], i), s.Tolerance) {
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
