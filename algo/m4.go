package algo

import (
	"cmp"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// M4 keeps each window's lowest and highest point and, with Ends, its first and last.
type M4 struct {
	Columns []Column
	Grid    windowing.Grid // nil to cut the lane's span into Width windows
	Width   int
	Ends    bool
}

type m4Lane struct {
	Selector
	splitter *windowing.Splitter
	Ends     bool
}

// NewReducer returns the reducer of a lane.
func (m M4) NewReducer(lane *Lane) Reducer {
	if m.Grid == nil {
		m.Grid = windowing.Columns(m.Width, lane.Span.From, lane.Span.Last)
	}
	selector := Selector{Columns: m.Columns, Pool: lane.Pool, Out: lane.Selection}
	return EachSeries((&m4Lane{Selector: selector, splitter: windowing.NewSplitter(m.Grid, lane.Budget), Ends: m.Ends}).New)
}

// extreme is a point that is lowest or highest so far.
type extreme struct {
	row   *table.Row
	value number.Number
	text  string
}

func (e *extreme) below(other *extreme) bool {
	return e.value.Less(other.value) || e.text < other.text
}

// corners are the four points of some rows. A row is nil while there is no such point.
type corners struct {
	first, last *table.Row
	low, high   extreme
}

func (c corners) Merge(later corners) corners {
	c.first, c.last = cmp.Or(c.first, later.first), cmp.Or(later.last, c.last)
	if c.low.row == nil || later.low.row != nil && later.low.below(&c.low) {
		c.low = later.low
	}
	if c.high.row == nil || later.high.row != nil && c.high.below(&later.high) {
		c.high = later.high
	}
	return c
}

type m4Series struct {
	*m4Lane
	id      int32
	pane    int64
	current []corners
	sliders []windowing.Slider[corners] // only for overlapping windows
}

// New returns the reducer of one series.
func (m *m4Lane) New(series int32) SeriesReducer {
	s := &m4Series{m4Lane: m, id: series, current: make([]corners, len(m.Columns))}
	if m.splitter.Overlaps {
		s.sliders = make([]windowing.Slider[corners], len(m.Columns))
	}
	return s
}

func (s *m4Series) Feed(run *table.Rows) error {
	return s.splitter.Feed(run, table.Run{Series: s.id, To: int32(run.Len)}, s)
}

func (s *m4Series) Finish() error {
	s.splitter.Finish(s.id, s)
	return nil
}

func (s *m4Series) Pending() int64 {
	_, position := s.splitter.Oldest(s.id)
	return position
}

func (s *m4Series) Add(run *table.Rows, rows windowing.Stretch) {
	if rows.Pane != s.pane {
		s.endPane()
		s.pane = rows.Pane
	}
	for i, column := range s.Columns {
		first, last := column.Ends(run, rows.Lo, rows.Hi)
		if first == rows.Hi {
			continue
		}
		c := &s.current[i]
		if c.first == nil {
			c.first = s.Pool.Hold(run, first)
		}
		if s.Ends {
			s.replace(&c.last, run, last)
		}
		if column.IsText {
			s.addTexts(c, run, &run.Texts[column.Index], first, last+1)
		} else {
			s.addNumbers(c, run, &run.Numbers[column.Index], first, last+1)
		}
	}
}

func (s *m4Series) addNumbers(c *corners, run *table.Rows, values *table.Numbers, lo, hi int) {
	near := values.Floats[lo:hi]
	least, greatest := simd.MinMax(near)
	if least > greatest {
		return
	}
	// Only a big integer can pass an extreme that is the same as a float.
	rests := len(values.Residuals) > 0 || math.Max(-least, greatest) >= number.ExactFloats
	if c.low.row == nil || least < c.low.value.Float || rests && least == c.low.value.Float {
		if i := lo + values.Slice(lo, hi).Locate(least, -1); c.low.row == nil || values.At(i).Less(c.low.value) {
			c.low.value = values.At(i)
			s.replace(&c.low.row, run, i)
		}
	}
	if c.high.row == nil || greatest > c.high.value.Float || rests && greatest == c.high.value.Float {
		if i := lo + values.Slice(lo, hi).Locate(greatest, 1); c.high.row == nil || c.high.value.Less(values.At(i)) {
			c.high.value = values.At(i)
			s.replace(&c.high.row, run, i)
		}
	}
}

func (s *m4Series) addTexts(c *corners, run *table.Rows, texts *table.Texts, lo, hi int) {
	low, high := lo, lo
	for i := lo + 1; i < hi; i++ {
		switch text := string(texts.At(i)); {
		case texts.IsNull(i):
		case text < string(texts.At(low)):
			low = i
		case text > string(texts.At(high)):
			high = i
		}
	}
	if c.low.row == nil || string(texts.At(low)) < c.low.text {
		c.low.text = string(texts.At(low))
		s.replace(&c.low.row, run, low)
	}
	if c.high.row == nil || string(texts.At(high)) > c.high.text {
		c.high.text = string(texts.At(high))
		s.replace(&c.high.row, run, high)
	}
}

func (s *m4Series) endPane() {
	for i := range s.sliders {
		if s.current[i].first != nil {
			s.sliders[i].Push(s.pane, s.current[i])
			s.current[i] = corners{}
		}
	}
}

func (s *m4Series) release(c corners) {
	for _, row := range [...]*table.Row{c.first, c.last, c.low.row, c.high.row} {
		s.Pool.Release(row)
	}
}

func (s *m4Series) Close(window *table.Window) {
	s.endPane()
	s.picks = s.picks[:0]
	for i, c := range s.current {
		if s.sliders != nil {
			c = s.sliders[i].From(window.From, s.release)
		}
		rows := [...]*table.Row{c.first, c.low.row, c.high.row, c.last}
		if c.low.row != nil && c.low.row.Position > c.high.row.Position {
			rows[1], rows[2] = rows[2], rows[1]
		}
		if !s.Ends && c.low.row != nil {
			rows[0] = nil
		}
		latest := int64(-1)
		for _, row := range rows {
			if row != nil && row.Position > latest {
				s.picks, latest = append(s.picks, table.Pick{Column: i, Row: row}), row.Position
			}
		}
	}
	s.Out.Select(window, s.picks)
	for i, c := range s.current {
		s.release(c)
		s.current[i] = corners{}
	}
}
