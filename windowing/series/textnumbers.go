package series

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"tsthin/internal/table"
)

// textNumbers numbers the texts of one key column in the order that they first appear. The zero value is empty.
// A short text is held in two uint64s, so that looking it up takes no function call and no loop over bytes.
type textNumbers struct {
	entries []textEntry
	slots   []int32 // a hash table: a text's number plus one, or zero
	texts   []byte  // all texts, one after another

	// In a dictionary column, as from Parquet, equal cells share their bytes. So the start of a row's span identifies its text.
	dictionary []byte  // the Base of the column to which byStart applies
	byStart    []int32 // by start/table.DictionaryAlignment: a text's number plus one, or zero
}

type textEntry struct {
	low, high  uint64 // the bytes of a short text; a longer one has its hash in low
	start, end uint32 // in texts
}

// shortText is the size in bytes up to which a text counts as short.
const shortText = 16

// textMasks has, for each size of a short text, the masks that clear the bytes beyond the text in its two uint64s.
var textMasks = func() (masks [shortText + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*min(size, 8)) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func slotOf(low, high uint64, slots int) int {
	upper, lower := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xbf58476d1ce4e5b9)
	return int((upper^lower)*0x94d049bb133111eb>>40) & (slots - 1)
}

// size is the memory in bytes.
func (t *textNumbers) size() int {
	return cap(t.entries)*int(unsafe.Sizeof(textEntry{})) + 4*len(t.slots) + cap(t.texts) + 4*len(t.byStart)
}

// numberAll sets numbers[i] to the number of the text in row rows[i].
func (t *textNumbers) numberAll(numbers []int32, column *table.Texts, rows []int32) {
	if t.slots == nil {
		t.slots = make([]int32, 4096)
	}
	if column.IsDictionary && unsafe.SliceData(column.Base) != unsafe.SliceData(t.dictionary) {
		t.dictionary = column.Base
		t.byStart = table.Resize(t.byStart, len(column.Base)/table.DictionaryAlignment)
		clear(t.byStart)
	}
	done := 0
	if hasAllRows := len(rows) == len(column.Spans); hasAllRows {
		done = t.numberCycle(numbers, column, rows)
	}
	t.numberEach(numbers[done:], column, rows[done:])
}

// numberCycle is a short cut for texts that repeat in a cycle, such as a b c a b c. It looks up the first cycle, and copies
// those numbers for as long as the texts repeat. It returns the index of the first row that it has not numbered.
func (t *textNumbers) numberCycle(numbers []int32, column *table.Texts, rows []int32) int {
	const rowsPerStep = 64
	done := 0
	period := 0 // after how many rows the first row's text comes again
	for period == 0 && done < len(rows) {
		end := min(done+rowsPerStep, len(rows))
		t.numberEach(numbers[done:end], column, rows[done:end])
		from := max(done, 1)
		if offset := slices.Index(numbers[from:end], numbers[0]); offset >= 0 {
			period = from + offset
		}
		done = end
	}
	if period == 0 {
		return done
	}
	// In a dictionary column the spans themselves may repeat, so that no text has to be compared.
	if hasPeriod(column.Spans, period) {
		for done := period; done < len(numbers); done *= 2 {
			copy(numbers[done:], numbers[:done])
		}
		return len(numbers)
	}
	wholeCycleRows := done - done%period
	return done + t.repeatWhileSame(numbers[done:], numbers[done-wholeCycleRows:], column.Base, column.Spans[done:])
}

// hasPeriod reports whether each item equals the one that comes period items before it.
func hasPeriod[T int32 | table.Span](items []T, period int) bool {
	return bytes.Equal(table.BytesOf(items[period:]), table.BytesOf(items[:len(items)-period]))
}

// repeatWhileSame copies earlier[i] to numbers[i], for as long as spans[i] holds the short text with that number.
// It returns how many numbers it has copied. earlier and numbers may overlap.
func (t *textNumbers) repeatWhileSame(numbers, earlier []int32, base []byte, spans []table.Span) int {
	entries := t.entries
	numbers = numbers[:len(spans)]
	earlier = earlier[:len(spans)]
	for i, span := range spans {
		number := earlier[i]
		e := &entries[number]
		size := span.End - span.Start
		// For an empty text, size-1 wraps around, so that text is left to the slow path too.
		if size != e.end-e.start || size-1 >= shortText || int(span.Start)+shortText > len(base) {
			return i
		}
		text := (*[shortText]byte)(base[span.Start:])
		masks := &textMasks[size]
		if (binary.LittleEndian.Uint64(text[:])^e.low)&masks[0]|(binary.LittleEndian.Uint64(text[8:])^e.high)&masks[1] != 0 {
			return i
		}
		numbers[i] = number
	}
	return len(spans)
}

// numberEach looks up every row.
func (t *textNumbers) numberEach(numbers []int32, column *table.Texts, rows []int32) {
	if column.IsDictionary {
		t.numberDictionary(numbers, column, rows)
		return
	}
	for i := 0; i < len(rows); {
		from := i
		i += t.numberKnownShort(numbers[i:], column, rows[i:])
		i += t.numberLong(numbers[i:], column, rows[i:])
		if i == from {
			numbers[i] = t.number(column.KeyPart(int(rows[i])))
			i++
		}
	}
}

// numberDictionary is numberEach for a dictionary column. It looks up each text of the dictionary only once.
func (t *textNumbers) numberDictionary(numbers []int32, column *table.Texts, rows []int32) {
	spans := column.Spans
	known := t.byStart
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		startIndex := int(spans[row].Start / table.DictionaryAlignment)
		isInDictionary := startIndex < len(known)
		if isInDictionary && known[startIndex] != 0 {
			numbers[i] = known[startIndex] - 1
			continue
		}
		numbers[i] = t.number(column.KeyPart(int(row)))
		if isInDictionary {
			known[startIndex] = numbers[i] + 1
		}
	}
}

// numberKnownShort is the fast path of number. It numbers the leading rows, and returns the index of the first row whose text
// is empty, long, new, or too near the end of its buffer to be loaded as two uint64s.
func (t *textNumbers) numberKnownShort(numbers []int32, column *table.Texts, rows []int32) int {
	spans := column.Spans
	base := column.Base
	slots := t.slots
	entries := t.entries
	numbers = numbers[:len(rows)]
	for i, row := range rows {
		span := spans[row]
		size := span.End - span.Start
		if size-1 >= shortText || int(span.Start)+shortText > len(base) {
			return i
		}
		text := base[span.Start:][:shortText]
		low := binary.LittleEndian.Uint64(text) & textMasks[size][0]
		high := binary.LittleEndian.Uint64(text[8:]) & textMasks[size][1]
		for slot := slotOf(low, high, len(slots)); ; slot = (slot + 1) & (len(slots) - 1) {
			number := slots[slot] - 1
			if number < 0 {
				return i
			}
			if e := &entries[number]; e.low == low && e.high == high && e.end-e.start == size {
				numbers[i] = number
				break
			}
		}
	}
	return len(rows)
}

// numberLong numbers the leading rows whose texts are long, and returns how many those are.
func (t *textNumbers) numberLong(numbers []int32, column *table.Texts, rows []int32) int {
	// The first loop only guesses each number from the text's first slot. No branch depends on a guess,
	// so the cache misses overlap. The second loop checks the guesses.
	for i, row := range rows {
		text := column.At(int(row))
		if len(text) <= shortText {
			rows = rows[:i]
			break
		}
		numbers[i] = t.slots[slotOf(hashKey(text), 0, len(t.slots))] - 1
	}
	for i, row := range rows {
		text := column.At(int(row))
		if guess := numbers[i]; guess < 0 || !areEqual(t.textOf(guess), text) {
			numbers[i] = t.number(text)
		}
	}
	return len(rows)
}

func (t *textNumbers) textOf(number int32) []byte {
	e := &t.entries[number]
	return t.texts[e.start:e.end]
}

// number returns the number of a text, and adds the text if it is new.
func (t *textNumbers) number(text []byte) int32 {
	var low, high uint64
	if len(text) > shortText {
		low = hashKey(text)
	} else {
		var padded [shortText]byte
		copy(padded[:], text)
		low = binary.LittleEndian.Uint64(padded[:])
		high = binary.LittleEndian.Uint64(padded[8:])
	}
	slot := slotOf(low, high, len(t.slots))
	for ; t.slots[slot] != 0; slot = (slot + 1) & (len(t.slots) - 1) {
		if e := &t.entries[t.slots[slot]-1]; e.low == low && areEqual(t.texts[e.start:e.end], text) {
			return t.slots[slot] - 1
		}
	}
	start := uint32(len(t.texts))
	t.texts = append(t.texts, text...)
	t.entries = append(t.entries, textEntry{low: low, high: high, start: start, end: uint32(len(t.texts))})
	t.slots[slot] = int32(len(t.entries))
	if 8*len(t.entries) > len(t.slots) {
		t.grow()
	}
	return int32(len(t.entries) - 1)
}

func (t *textNumbers) grow() {
	t.slots = make([]int32, 2*len(t.slots))
	for number, e := range t.entries {
		slot := slotOf(e.low, e.high, len(t.slots))
		for t.slots[slot] != 0 {
			slot = (slot + 1) & (len(t.slots) - 1)
		}
		t.slots[slot] = int32(number + 1)
	}
}
