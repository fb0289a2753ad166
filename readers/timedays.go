package readers

import (
	"encoding/binary"

	"tsthin/internal/simd"
	"tsthin/internal/table"
)

// A large table has far fewer dates than rows: a date repeats in consecutive rows, or comes again for each series.
// So each date is parsed only once, and its midnight is cached under the bytes that spell it.

// dateCells is the first and the last of the one to three adjacent columns of delimited text that hold a date.
type dateCells struct{ first, last simd.Cells }

// dateKey is the bytes of a date as it is written, with any delimiters between its columns. The zero dateKey stands for none.
type dateKey struct {
	head, tail uint64 // the first eight bytes and the next eight, padded with zeros
	size       uint32
}

const longestDateKey = 16

// dateMasks has, for each size of a date, the masks that clear the bytes beyond it in a dateKey's head and tail.
var dateMasks = func() (masks [longestDateKey + 1][2]uint64) {
	for size := range masks {
		// A shift by 64 or more gives zero, so that the mask takes the whole word.
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

type dayEntry struct {
	key      dateKey
	midnight int64 // table.NoTime if the rows with this date need the slow path
}

// dayCache maps dates to their midnights. It is a hash table with linear probing, whose length is a power of two.
// Once it is full, further dates are parsed each time that they occur.
type dayCache struct {
	binding *binding // of the files that the dates are from; others may have year, month and day in another order
	entries []dayEntry
	count   int
}

const (
	minDaySlots = 1 << 6
	maxDaySlots = 1 << 15 // 1 MiB, for some 65 years
)

// slot returns the entry of a key, or else the empty one where it belongs.
func (d *dayCache) slot(key dateKey) *dayEntry {
	const mixer = 0x9e3779b97f4a7c15
	hash := key.head*mixer + key.tail
	hash = (hash ^ hash>>32) * mixer
	for i := int(hash >> 49); ; i++ {
		entry := &d.entries[i&(len(d.entries)-1)]
		if entry.key == key || entry.key.size == 0 {
			return entry
		}
	}
}

// add stores a new entry, unless the table is three quarters full. Up to maxDaySlots, the table doubles when a quarter is full.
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

// fillMidnights sets each row's time to the midnight of its date. It calls midnightOf only for dates that are not cached,
// and adds the rows that get no midnight to c.times.parts.declined.
// It does nothing and returns false, unless the columns stand side by side in delimited text and the first date fits a dateKey.
func (c *converter) fillMidnights(columns []int, midnightOf func(row int) (int64, bool)) bool {
	dates, ok := c.dateCellsOf(columns)
	if !ok || c.batch.Len == 0 || dates.last.Bounds[1]-dates.first.Bounds[0]-1 > longestDateKey {
		return false
	}
	r := &c.times.parts
	if fileBinding := c.batch.part.binding; r.days.binding != fileBinding {
		r.days = dayCache{binding: fileBinding, entries: make([]dayEntry, minDaySlots)}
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
			if midnight, hasMidnight := midnightOf(row); hasMidnight {
				times[row] = midnight
			}
			r.days.add(dayEntry{key: key, midnight: times[row]})
		}
		if times[row] == table.NoTime {
			r.declined = append(r.declined, int32(row))
		}
	}
	return true
}

// recall fills times from the cache, starting at the row from. It stops at the first date that has no cached midnight, and
// returns that row and its key. The key is zero if the cell is empty or too long, or if no row is left.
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
