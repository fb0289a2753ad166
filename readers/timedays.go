package readers

import (
	"encoding/binary"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// A large table has few dates for its rows: one comes in a run, or again for each series. So each is read only once.

// dateCells is the one to three adjacent columns of delimited text that hold a date.
type dateCells struct{ first, last simd.Cells }

// dateKey is a date as it is written. No date has the size zero.
type dateKey struct {
	head, tail uint64
	size       uint32
}

const longestDateKey = 16

// dateMasks has, for each size, the bytes of the head and of the tail that belong to a date.
var dateMasks = func() (masks [longestDateKey + 1][2]uint64) {
	for size := range masks {
		// A shift by 64 or more gives zero, so that the mask takes the whole word.
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

type dayEntry struct {
	key      dateKey
	midnight int64 // table.NoTime if the slow path has to read its rows
}

// dayCache is a hash table, with linear probing. Once it is full, further dates are read each time.
type dayCache struct {
	binding *binding // of the files that it serves; others may order their parts differently
	entries []dayEntry
	count   int
}

const (
	fewestDaySlots = 1 << 6
	maxDaySlots    = 1 << 15 // 1 MiB, for some 65 years
)

// slot returns the entry of a key, or else the empty one where it belongs.
func (d *dayCache) slot(key dateKey) *dayEntry {
	const mixer = 0x9e3779b97f4a7c15
	hash := key.head*mixer + key.tail
	hash = (hash ^ hash>>32) * mixer
	for at := int(hash >> 49); ; at++ {
		entry := &d.entries[at&(len(d.entries)-1)]
		if entry.key == key || entry.key.size == 0 {
			return entry
		}
	}
}

func (d *dayCache) add(entry dayEntry) {
	if len(d.entries) < maxDaySlots && 4*d.count >= len(d.entries) {
		old := d.entries
		d.entries = make([]dayEntry, 2*len(old))
		for _, kept := range old {
			if kept.key.size > 0 {
				*d.slot(kept.key) = kept
			}
		}
	}
	if 4*d.count < 3*len(d.entries) {
		*d.slot(entry.key) = entry
		d.count++
	}
}

// placeDates sets each row's time to what place gives for its date, and declines the rows for which that is false.
// It is false itself, and does nothing, unless the columns stand side by side in delimited text and start with a short date.
func (c *converter) placeDates(columns []int, place func(row int) (int64, bool)) bool {
	dates, ok := c.dateCellsOf(columns)
	if !ok || c.batch.Len == 0 || dates.last.Bounds[1]-dates.first.Bounds[0]-1 > longestDateKey {
		return false
	}
	r := &c.times.parts
	if own := c.batch.part.binding; r.days.binding != own {
		r.days = dayCache{binding: own, entries: make([]dayEntry, fewestDaySlots)}
	}
	times := c.batch.Times
	for row := 0; row < len(times); row++ {
		var key dateKey
		row, key = r.days.recall(times, row, &dates)
		if row == len(times) {
			break
		}
		times[row] = table.NoTime
		if key.size > 0 && r.days.slot(key).key != key {
			if midnight, isPlaced := place(row); isPlaced {
				times[row] = midnight
			}
			r.days.add(dayEntry{key: key, midnight: times[row]})
		}
		if times[row] == table.NoTime {
			r.left = append(r.left, int32(row))
		}
	}
	return true
}

// recall sets the times from a row on, for as long as their dates are known and placed.
// It returns the row at which it has stopped and its key, which is zero for a cell that is empty or too long.
func (d *dayCache) recall(times []int64, from int, dates *dateCells) (int, dateKey) {
	data := dates.first.Data
	stride := dates.first.Stride
	starts := dates.first.Bounds
	ends := dates.last.Bounds[1:]
	var last dayEntry
	for row := from; row < len(times); row++ {
		start := starts[row*stride] + 1
		size := ends[row*stride] - start
		if size == 0 || size > longestDateKey {
			return row, dateKey{}
		}
		cell := (*[longestDateKey]byte)(data[start : int(start)+longestDateKey])
		key := dateKey{
			head: binary.LittleEndian.Uint64(cell[:8]) & dateMasks[size][0],
			tail: binary.LittleEndian.Uint64(cell[8:]) & dateMasks[size][1],
			size: size,
		}
		if key != last.key {
			last = *d.slot(key)
			if last.key.size == 0 || last.midnight == table.NoTime {
				return row, key
			}
		}
		times[row] = last.midnight
	}
	return len(times), dateKey{}
}
