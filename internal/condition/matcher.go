package condition

import (
	"encoding/binary"
	"math"

	"tsthin/internal/number"
	"tsthin/internal/table"
)

// Matcher applies a test to whole columns. It remembers the texts that it has judged, so each goroutine needs its own.
//
// Its methods take a list of rows, overwrite it with those that meet the test, and return that part.
// Their loops store every row, but advance the output only past the rows that meet the test. That avoids a branch,
// which would be mispredicted if those rows are scattered.
type Matcher struct {
	*Test

	// These remember which texts meet the test.
	shared []verdict                 // for one call of sharedTexts, by the sum of a span's ends
	short  *[cacheSlots]shortVerdict // for short texts, by their hash
	long   map[string]bool           // for the other texts, if the test is a pattern
}

// NewMatcher returns a matcher that has judged nothing yet.
func (t *Test) NewMatcher() *Matcher { return &Matcher{Test: t} }

func oneIf(isTrue bool) int {
	if isTrue {
		return 1
	}
	return 0
}

// Numbers keeps the rows whose numbers meet a test of the form Numbers or Times.
func (m *Matcher) Numbers(rows []int32, column *table.Numbers) []int32 {
	floats := column.Floats
	kept := 0
	least, greatest, isInterval := m.interval()
	switch {
	case len(column.Residuals) > 0 || m.number.Residual != 0 || !isInterval:
		for _, row := range rows {
			rows[kept] = row
			kept += oneIf(m.MeetsNumber(column.At(int(row))))
		}
	case m.accepts == null || m.accepts == present:
		wantsNull := m.MeetsNull()
		for _, row := range rows {
			rows[kept] = row
			kept += oneIf(number.IsNull(floats[row]) == wantsNull)
		}
	default:
		// Here only != accepts nulls, and it keeps the rows outside the interval.
		invert := oneIf(m.MeetsNull())
		for _, row := range rows {
			rows[kept] = row
			kept += oneIf(floats[row] >= least)&oneIf(floats[row] <= greatest) ^ invert
		}
	}
	return rows[:kept]
}

// interval returns the closed range of floats that meet the comparison. For !=, it returns the range of those that do not. ok
// is false if the test's value is infinite.
func (t *Test) interval() (least, greatest float64, ok bool) {
	value := t.number.Float
	infinity := math.Inf(1)
	ok = number.IsFinite(value)
	switch t.accepts {
	case less:
		return -infinity, math.Nextafter(value, -infinity), ok
	case less | equal:
		return -infinity, value, ok
	case greater:
		return math.Nextafter(value, infinity), infinity, ok
	case greater | equal:
		return value, infinity, ok
	}
	return value, value, ok
}

// Times keeps the rows whose times meet a test of the form Times.
func (m *Matcher) Times(rows []int32, column []int64) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += oneIf(m.MeetsTime(column[row]))
	}
	return rows[:kept]
}

// Texts keeps the rows whose texts meet a test of the form Texts.
func (m *Matcher) Texts(rows []int32, column *table.Texts) []int32 {
	if column.Size() < len(rows) {
		return m.sharedTexts(rows, column) // With fewer bytes than rows, many rows must share a text or have none.
	}
	if m.short == nil {
		m.short = new([cacheSlots]shortVerdict)
	}
	spans := column.Spans
	base := column.Base
	known := m.short
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		span := spans[row]
		size := span.End - span.Start
		// The cache takes texts of 1 to 16 bytes, where 16 bytes can be loaded. For a size of zero, size-1 wraps around.
		if size-1 >= maxShortBytes || int(span.Start)+maxShortBytes > len(base) {
			kept += oneIf(m.meetsTextAt(column, int(row)))
			continue
		}
		text := (*[maxShortBytes]byte)(base[span.Start:])
		low := binary.LittleEndian.Uint64(text[:]) & shortTextMasks[size][0]
		high := binary.LittleEndian.Uint64(text[8:]) & shortTextMasks[size][1]
		slot := &known[(low*0x9e3779b97f4a7c15^high)*0xbf58476d1ce4e5b9>>(64-slotBits)]
		if slot.low != low || slot.high != high || slot.size != size {
			*slot = shortVerdict{low: low, high: high, size: size, meets: m.MeetsText(text[:size])}
		}
		kept += oneIf(slot.meets)
	}
	return rows[:kept]
}

const (
	maxShortBytes = 16 // what two uint64 hold
	slotBits      = 12
	cacheSlots    = 1 << slotBits
)

// shortVerdict is a slot of the cache: a short text, and whether it meets the test. A text with the same hash replaces it.
type shortVerdict struct {
	low, high uint64
	size      uint32
	meets     bool
}

// shortTextMasks has, for each size of a short text, the masks that clear the bytes after the text in two uint64.
var shortTextMasks = func() (bySize [maxShortBytes + 1][2]uint64) {
	for size := range bySize {
		bySize[size] = [2]uint64{1<<(8*min(size, 8)) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return bySize
}()

// meetsTextAt reports whether a row's text meets the test. The text may be null, or of any length. Matching a pattern is slow,
// so a bounded number of those results are remembered.
func (m *Matcher) meetsTextAt(column *table.Texts, row int) bool {
	const longestRemembered = 256
	if column.IsNull(row) {
		return m.MeetsNull()
	}
	text := column.At(row)
	if m.pattern == nil || len(text) > longestRemembered {
		return m.MeetsText(text)
	}
	meets, isKnown := m.long[string(text)]
	if isKnown {
		return meets
	}
	meets = m.MeetsText(text)
	if m.long == nil {
		m.long = map[string]bool{}
	}
	if len(m.long) < cacheSlots {
		m.long[string(text)] = meets
	}
	return meets
}

// verdict is 0 for a text that has not been tested yet, 1 for one that fails the test, and 2 for one that meets it.
type verdict uint8

// sharedTexts is Texts for rows that share their texts, as in a Parquet dictionary. It tests each distinct span once. Distinct
// spans do not overlap, so the sum of its two ends identifies a span.
func (m *Matcher) sharedTexts(rows []int32, column *table.Texts) []int32 {
	m.shared = table.Resize(m.shared, 2*column.Size()+1)
	clear(m.shared)
	spans := column.Spans
	verdicts := m.shared
	kept := 0
	for _, row := range rows {
		known := &verdicts[spans[row].Start+spans[row].End]
		if *known == 0 {
			*known = verdict(1 + oneIf(m.meetsTextAt(column, int(row))))
		}
		rows[kept] = row
		kept += int(*known - 1)
	}
	return rows[:kept]
}
