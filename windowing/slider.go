package windowing

import "unsafe"

// Summary is what a reducer knows of some consecutive rows, such as their sum.
// Merge combines it with the summary of the rows that follow.
type Summary[T any] interface{ Merge(later T) T }

// Slider gives the summary of a window that slides over panes, in constant time on average. The zero value is empty.
//
// It divides the panes into older and newer ones. For the older panes a, b and c, it keeps the suffixes a+b+c, b+c and c.
// For the newer panes d and e, it keeps only the total d+e. So the window from b on takes one merge: (b+c) + (d+e).
// When the last of the older panes is dropped, the newer panes become the older ones.
type Slider[T Summary[T]] struct {
	panes        []summedPane[T]
	droppedCount int // how many panes at the front have left the window
	suffixes     []T // one for each of the older panes, which are the first in panes
	newerTotal   T
}

type summedPane[T any] struct {
	firstRow int64
	summary  T
}

// Push adds the next pane. firstRow is the number of its first row in the series.
func (s *Slider[T]) Push(firstRow int64, summary T) {
	if len(s.panes) == len(s.suffixes) {
		s.newerTotal = summary
	} else {
		s.newerTotal = s.newerTotal.Merge(summary)
	}
	s.panes = append(s.panes, summedPane[T]{firstRow: firstRow, summary: summary})
}

// From drops the panes that start before firstRow, and returns the summary of the rest, or the zero T if there are none.
// drop, unless it is nil, is called with the summary of each dropped pane.
func (s *Slider[T]) From(firstRow int64, drop func(T)) T {
	for s.droppedCount < len(s.panes) && s.panes[s.droppedCount].firstRow < firstRow {
		if drop != nil {
			drop(s.panes[s.droppedCount].summary)
		}
		s.droppedCount++
	}
	if s.droppedCount >= len(s.suffixes) {
		s.mergeSuffixes()
	}
	switch {
	case len(s.panes) == 0:
		var none T
		return none
	case len(s.panes) == len(s.suffixes):
		return s.suffixes[s.droppedCount]
	}
	return s.suffixes[s.droppedCount].Merge(s.newerTotal)
}

// Bytes returns the memory of the panes and their suffixes. It never shrinks.
func (s *Slider[T]) Bytes() int64 {
	return int64(cap(s.panes))*int64(unsafe.Sizeof(s.panes[0])) + int64(cap(s.suffixes))*int64(unsafe.Sizeof(s.newerTotal))
}

// mergeSuffixes removes the dropped panes, and makes older panes of all that are left.
func (s *Slider[T]) mergeSuffixes() {
	s.panes = s.panes[:copy(s.panes, s.panes[s.droppedCount:])]
	s.droppedCount = 0
	s.suffixes = s.suffixes[:0]
	for _, pane := range s.panes {
		s.suffixes = append(s.suffixes, pane.summary)
	}
	for i := len(s.suffixes) - 2; i >= 0; i-- {
		s.suffixes[i] = s.suffixes[i].Merge(s.suffixes[i+1])
	}
}
