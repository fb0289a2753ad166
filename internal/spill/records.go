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

func (i item) isBefore(other item) bool {
	return i.major < other.major || i.major == other.major && i.minor < other.minor
}

// Records is a list of records that can be sorted in memory. It owns their bytes, and reuses its buffers
// each time it is filled. Only one goroutine may use it while it is being filled or rearranged.
type Records struct {
	items, spare []item
	spans        []table.Span // in data, by the records' numbers
	data         []byte

	// These are scratch buffers of Stretch.Read.
	pieces   []int32
	fromDisk []byte // the block that is being read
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
	it := r.items[i]
	return it.key(), r.spans[it.record]
}

// Data returns the buffer that holds the records.
func (r *Records) Data() []byte { return r.data }

// size returns the bytes that the records take in a segment.
func (r *Records) size() int { return len(r.data) + r.Len()*entrySize }

// HasTies reports whether two records of a sorted list have the same key.
func (r *Records) HasTies() bool {
	for i := 1; i < len(r.items); i++ {
		if r.items[i].key() == r.items[i-1].key() {
			return true
		}
	}
	return false
}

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

// extend adds count records to the list, and returns their items and spans for the caller to fill.
func (r *Records) extend(count int) ([]item, []table.Span) {
	first := r.Len()
	r.items = slices.Grow(r.items, count)[:first+count]
	r.spans = slices.Grow(r.spans, count)[:first+count]
	return r.items[first:], r.spans[first:]
}

// LayOutInOrder moves the records' bytes so that they lie in Data in the order of the list. It may swap buffers with spare.
func (r *Records) LayOutInOrder(spare *Records) {
	if r.isLaidOutInOrder() {
		return
	}
	spans := table.Resize(spare.spans, r.Len())
	data := table.Resize(spare.data, len(r.data))
	end := uint32(0)
	for i := range r.items {
		it := &r.items[i]
		start := end
		end += copyRecord(data[start:], r.data, r.spans[it.record])
		spans[i] = table.Span{Start: start, End: end}
		it.record = uint32(i)
	}
	spare.spans = r.spans
	spare.data = r.data
	r.spans = spans
	r.data = data
}

func (r *Records) isLaidOutInOrder() bool {
	for i, it := range r.items {
		if int(it.record) != i {
			return false
		}
	}
	return true
}

// copyRecord copies a span of data to the start of dst, and returns its size. It may overwrite more of dst than that.
func copyRecord(dst, data []byte, span table.Span) uint32 {
	const short = 32 // Copying this many bytes takes neither a call nor a branch on the size.
	size := span.End - span.Start
	data = data[span.Start:]
	if size <= short && len(data) >= short && len(dst) >= short {
		record := [short]byte(data)
		*(*[short]byte)(dst) = record
	} else {
		copy(dst, data[:size])
	}
	return size
}

func isSorted(items []item) bool {
	for i := 1; i < len(items); i++ {
		if items[i].isBefore(items[i-1]) {
			return false
		}
	}
	return true
}

func compareItems(a, b item) int { return a.key().Compare(b.key()) }

// sortFrom sorts the records from the index first on. It is stable.
func (r *Records) sortFrom(first int) {
	switch items := r.items[first:]; {
	case isSorted(items):
	case isFalling(items):
		reverseStably(items)
	default:
		r.spare = table.Resize(r.spare, len(items))
		sortItems(items, r.spare)
	}
}

// isFalling reports whether the keys never rise, as in an input with the newest row first.
func isFalling(items []item) bool {
	for i := 1; i < len(items); i++ {
		if items[i-1].isBefore(items[i]) {
			return false
		}
	}
	return true
}

// reverseStably sorts items whose keys never rise. Items with equal keys keep their order.
func reverseStably(items []item) {
	slices.Reverse(items)
	from := 0
	for to := 1; to <= len(items); to++ {
		if to == len(items) || items[from].isBefore(items[to]) {
			slices.Reverse(items[from:to])
			from = to
		}
	}
}

const (
	digitBits = 11
	digitMask = 1<<digitBits - 1
	// minRadixItems is about where a radix sort starts to beat comparisons.
	minRadixItems = 200
)

// sortItems is a stable radix sort on the two leading digits in which the major keys differ. That usually sorts the items
// completely. If a group of items that agree in those digits is still out of order, the group is sorted recursively.
func sortItems(items, spare []item) {
	least, greatest := items[0].major, items[0].major
	for _, it := range items {
		least = min(least, it.major)
		greatest = max(greatest, it.major)
	}
	if len(items) < minRadixItems || least == greatest {
		slices.SortStableFunc(items, compareItems)
		return
	}
	shift := max(bits.Len64(uint64(greatest-least))-2*digitBits, 0)
	sortByDigit(spare[:len(items)], items, least, shift)
	sortByDigit(items, spare[:len(items)], least, shift+digitBits)

	leadingDigits := func(i int) uint64 { return uint64(items[i].major-least) >> shift }
	for i := 1; i < len(items); i++ {
		if !items[i].isBefore(items[i-1]) {
			continue
		}
		from, to := i-1, i+1
		for from > 0 && leadingDigits(from-1) == leadingDigits(i) {
			from--
		}
		for to < len(items) && leadingDigits(to) == leadingDigits(i) {
			to++
		}
		sortItems(items[from:to], spare)
		i = to - 1
	}
}

// sortByDigit is a counting sort from src to dst, on one digit of each major key's distance from least.
func sortByDigit(dst, src []item, least int64, shift int) {
	var starts [1 << digitBits]int32
	for _, it := range src {
		starts[uint64(it.major-least)>>(shift&63)&digitMask]++
	}
	total := int32(0)
	for digit, count := range starts {
		starts[digit] = total
		total += count
	}
	for _, it := range src {
		start := &starts[uint64(it.major-least)>>(shift&63)&digitMask]
		dst[*start] = it
		*start++
	}
}
