package ndjson

import "tsthin/readers/internal/text"

// A row is a list of bounds, and a slot is the index of a pair of them.
// The slot of a value holds the offset of the byte before the value and the value's end, as simd.Cells expects.
const (
	slotSize       = 2
	lineSlot       = 0 // holds the start and end of the line itself
	discardSlot    = 2 // takes the values that nobody wants
	firstValueSlot = 4
)

// slots says where the bounds of each column go in a row. It never changes, so the blocks of a pass share it.
type slots struct {
	byName   map[string]int // the slot of each column; discardSlot if the column is not wanted
	byColumn []int          // the same by index, except that it is zero if the column is not wanted
	stride   int            // the length of a row
}

// newSlots gives a slot to each of the wanted columns, which are indexes of names.
func newSlots(names []string, wanted []int) *slots {
	s := &slots{byName: make(map[string]int, len(names)), byColumn: make([]int, len(names)), stride: firstValueSlot}
	for _, column := range wanted {
		if s.byColumn[column] == 0 {
			s.byColumn[column] = s.stride
			s.stride += slotSize
		}
	}
	for column, name := range names {
		s.byName[name] = max(s.byColumn[column], discardSlot)
	}
	return s
}

// store puts the bounds of the valid value data[start:end] in a slot. A null gets no bytes, like an absent key.
func store(row []uint32, slot int, data []byte, start, end int) {
	// The second byte tells null from nan.
	if data[start] == 'n' && data[start+1] == 'u' {
		end = start
	}
	row[slot], row[slot+1] = uint32(start-1), uint32(end)
}

// clearSlots makes each slot of a row an empty value. That value lies within the block's margin, so kernels can read around it.
func clearSlots(row []uint32) {
	for i := 0; i+1 < len(row); i += slotSize {
		row[i], row[i+1] = text.Margin/2, text.Margin/2+1
	}
}
