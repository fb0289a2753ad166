package s3

import (
	"slices"
	"sync"

	"tsthin/internal/fsys"
)

// spareBuffers keeps the buffers of dropped pieces for reuse, since fresh memory costs as much as receiving the bytes.
// Its methods may be called concurrently.
type spareBuffers struct {
	mutex   sync.Mutex
	buffers [][]byte // oldest first
	bytes   int
}

// get returns an empty buffer with at least this capacity, and not much more.
func (s *spareBuffers) get(capacity int) []byte {
	if buffer := s.take(capacity); buffer != nil {
		return buffer[:0]
	}
	// The slack lets it serve again for a piece that is slightly longer.
	buffer := make([]byte, capacity, capacity+capacity/64)
	fsys.Prefault(buffer)
	return buffer[:0]
}

func (s *spareBuffers) take(capacity int) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i, buffer := range slices.Backward(s.buffers) {
		if cap(buffer) >= capacity && cap(buffer) <= capacity+capacity/8 {
			s.buffers = slices.Delete(s.buffers, i, i+1)
			s.bytes -= cap(buffer)
			return buffer
		}
	}
	return nil
}

// put adds a buffer. It first drops the oldest buffers, until the rest take less than maxBytes.
func (s *spareBuffers) put(buffer []byte, maxBytes int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for len(s.buffers) > 0 && s.bytes >= maxBytes {
		s.bytes -= cap(s.buffers[0])
		s.buffers = slices.Delete(s.buffers, 0, 1)
	}
	s.buffers = append(s.buffers, buffer)
	s.bytes += cap(buffer)
}
