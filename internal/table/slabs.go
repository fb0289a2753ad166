package table

import (
	"encoding/binary"
	"math/bits"
)

// Handle names a byte string in some Slabs. The zero Handle names none.
//
// Its upper 32 bits are the slab's number plus one. The next 16 are the string's offset in the slab, and the last 16 its length.
type Handle uint64

const (
	slabSize = 1 << 16
	// A string longer than longestShared gets a slab of its own. Its Handle has wholeSlab in place of the length.
	longestShared = slabSize / 4
	wholeSlab     = slabSize - 1
	// sizeClasses is one more than the class of longestShared.
	sizeClasses = 73
)

func (h Handle) slab() int   { return int(h>>32) - 1 }
func (h Handle) offset() int { return int(uint16(h >> 16)) }
func (h Handle) length() int { return int(uint16(h)) }

func handleAt(slab, offset int) Handle { return Handle(slab+1)<<32 | Handle(offset)<<16 }

// Slabs stores many short byte strings in a few large buffers, the slabs, so that the garbage collector has little to follow.
// The room of a freed string is reused for the next string of the same size class. The zero value is empty.
type Slabs struct {
	slabs       [][]byte
	vacant      []int // the unused indexes in slabs, left by long strings that were freed
	current     int   // the slab that is being filled
	unusedBytes int   // at the end of the current slab
	// free has the head of a linked list of freed rooms for each size class. A room's first eight bytes are the next one's Handle.
	free [sizeClasses]Handle
	size int64
}

// sizeClass returns the class of a length, and the room that strings of that class get. Up to 128 bytes, the room is the
// next multiple of 8. Beyond that there are eight classes for each doubling,
// so the room is at most an eighth more than the length.
func sizeClass(length int) (class, room int) {
	last := max(length, 1) - 1
	shift := max(bits.Len(uint(last))-4, 3)
	steps := last>>shift + 1
	return (shift-3)*8 + steps, steps << shift
}

// Add makes room for a string, which starts at a multiple of 8 bytes. The caller fills it.
func (s *Slabs) Add(length int) (Handle, []byte) {
	if length > longestShared {
		slab := s.addSlab(length)
		return handleAt(slab, 0) | wholeSlab, s.slabs[slab]
	}
	class, room := sizeClass(length)
	handle := s.free[class]
	if handle != 0 {
		s.free[class] = Handle(binary.LittleEndian.Uint64(s.from(handle)))
	} else {
		handle = s.carve(room)
	}
	handle |= Handle(length)
	return handle, s.At(handle)
}

func (s *Slabs) carve(room int) Handle {
	if room > s.unusedBytes {
		s.current = s.addSlab(slabSize)
		s.unusedBytes = slabSize
	}
	handle := handleAt(s.current, slabSize-s.unusedBytes)
	s.unusedBytes -= room
	return handle
}

func (s *Slabs) addSlab(size int) int {
	slab := len(s.slabs)
	if n := len(s.vacant); n > 0 {
		slab = s.vacant[n-1]
		s.vacant = s.vacant[:n-1]
	} else {
		s.slabs = append(s.slabs, nil)
	}
	s.slabs[slab] = make([]byte, size)
	s.size += int64(size)
	return slab
}

// At returns a string, which stays where it is until it is freed.
func (s *Slabs) At(h Handle) []byte {
	if h.length() == wholeSlab {
		return s.slabs[h.slab()]
	}
	return s.from(h)[:h.length()]
}

// from returns a slab from the start of a string on.
func (s *Slabs) from(h Handle) []byte { return s.slabs[h.slab()][h.offset():] }

// Free gives up a string. The zero Handle is ignored.
func (s *Slabs) Free(h Handle) {
	switch {
	case h == 0:
	case h.length() == wholeSlab:
		s.size -= int64(len(s.slabs[h.slab()]))
		s.slabs[h.slab()] = nil
		s.vacant = append(s.vacant, h.slab())
	default:
		class, _ := sizeClass(h.length())
		binary.LittleEndian.PutUint64(s.from(h), uint64(s.free[class]))
		s.free[class] = h - Handle(h.length())
	}
}

// Size returns the memory that the slabs take, in use or not.
func (s *Slabs) Size() int64 { return s.size }
