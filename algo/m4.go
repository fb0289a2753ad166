package algo

import (
	"cmp"
	"math"
	"slices"

	"tsthin/internal/number"
	"tsthin/internal/simd"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// M4 keeps each window's lowest and highest point and, with Ends, its first and last.
type M4 struct {
	Selector
	Cutting *windowing.Cutting
	Ends    bool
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

func (c corners) merge(later corners) corners {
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
	*M4
	splitter windowing.Splitter
	pane     int64
	current  []corners
	sliders  []slider[corners] // only for overlapping windows
}

// New returns the reducer of one series.
func (m *M4) New(series int32) SeriesReducer {
	s := &m4Series{M4: m, splitter: windowing.Splitter{Series: series}, current: make([]corners, len(m.Columns))}
	if m.Cutting.Overlaps {
		s.sliders = make([]slider[corners], len(m.Columns))
	}
	return s
}

func (s *m4Series) Feed(run *table.Rows) error { return s.splitter.Feed(s.Cutting, run, s) }

func (s *m4Series) Finish() error {
	s.splitter.Finish(s)
	return nil
}

func (s *m4Series) Pending() int64 {
	_, position := s.splitter.Oldest()
	return position
}

func (s *m4Series) Add(run *table.Rows, rows windowing.Stretch) {
	if rows.Pane != s.pane {
		s.endPane()
		s.pane = rows.Pane
	}
	for i, column := range s.Columns {
		first, last := column.ends(run, rows.Lo, rows.Hi)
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
		if i := lo + locate(values.Slice(lo, hi), least, -1); c.low.row == nil || values.At(i).Less(c.low.value) {
			c.low.value = values.At(i)
			s.replace(&c.low.row, run, i)
		}
	}
	if c.high.row == nil || greatest > c.high.value.Float || rests && greatest == c.high.value.Float {
		if i := lo + locate(values.Slice(lo, hi), greatest, 1); c.high.row == nil || c.high.value.Less(values.At(i)) {
			c.high.value = values.At(i)
			s.replace(&c.high.row, run, i)
		}
	}
}

// locate returns the earliest of the numbers nearest to a float that lies farthest in a direction.
func locate(values table.Numbers, near float64, direction int16) int {
	best := slices.Index(values.Floats, near)
	for i := best + 1; i < len(values.Residuals); i++ {
		if values.Floats[i] == near && direction*values.Residuals[i] > direction*values.Residuals[best] {
			best = i
		}
	}
	return best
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
			s.sliders[i].push(s.pane, s.current[i])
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
			c = s.sliders[i].from(window.From, s.release)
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
