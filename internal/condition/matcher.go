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
// Their loops store every row and count only those that stay, since a branch would be mispredicted for scattered rows.
type Matcher struct {
	*Test

	shared []verdict       // by the sum of a span's ends
	short  *[slots]judged  // by a hash of the text
	long   map[string]bool // for patterns only
}

// NewMatcher returns a matcher that has judged nothing yet.
func (t *Test) NewMatcher() *Matcher { return &Matcher{Test: t} }

func count(isTrue bool) int {
	if isTrue {
		return 1
	}
	return 0
}

// Numbers takes a column for a test of the form Numbers or Times.
func (m *Matcher) Numbers(rows []int32, column *table.Numbers) []int32 {
	floats := column.Floats
	kept := 0
	least, greatest, isInterval := m.interval()
	switch {
	case len(column.Residuals) > 0 || m.number.Residual != 0 || !isInterval:
		for _, row := range rows {
			rows[kept] = row
			kept += count(m.MeetsNumber(column.At(int(row))))
		}
	case m.accepts == null || m.accepts == present:
		wantsNull := m.MeetsNull()
		for _, row := range rows {
			rows[kept] = row
			kept += count(number.IsNull(floats[row]) == wantsNull)
		}
	default:
		outside := count(m.MeetsNull())
		for _, row := range rows {
			rows[kept] = row
			kept += count(floats[row] >= least)&count(floats[row] <= greatest) ^ outside
		}
	}
	return rows[:kept]
}

// interval returns the floats that meet a comparison or, for !=, those that do not. It fails for an infinite value.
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

// Times takes a column for a test of that form.
func (m *Matcher) Times(rows []int32, column []int64) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += count(m.MeetsTime(column[row]))
	}
	return rows[:kept]
}

// Texts takes a column for a test of that form.
func (m *Matcher) Texts(rows []int32, column *table.Texts) []int32 {
	if column.Size() < len(rows) {
		return m.sharedTexts(rows, column)
	}
	if m.short == nil {
		m.short = new([slots]judged)
	}
	spans := column.Spans
	base := column.Base
	known := m.short
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		span := spans[row]
		size := span.End - span.Start
		if size-1 >= shortText || int(span.Start)+shortText > len(base) {
			kept += count(m.meetsAny(column, int(row)))
			continue
		}
		text := (*[shortText]byte)(base[span.Start:])
		low := binary.LittleEndian.Uint64(text[:]) & masks[size][0]
		high := binary.LittleEndian.Uint64(text[8:]) & masks[size][1]
		slot := &known[(low*0x9e3779b97f4a7c15^high)*0xbf58476d1ce4e5b9>>(64-slotBits)]
		if slot.low != low || slot.high != high || slot.size != size {
			*slot = judged{low: low, high: high, size: size, meets: m.MeetsText(text[:size])}
		}
		kept += count(slot.meets)
	}
	return rows[:kept]
}

const (
	shortText = 16 // the most bytes that two words hold
	slotBits  = 12
	slots     = 1 << slotBits
)

// judged is a short text and its verdict. A text with the same hash takes its place.
type judged struct {
	low, high uint64
	size      uint32
	meets     bool
}

// masks keeps, for each size of a short text, just its bytes of two words.
var masks = func() (bySize [shortText + 1][2]uint64) {
	for size := range bySize {
		bySize[size] = [2]uint64{1<<(8*min(size, 8)) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return bySize
}()

// meetsAny judges a text of any length, or a null. A pattern's verdicts are remembered, up to a bound.
func (m *Matcher) meetsAny(column *table.Texts, row int) bool {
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
	if len(m.long) < slots {
		m.long[string(text)] = meets
	}
	return meets
}

// verdict is zero until a text is judged, and then one more than the count of whether it meets the test.
type verdict uint8

// sharedTexts is for rows that share their texts, as in a Parquet dictionary.
// Such spans do not overlap, so the sum of its two ends identifies each.
func (m *Matcher) sharedTexts(rows []int32, column *table.Texts) []int32 {
	m.shared = table.Resize(m.shared, 2*column.Size()+1)
	clear(m.shared)
	spans := column.Spans
	verdicts := m.shared
	kept := 0
	for _, row := range rows {
		known := &verdicts[spans[row].Start+spans[row].End]
		if *known == 0 {
			*known = verdict(1 + count(m.meetsAny(column, int(row))))
		}
		rows[kept] = row
		kept += int(*known - 1)
	}
	return rows[:kept]
}
