package spill

import (
	"cmp"
	"math/bits"
	"slices"

	"tsthin/internal/table"
)

// Key orders records: by Major, then Minor, then as they were added.
type Key struct {
	Major int64
	Minor uint32
}

// Compare orders two keys.
func (k Key) Compare(other Key) int {
	if k.Major != other.Major {
		return cmp.Compare(k.Major, other.Major)
	}
	return cmp.Compare(k.Minor, other.Minor)
}

// item is what gets moved in a sort: a key, and the number of its record.
type item struct {
	major  int64
	minor  uint32
	record uint32
}

func (i item) key() Key { return Key{Major: i.major, Minor: i.minor} }

// Records is a list of records that can be sorted in memory. One goroutine fills it, again and again.
type Records struct {
	items, spare []item
	spans        []table.Span // in data, by the records' numbers
	data         []byte
	fromDisk     []byte // the block that a stretch is reading
}

// Len counts the records.
func (r *Records) Len() int { return len(r.items) }

// At returns the i-th record, which lasts until the list is filled again.
func (r *Records) At(i int) (Key, []byte) {
	key, span := r.Locate(i)
	return key, r.data[span.Start:span.End]
}

// Locate returns where in Data the i-th record is.
func (r *Records) Locate(i int) (Key, table.Span) {
	own := r.items[i]
	return own.key(), r.spans[own.record]
}

// Data returns the buffer that holds the records.
func (r *Records) Data() []byte { return r.data }

// size returns the bytes that the records take in a segment.
func (r *Records) size() int { return len(r.data) + r.Len()*entrySize }

func (r *Records) reset() {
	r.items = r.items[:0]
	r.spans = r.spans[:0]
	r.data = r.data[:0]
}

// add lists a record that is in data already.
func (r *Records) add(key Key, span table.Span) {
	r.items = append(r.items, item{major: key.Major, minor: key.Minor, record: uint32(len(r.spans))})
	r.spans = append(r.spans, span)
}

func (r *Records) isSorted() bool {
	for i := 1; i < len(r.items); i++ {
		last, next := &r.items[i-1], &r.items[i]
		if next.major < last.major || next.major == last.major && next.minor < last.minor {
			return false
		}
	}
	return true
}

func compareItems(a, b item) int { return a.key().Compare(b.key()) }

// sort is stable.
func (r *Records) sort() {
	const leastForRadix = 200
	switch {
	case r.isSorted():
	case len(r.items) < leastForRadix:
		slices.SortStableFunc(r.items, compareItems)
	default:
		r.sortByMajor()
		r.sortTies()
	}
}

// sortByMajor is a radix sort over just the bits in which the keys differ.
func (r *Records) sortByMajor() {
	const digitBits = 11
	const digitMask = 1<<digitBits - 1
	least := r.items[0].major
	for _, own := range r.items {
		least = min(least, own.major)
	}
	var varying uint64
	for _, own := range r.items {
		varying |= uint64(own.major - least)
	}
	r.spare = table.Resize(r.spare, len(r.items))
	for shift := bits.TrailingZeros64(varying); shift < bits.Len64(varying); shift += digitBits {
		var starts [1 << digitBits]int32
		from, to := r.items, r.spare
		for _, own := range from {
			starts[uint64(own.major-least)>>(shift&63)&digitMask]++
		}
		total := int32(0)
		for digit, count := range starts {
			starts[digit] = total
			total += count
		}
		for _, own := range from {
			start := &starts[uint64(own.major-least)>>(shift&63)&digitMask]
			to[*start] = own
			*start++
		}
		r.items, r.spare = r.spare, r.items
	}
}

// sortTies orders the items that have one major key.
func (r *Records) sortTies() {
	items := r.items
	for i := 1; i < len(items); i++ {
		if items[i].minor >= items[i-1].minor || items[i].major != items[i-1].major {
			continue
		}
		from, to := i-1, i+1
		for from > 0 && items[from-1].major == items[i].major {
			from--
		}
		for to < len(items) && items[to].major == items[i].major {
			to++
		}
		slices.SortStableFunc(items[from:to], compareItems)
		i = to - 1
	}
}
