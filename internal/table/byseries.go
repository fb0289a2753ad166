package table

// BySeries holds a T for each series of a lane. It grows by pages, so a pointer into it stays valid,
// and a million series cost no copying. The zero value is empty.
type BySeries[T any] struct {
	// Each page is a slice. With a pointer to an array, the nil check would load the start of the page: an extra cache miss.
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

// MakeWritten is like make, for items that will be read before they are written. It writes to the memory at once.
// Otherwise a fresh page would fault twice, at the first read and at the first write, and the second fault interrupts all cores.
func MakeWritten[T any](count int) []T {
	items := make([]T, count)
	clear(items)
	return items
}
