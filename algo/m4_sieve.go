package algo

import (
	"math"
	"unsafe"

	"tsthin/internal/number"
	"tsthin/internal/stablehash"
	"tsthin/internal/table"
	"tsthin/windowing"
)

// m4Sieve is the Sieve of M4. It tracks the corners of every window,
// and keeps each row that is a corner at the end of its batch.
// The final corners are among the kept rows, since no row of any batch beats a final corner.
type m4Sieve struct {
	grid       windowing.Grid
	columns    []Column
	maxWindows int

	indexes      map[windowKey]int32          // gives each window its index in spans
	cache        [1 << cacheBits]cachedWindow // in front of indexes, since a map lookup for each row is slow
	spans        []table.Range                // for each window: the times of its first and last row
	corners      []cornerTimes                // for each window and column
	latestBounds []windowing.Bounds           // those of the window that was looked up last; empty if there is none

	candidates  []candidate
	isCandidate []bool // by row; all are false between batches
}

// windowKey names a window by its series and the last time that it holds.
type windowKey struct{ series, lastTime int64 }

const cacheBits = 14

type cachedWindow struct {
	key    windowKey
	window int32
	isSet  bool
}

// cornerTimes identifies the corners of one column in a window by their times.
type cornerTimes struct {
	ends               table.Range   // the times of the first and last point
	minTime, maxTime   int64         // the times of the extremes
	minValue, maxValue number.Number // their values
}

// candidate is a row of the current batch that was a corner when it was added. A later row may have beaten it since.
type candidate struct{ row, window int32 }

// NewSieve is for Hints.NewSieve. All columns must hold numbers, and each time must lie in exactly one window.
func (m M4) NewSieve(span table.Range, memory int64) Sieve {
	const bytesBesideCorners = 64
	bytesPerWindow := bytesBesideCorners + len(m.Columns)*int(unsafe.Sizeof(cornerTimes{}))
	maxWindows := int(memory) / bytesPerWindow
	return &m4Sieve{grid: m.GridFor(span), columns: m.Columns, maxWindows: maxWindows, indexes: map[windowKey]int32{}}
}

func (s *m4Sieve) Sift(kept []int32, rows *table.Rows, runs []table.Run) ([]int32, bool) {
	s.candidates = s.candidates[:0]
	if len(s.isCandidate) < rows.Len {
		s.isCandidate = make([]bool, rows.Len)
	}
	for _, run := range runs {
		for lo := run.From; lo < run.To; {
			window, hasWindow := s.windowOf(run.Series, rows.Times[lo])
			if !hasWindow {
				kept = append(kept, lo) // The reducer will report the row's error.
				lo++
				continue
			}
			hi := lo + 1
			for hi < run.To && s.isInLatestBounds(rows.Times[hi]) {
				hi++
			}
			// The last row is added first. Otherwise, if the times rise or fall steadily,
			// each row in turn would extend the window's span, and become a candidate.
			s.addRows(window, rows, hi-1, hi)
			if lo < hi-1 {
				s.addRows(window, rows, lo, hi-1)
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

// isInLatestBounds reports whether a time lies within the bounds of the window that was looked up last.
func (s *m4Sieve) isInLatestBounds(t int64) bool {
	return len(s.latestBounds) > 0 && s.latestBounds[0].First <= t && t <= s.latestBounds[0].Last
}

// windowOf returns the index of the window that holds a time, or false if the grid refuses that time.
func (s *m4Sieve) windowOf(series int32, t int64) (int32, bool) {
	if !s.isInLatestBounds(t) {
		bounds, _, err := s.grid.Open(s.latestBounds[:0], math.MinInt64, t)
		if err != nil {
			s.latestBounds = s.latestBounds[:0]
			return 0, false
		}
		s.latestBounds = bounds
	}
	key := windowKey{series: int64(series), lastTime: s.latestBounds[0].Last}
	cached := &s.cache[stablehash.Mix(uint64(key.lastTime+key.series))>>(64-cacheBits)]
	if cached.key != key || !cached.isSet {
		*cached = cachedWindow{key: key, window: s.indexOf(key), isSet: true}
	}
	return cached.window, true
}

// indexOf returns a window's index, and adds the window if it is new.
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

// noCorners is the corners of a window without points. Every point beats them, even an infinite one.
var noCorners = cornerTimes{
	ends: table.NoTimes, minTime: math.MaxInt64, maxTime: math.MaxInt64,
	minValue: number.Number{Float: math.Inf(1)}, maxValue: number.Number{Float: math.Inf(-1)},
}

func (s *m4Sieve) cornersOf(window int32) []cornerTimes {
	return s.corners[int(window)*len(s.columns):][:len(s.columns)]
}

// addRows adds the rows from lo up to hi to a window, and makes a candidate of each row that becomes a corner of any column.
// The window's first and last row count as corners even if their cells are null, since a Sieve must keep a series' ends.
func (s *m4Sieve) addRows(window int32, rows *table.Rows, lo, hi int32) {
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
			isInside := value > c.minValue.Float && value < c.maxValue.Float && t > c.ends.From && t < c.ends.Last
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

// add takes a point, and reports whether it is now a corner. Of two equal values, the earlier one is the extreme.
func (c *cornerTimes) add(t int64, value number.Number) bool {
	isCorner := widen(&c.ends, t)
	if value.Less(c.minValue) || value == c.minValue && t <= c.minTime {
		c.minValue = value
		c.minTime = t
		isCorner = true
	}
	if c.maxValue.Less(value) || value == c.maxValue && t <= c.maxTime {
		c.maxValue = value
		c.maxTime = t
		isCorner = true
	}
	return isCorner
}

func (s *m4Sieve) hasCornerAt(window int32, t int64) bool {
	for _, c := range s.cornersOf(window) {
		if t == c.ends.From || t == c.ends.Last || t == c.minTime || t == c.maxTime {
			return true
		}
	}
	return t == s.spans[window].From || t == s.spans[window].Last
}
