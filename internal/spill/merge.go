package spill

import (
	"encoding/binary"
	"slices"
)

// run is a sorted stretch of the temporary file.
type run struct{ start, end int64 }

const (
	widestMerge   = 256
	runBufferSize = 64 << 10
	runHeaderSize = 16 // the key and the length
)

func (s *Sorter) writeRun(each func(Visit) error) run {
	start := s.file.size
	header := make([]byte, runHeaderSize)
	// Every failure here is the file's or the context's, and both remember it.
	_ = each(func(key Key, record []byte) error {
		binary.LittleEndian.PutUint64(header, uint64(key.Major))
		binary.LittleEndian.PutUint64(header[8:], uint64(key.Minor)|uint64(len(record))<<32)
		s.file.write(header)
		s.file.write(record)
		return s.file.err
	})
	return run{start, s.file.size}
}

// runReader holds the next record of a run.
type runReader struct {
	run
	buffer, unread []byte
	record         []byte
}

func (r *runReader) need(file *scratch, n int) bool {
	if len(r.unread) >= n {
		return true
	}
	more := int(min(int64(max(n, runBufferSize)-len(r.unread)), r.end-r.start))
	kept := len(r.unread)
	r.buffer = slices.Grow(append(r.buffer[:0], r.unread...), more)[:kept+more]
	ok := more > 0 && file.readAt(r.buffer[kept:], r.start) && file.failure() == nil
	r.unread, r.start = r.buffer, r.start+int64(more)
	return ok
}

// head is a run's place in the heap. Its tie holds the minor key and then the run's number, for stability.
type head struct {
	major int64
	tie   uint64
}

func (h head) before(other head) bool {
	return h.major < other.major || h.major == other.major && h.tie < other.tie
}

func (r *runReader) advance(file *scratch, number int) (head, bool) {
	if !r.need(file, runHeaderSize) {
		return head{}, false
	}
	major, header := binary.LittleEndian.Uint64(r.unread), binary.LittleEndian.Uint64(r.unread[8:])
	size := runHeaderSize + int(header>>32)
	if !r.need(file, size) {
		return head{}, false
	}
	r.record, r.unread = r.unread[runHeaderSize:size], r.unread[size:]
	return head{int64(major), header<<32 | uint64(number)}, true
}

func (s *Sorter) merge(runs []run, visit Visit) error {
	readers := make([]runReader, len(runs))
	var heap []head
	for i := range readers {
		readers[i].run = runs[i]
		if h, ok := readers[i].advance(&s.file, i); ok {
			heap = append(heap, h)
		}
	}
	for i := len(heap) / 2; i >= 0; i-- {
		siftDown(heap, i)
	}
	for len(heap) > 0 && s.file.err == nil {
		number := int(uint32(heap[0].tie))
		if err := visit(Key{heap[0].major, uint32(heap[0].tie >> 32)}, readers[number].record); err != nil {
			return err
		}
		var ok bool
		if heap[0], ok = readers[number].advance(&s.file, number); !ok {
			if err := s.Err(); err != nil {
				return err
			}
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		siftDown(heap, 0)
	}
	return s.Err()
}

func siftDown(heap []head, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
