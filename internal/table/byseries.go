package table

// BySeries holds a T for each series of a lane. It grows by pages, so a pointer into it stays valid,
// and a million series cost no copying. The zero value is empty.
type BySeries[T any] struct {
	// They are not pointers to arrays, since the nil check of one would load the start of its page: a cache miss of its own.
	pages [][]T
	count int32
}

const seriesPerPage = 128

// At returns the entry of a series, which starts out as the zero T.
func (s *BySeries[T]) At(series int32) *T {
	if series >= s.count {
		s.grow(series)
	}
	return &s.pages[uint32(series)/seriesPerPage][uint32(series)%seriesPerPage]
}

func (s *BySeries[T]) grow(series int32) {
	s.count = series + 1
	for len(s.pages)*seriesPerPage < int(s.count) {
		s.pages = append(s.pages, MakeWritten[T](seriesPerPage))
	}
}

// Len is one more than the highest series that was asked for.
func (s *BySeries[T]) Len() int32 { return s.count }

// MakeWritten is make for items that will be read before they are written. It writes them first, because
// fresh memory that is read faults a second time when it is written, and that fault interrupts all cores.
func MakeWritten[T any](count int) []T {
	items := make([]T, count)
	clear(items)
	return items
}
