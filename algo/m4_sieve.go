package algo

import (
	"math"
	"unsafe"

	"tsthin/internal/number"
	"tsthin/internal/stablehash"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// m4Sieve follows the corners of every window, and keeps the rows that are corners at the end of their batch.
// The true corners are among those, since no other row has ever beaten them.
type m4Sieve struct {
	grid        windowing.Grid
	columns     []Column
	mostWindows int

	numbers    map[windowKey]int32           // each window's index in spans
	recent     [1 << recentBits]recentWindow // a cache, since a map lookup for each row is slow
	spans      []table.Range                 // for each window: the times of its first and last row
	corners    []cornerTimes                 // for each window and column
	bounds     []windowing.Bounds
	candidates []candidate
}

type windowKey struct{ series, last int64 }

const recentBits = 14

type recentWindow struct {
	key    windowKey
	window int32
	isSet  bool
}

// cornerTimes knows the corners of a window's column by their times.
type cornerTimes struct {
	ends            table.Range
	low, high       int64
	least, greatest number.Number
}

// candidate is a row of the current batch that was a corner when it came. A later row may have beaten it.
type candidate struct{ row, window int32 }

// NewSieve needs columns of numbers, and windows that tile time.
func (m M4) NewSieve(span table.Range, memory int64) Sieve {
	const windowBytes = 64
	size := windowBytes + len(m.Columns)*int(unsafe.Sizeof(cornerTimes{}))
	return &m4Sieve{grid: m.GridFor(span), columns: m.Columns, mostWindows: int(memory) / size, numbers: map[windowKey]int32{}}
}

func (s *m4Sieve) Sift(kept []int32, rows *table.Rows, runs []table.Run) ([]int32, bool) {
	s.candidates = s.candidates[:0]
	for _, run := range runs {
		for i := run.From; i < run.To; i++ {
			window, isKnown := s.windowOf(run.Series, rows.Times[i])
			switch {
			case !isKnown:
				kept = append(kept, i) // The reducer will say what is wrong with it.
			case s.add(window, rows, int(i)):
				s.candidates = append(s.candidates, candidate{row: i, window: window})
			}
		}
	}
	for _, own := range s.candidates {
		if s.hasCornerAt(own.window, rows.Times[own.row]) {
			kept = append(kept, own.row)
		}
	}
	return kept, len(s.spans) <= s.mostWindows
}

func (s *m4Sieve) windowOf(series int32, t int64) (int32, bool) {
	var err error
	s.bounds, _, err = s.grid.Open(s.bounds[:0], math.MinInt64, t)
	if err != nil {
		return 0, false
	}
	key := windowKey{series: int64(series), last: s.bounds[0].Last}
	recent := &s.recent[stablehash.Mix(uint64(key.last+key.series))>>(64-recentBits)]
	if recent.key != key || !recent.isSet {
		*recent = recentWindow{key: key, window: s.number(key), isSet: true}
	}
	return recent.window, true
}

func (s *m4Sieve) number(key windowKey) int32 {
	window, isOld := s.numbers[key]
	if !isOld {
		window = int32(len(s.spans))
		s.numbers[key] = window
		s.spans = append(s.spans, table.NoTimes)
		for range s.columns {
			s.corners = append(s.corners, noCorners)
		}
	}
	return window
}

// noCorners loses to every point, even to an infinite one.
var noCorners = cornerTimes{
	ends: table.NoTimes, low: math.MaxInt64, high: math.MaxInt64,
	least: number.Number{Float: math.Inf(1)}, greatest: number.Number{Float: math.Inf(-1)},
}

func (s *m4Sieve) cornersOf(window int32) []cornerTimes {
	return s.corners[int(window)*len(s.columns):][:len(s.columns)]
}

// add reports whether the i-th row is now a corner, or has the time of the first or last.
// The window's first and last row count too, whether or not they have any point.
func (s *m4Sieve) add(window int32, rows *table.Rows, i int) bool {
	t := rows.Times[i]
	isCorner := widen(&s.spans[window], t)
	corners := s.cornersOf(window)
	for column := range corners {
		c := &corners[column]
		values := &rows.Numbers[s.columns[column].Index]
		value := values.Floats[i]
		isInside := value > c.least.Float && value < c.greatest.Float && t > c.ends.From && t < c.ends.Last
		if !isInside && !number.IsNull(value) {
			isCorner = c.add(t, values.At(i)) || isCorner
		}
	}
	return isCorner
}

// widen reports whether a time is now one of the ends of a span.
func widen(span *table.Range, t int64) bool {
	span.From = min(span.From, t)
	span.Last = max(span.Last, t)
	return t == span.From || t == span.Last
}

func (c *cornerTimes) add(t int64, value number.Number) bool {
	isCorner := widen(&c.ends, t)
	if value.Less(c.least) || value == c.least && t <= c.low {
		c.least = value
		c.low = t
		isCorner = true
	}
	if c.greatest.Less(value) || value == c.greatest && t <= c.high {
		c.greatest = value
		c.high = t
		isCorner = true
	}
	return isCorner
}

func (s *m4Sieve) hasCornerAt(window int32, t int64) bool {
	for _, c := range s.cornersOf(window) {
		if t == c.ends.From || t == c.ends.Last || t == c.low || t == c.high {
			return true
		}
	}
	return t == s.spans[window].From || t == s.spans[window].Last
}
