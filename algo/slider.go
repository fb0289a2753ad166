// Package algo holds the algorithms. Each takes runs of one series and names
// the rows to keep or computes new ones. None knows a format or touches a file.
package algo

// merger is a summary of consecutive rows that can take in the summary of those that follow.
type merger[T any] interface{ merge(later T) T }

// slider gives the summary of a window that slides over panes, in constant
// time on average: the older panes have their suffixes merged, the newer ones a running total.
type slider[T merger[T]] struct {
	panes    []pane[T]
	gone     int // how many at the front of panes
	suffixes []T // of the first len(suffixes) panes
	newer    T
}

type pane[T any] struct {
	row     int64
	summary T
}

func (s *slider[T]) push(row int64, summary T) {
	if len(s.panes) == len(s.suffixes) {
		s.newer = summary
	} else {
		s.newer = s.newer.merge(summary)
	}
	s.panes = append(s.panes, pane[T]{row, summary})
}

// from drops the panes before a row, and returns the summary of the rest. It is the zero T if there are none.
func (s *slider[T]) from(row int64, drop func(T)) (total T) {
	for ; s.gone < len(s.panes) && s.panes[s.gone].row < row; s.gone++ {
		if drop != nil {
			drop(s.panes[s.gone].summary)
		}
	}
	if s.gone >= len(s.suffixes) {
		s.panes, s.gone, s.suffixes = s.panes[:copy(s.panes, s.panes[s.gone:])], 0, s.suffixes[:0]
		for _, p := range s.panes {
			s.suffixes = append(s.suffixes, p.summary)
		}
		for i := len(s.suffixes) - 2; i >= 0; i-- {
			s.suffixes[i] = s.suffixes[i].merge(s.suffixes[i+1])
		}
	}
	switch {
	case len(s.panes) == 0:
		return total
	case len(s.panes) == len(s.suffixes):
		return s.suffixes[s.gone]
	}
	return s.suffixes[s.gone].merge(s.newer)
}
