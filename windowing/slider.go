package windowing

import "unsafe"

// Summary is what is known of some consecutive rows. It can take in the summary of those that follow.
type Summary[T any] interface{ Merge(later T) T }

// Slider gives the summary of a window that slides over panes, in constant time on average.
// The older panes have all their suffixes merged, and the newer ones a running total.
type Slider[T Summary[T]] struct {
	panes    []summedPane[T]
	gone     int // how many at the front of panes
	suffixes []T // of the first len(suffixes) panes
	newer    T
}

type summedPane[T any] struct {
	row     int64
	summary T
}

// Push adds the next pane, which starts at a row of the series.
func (s *Slider[T]) Push(row int64, summary T) {
	if len(s.panes) == len(s.suffixes) {
		s.newer = summary
	} else {
		s.newer = s.newer.Merge(summary)
	}
	s.panes = append(s.panes, summedPane[T]{row: row, summary: summary})
}

// From drops the panes before a row, and returns the summary of the rest, or the zero T if there are none.
// drop, unless it is nil, is called with each pane that goes.
func (s *Slider[T]) From(row int64, drop func(T)) T {
	for s.gone < len(s.panes) && s.panes[s.gone].row < row {
		if drop != nil {
			drop(s.panes[s.gone].summary)
		}
		s.gone++
	}
	if s.gone >= len(s.suffixes) {
		s.mergeSuffixes()
	}
	switch {
	case len(s.panes) == 0:
		var none T
		return none
	case len(s.panes) == len(s.suffixes):
		return s.suffixes[s.gone]
	}
	return s.suffixes[s.gone].Merge(s.newer)
}

// Bytes returns the memory of the panes and their suffixes. It never shrinks.
func (s *Slider[T]) Bytes() int64 {
	return int64(cap(s.panes))*int64(unsafe.Sizeof(s.panes[0])) + int64(cap(s.suffixes))*int64(unsafe.Sizeof(s.newer))
}

// mergeSuffixes makes all panes that are left the older ones.
func (s *Slider[T]) mergeSuffixes() {
	s.panes = s.panes[:copy(s.panes, s.panes[s.gone:])]
	s.gone = 0
	s.suffixes = s.suffixes[:0]
	for _, pane := range s.panes {
		s.suffixes = append(s.suffixes, pane.summary)
	}
	for i := len(s.suffixes) - 2; i >= 0; i-- {
		s.suffixes[i] = s.suffixes[i].Merge(s.suffixes[i+1])
	}
}
