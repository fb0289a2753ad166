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
// The final corners are among those, since no row of any batch beats them.
type m4Sieve struct {
	grid       windowing.Grid
	columns    []Column
	maxWindows int

	indexes map[windowKey]int32           // a window is known by its index in spans
	recent  [1 << recentBits]recentWindow // a cache, since a map lookup for each row is slow
	spans   []table.Range                 // for each window: the times of its first and last row
	corners []cornerTimes                 // for each window and column
	bounds  []windowing.Bounds            // of the window that was looked up last, if any

	candidates  []candidate
	isCandidate []bool // by row; all are false between batches
}

// windowKey names a window by its series and the last time that it holds.
type windowKey struct{ series, lastTime int64 }

const recentBits = 14

type recentWindow struct {
	key    windowKey
	window int32
	isSet  bool
}

// cornerTimes knows the corners of a window's column by their times.
type cornerTimes struct {
	ends            table.Range   // the times of the first and last point
	low, high       int64         // the times of the extremes
	least, greatest number.Number // their values
}

// candidate is a row of the current batch that was a corner when it came. A later row may have beaten it.
type candidate struct{ row, window int32 }

// NewSieve is for Hints.NewSieve. All columns must hold numbers, and each time must lie in exactly one window.
func (m M4) NewSieve(span table.Range, memory int64) Sieve {
	const windowBytes = 64
	size := windowBytes + len(m.Columns)*int(unsafe.Sizeof(cornerTimes{}))
	return &m4Sieve{grid: m.GridFor(span), columns: m.Columns, maxWindows: int(memory) / size, indexes: map[windowKey]int32{}}
}

func (s *m4Sieve) Sift(kept []int32, rows *table.Rows, runs []table.Run) ([]int32, bool) {
	s.candidates = s.candidates[:0]
	if len(s.isCandidate) < rows.Len {
		s.isCandidate = make([]bool, rows.Len)
	}
	for _, run := range runs {
		for lo := run.From; lo < run.To; {
			window, isKnown := s.windowOf(run.Series, rows.Times[lo])
			if !isKnown {
				kept = append(kept, lo) // The reducer will say what is wrong with it.
				lo++
				continue
			}
			hi := lo + 1
			for hi < run.To && s.isInLatest(rows.Times[hi]) {
				hi++
			}
			// If the rows rise or fall, each would be an end of the window when it comes, unless the last is added first.
			s.add(window, rows, hi-1, hi)
			if lo < hi-1 {
				s.add(window, rows, lo, hi-1)
			}
			lo = hi
		}
	}
	for _, c := range s.candidates {
		s.isCandidate[c.row] = false
		if s.hasCornerAt(c.window, rows.Times[c.row]) {
			kept = append(kept, c.row)
		}
	}
	return kept, len(s.spans) <= s.maxWindows
}

// isInLatest reports whether a time lies within the bounds of the window that was looked up last.
func (s *m4Sieve) isInLatest(t int64) bool {
	return len(s.bounds) > 0 && s.bounds[0].First <= t && t <= s.bounds[0].Last
}

// windowOf returns the index of the window that holds a time, or false if the grid refuses that time.
func (s *m4Sieve) windowOf(series int32, t int64) (int32, bool) {
	if !s.isInLatest(t) {
		bounds, _, err := s.grid.Open(s.bounds[:0], math.MinInt64, t)
		if err != nil {
			s.bounds = s.bounds[:0]
			return 0, false
		}
		s.bounds = bounds
	}
	key := windowKey{series: int64(series), lastTime: s.bounds[0].Last}
	recent := &s.recent[stablehash.Mix(uint64(key.lastTime+key.series))>>(64-recentBits)]
	if recent.key != key || !recent.isSet {
		*recent = recentWindow{key: key, window: s.indexOf(key), isSet: true}
	}
	return recent.window, true
}

// indexOf adds the window if it is new.
func (s *m4Sieve) indexOf(key windowKey) int32 {
	window, isKnown := s.indexes[key]
	if !isKnown {
		window = int32(len(s.spans))
		s.indexes[key] = window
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

// add takes the rows from lo up to hi into a window, and notes those that become a corner of any column.
// The window's first and last row count as corners even if their cells are null, since a Sieve must keep a series' ends.
func (s *m4Sieve) add(window int32, rows *table.Rows, lo, hi int32) {
	times := rows.Times[lo:hi]
	span := &s.spans[window]
	for i, t := range times {
		if isInside := t > span.From && t < span.Last; !isInside {
			widen(span, t)
			s.noteCandidate(lo+int32(i), window)
		}
	}
	corners := s.cornersOf(window)
	for column := range corners {
		c := &corners[column]
		values := &rows.Numbers[s.columns[column].Index]
		for i, value := range values.Floats[lo:hi] {
			t := times[i]
			isInside := value > c.least.Float && value < c.greatest.Float && t > c.ends.From && t < c.ends.Last
			if !isInside && !number.IsNull(value) && c.add(t, values.At(int(lo)+i)) {
				s.noteCandidate(lo+int32(i), window)
			}
		}
	}
}

func (s *m4Sieve) noteCandidate(row, window int32) {
	if !s.isCandidate[row] {
		s.isCandidate[row] = true
		s.candidates = append(s.candidates, candidate{row: row, window: window})
	}
}

// widen extends a span to a time, and reports whether that time is now one of its ends.
func widen(span *table.Range, t int64) bool {
	span.From = min(span.From, t)
	span.Last = max(span.Last, t)
	return t == span.From || t == span.Last
}

// add takes a point, and reports whether it is now a corner.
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
