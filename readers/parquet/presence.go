package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"tsthin/internal/table"
)

// spanEntries is how many entries a presenceSpan covers.
const spanEntries = 64

// presence is a bitmap of the entries of a page that have a value. It is empty if all entries have one.
// Its last span reaches beyond the entries, so that valueIndex also works for the end of the page.
type presence []presenceSpan

type presenceSpan struct {
	hasValue     uint64 // a bit for each entry, the first in the lowest
	valuesBefore int
}

// hasValueAt reports whether an entry has a value. The presence must not be empty.
func (p presence) hasValueAt(entry int) bool {
	return p[uint(entry)/spanEntries].hasValue>>(uint(entry)%spanEntries)&1 == 1
}

// valueIndex counts the values before an entry.
func (p presence) valueIndex(entry int) int {
	if len(p) == 0 {
		return entry
	}
	span := p[uint(entry)/spanEntries]
	return span.valuesBefore + bits.OnesCount64(span.hasValue&(1<<(uint(entry)%spanEntries)-1))
}

// lastNull returns the last entry before end that has no value. There must be one.
func (p presence) lastNull(end int) int {
	last := uint(end - 1)
	span := last / spanEntries
	nulls := ^p[span].hasValue & (2<<(last%spanEntries) - 1)
	for nulls == 0 {
		span--
		nulls = ^p[span].hasValue
	}
	return int(span)*spanEntries + bits.Len64(nulls) - 1
}

// indexValues rebuilds the bitmap from a page's definition levels.
func (p *presence) indexValues(definitions []byte, maxDefinition byte) error {
	spans := table.Resize(*p, len(definitions)/spanEntries+1)
	*p = spans
	count := 0
	for i := range spans {
		levels := definitions[i*spanEntries : min((i+1)*spanEntries, len(definitions))]
		mask := maskOfLevels
		if maxDefinition == 1 && len(levels) == spanEntries {
			mask = maskOfBinaryLevels
		}
		hasValue, ok := mask(levels, maxDefinition)
		if !ok {
			return errors.New("its levels are damaged")
		}
		spans[i] = presenceSpan{hasValue: hasValue, valuesBefore: count}
		count += bits.OnesCount64(hasValue)
	}
	return nil
}

// maskOfLevels returns a mask with a bit set for each level that equals highest. It returns false if a level is higher.
func maskOfLevels(levels []byte, highest byte) (uint64, bool) {
	var mask uint64
	for i, level := range levels {
		if level > highest {
			return 0, false
		}
		if level == highest {
			mask |= 1 << i
		}
	}
	return mask, true
}

// maskOfBinaryLevels is a faster maskOfLevels for a full span whose highest level is one, as in an optional top-level column.
func maskOfBinaryLevels(levels []byte, _ byte) (uint64, bool) {
	const lowBits = 0x0101010101010101
	const gather = 0x0102040810204080 // Multiplying by this moves the low bits of all eight bytes into the top byte.
	var mask, seen uint64
	for first := 0; first < spanEntries; first += 8 {
		word := binary.LittleEndian.Uint64(levels[first:])
		seen |= word
		mask |= word * gather >> 56 << first
	}
	return mask, seen&^lowBits == 0
}
