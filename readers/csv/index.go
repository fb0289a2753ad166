package csv

import (
	"math/bits"
	"slices"

	"tsthin/internal/simd"
	"tsthin/readers/internal/text"
)

// index is what the fast path learns of a block from bit masks.
type index struct {
	bounds     []uint32 // the offset of the byte before the block, and then of each delimiter and line end outside quotes
	rows       int
	crlf       bool // lines end with CRLF, and their bound is the LF
	hasEscapes bool // a quoted cell holds a quote
	multiline  bool // a quoted cell holds a line end
}

const (
	// longestIndexed is the size limit for an indexed block. The bounds of a huge record could take four times its size.
	longestIndexed = 8 * text.BlockSize
	// stridesPerStep is how many strides a kernel is given at once. An irregular block is declined after the step that shows it.
	stridesPerStep = 64
	stepSize       = stridesPerStep * simd.Stride
)

// indexBlock indexes data[start:end], which a margin of zeros must follow. It builds the bounds in room.
// It declines what only the lexer reads rightly: stray or padded quotes, and line ends of mixed kinds.
// Even then it returns the bounds, so that their memory can be used again.
func indexBlock(data []byte, start, end int, delimiter byte, room []uint32) (index, bool) {
	bounds := room[:0]
	bounds = append(bounds, uint32(start-1))
	if delimiter == Blanks || end-start > longestIndexed {
		return index{bounds: bounds}, false
	}
	if found, ok := indexPlain(data, start, end, delimiter, bounds); ok {
		return found, true
	}
	return indexByMasks(data, start, end, delimiter, bounds)
}

func stridesIn(size int) int { return (size + simd.Stride - 1) / simd.Stride }

// indexPlain is the quickest way to index, with a single kernel. It declines a block that has a quote or a CR.
func indexPlain(data []byte, start, end int, delimiter byte, bounds []uint32) (index, bool) {
	rows := 0
	for pos := start; pos < end; pos += stepSize {
		size := min(stridesPerStep, stridesIn(end-pos)) * simd.Stride
		bounds = slices.Grow(bounds, size+simd.Stride)
		more, feeds, ok := simd.AppendSeparators(bounds, data[pos:pos+size], uint32(pos), delimiter)
		if !ok {
			return index{}, false
		}
		bounds = more
		rows += feeds
	}
	return index{bounds: bounds, rows: rows}, true
}

// indexByMasks is slower than indexPlain, but also takes quotes that enclose whole cells,
// and line ends that are all CRLF or all CR.
func indexByMasks(data []byte, start, end int, delimiter byte, bounds []uint32) (index, bool) {
	endsWithCR := data[end-1] == '\r'
	x := indexer{lastIsSpecial: 1} // A block starts after a line end.
	var masks [stridesPerStep]simd.Masks
	var separators [stridesPerStep]uint64
	for pos := start; pos < end && x.irregular == 0; pos += stepSize {
		strides := min(stridesPerStep, stridesIn(end-pos))
		simd.Classify(masks[:strides], data[pos:], delimiter)
		for i := range strides {
			m := &masks[i]
			if endsWithCR {
				// CR plays the part of LF, and any LF makes the line ends mixed.
				m.Feeds, m.Returns = m.Returns, m.Feeds
			}
			separators[i] = x.separators(m)
		}
		bounds = slices.Grow(bounds, (strides+1)*simd.Stride)
		bounds = simd.AppendPositions(bounds, separators[:strides], uint32(pos))
	}
	hasReturns := x.returns != 0
	regularQuotes := x.irregular == 0 && x.inQuotes == 0
	allAreCRLF := x.unpaired == 0 && !endsWithCR
	uniformLineEnds := !hasReturns || allAreCRLF
	found := index{bounds: bounds, rows: x.feeds, crlf: hasReturns, hasEscapes: x.hasEscapes, multiline: x.quotedEnds != 0}
	return found, regularQuotes && uniformLineEnds
}

// indexer carries the state of indexByMasks from one stride to the next.
// In a mask, a shift left by one moves each bit to the byte after its own.
type indexer struct {
	// These describe the last byte of the stride before.
	inQuotes      uint64 // all ones if the byte is within quotes; else zero
	lastIsSpecial uint64 // 1 for a delimiter, line end or quote
	lastIsClosing uint64 // 1 for a closing quote
	lastIsReturn  uint64 // 1 for a CR

	// These gather the bits of all strides. Only whether they are zero matters.
	irregular  uint64 // quotes that need the lexer
	quotedEnds uint64 // line ends within quotes, which returns, unpaired and feeds do not count
	returns    uint64
	unpaired   uint64 // CRs with no LF after them, and LFs with no CR before them

	feeds      int // the number of LFs outside quotes
	hasEscapes bool
}

// separators takes in the next stride, and returns its delimiters and LFs outside quotes.
func (x *indexer) separators(m *simd.Masks) uint64 {
	special := m.Delimiters | m.Feeds | m.Returns | m.Quotes
	var quoted uint64
	if m.Quotes|x.inQuotes|x.lastIsClosing != 0 {
		// quoted covers each opening quote and what follows, up to but without the closing one.
		// A doubled quote counts as closing the cell and opening it again.
		quoted = prefixXor(m.Quotes) ^ x.inQuotes
		opening := m.Quotes & quoted
		closing := m.Quotes &^ quoted
		afterSpecial := special<<1 | x.lastIsSpecial
		afterClosing := closing<<1 | x.lastIsClosing

		opensWithinCell := opening &^ afterSpecial
		textAfterClosing := afterClosing &^ special
		x.irregular |= opensWithinCell | textAfterClosing
		x.quotedEnds |= (m.Feeds | m.Returns) & quoted
		x.hasEscapes = x.hasEscapes || afterClosing&m.Quotes != 0
		x.inQuotes = uint64(int64(quoted) >> 63) // The highest bit fills the word.
		x.lastIsClosing = closing >> 63
	}
	feeds := m.Feeds &^ quoted
	returns := m.Returns &^ quoted
	afterReturn := returns<<1 | x.lastIsReturn
	x.unpaired |= afterReturn ^ feeds
	x.returns |= returns
	x.feeds += bits.OnesCount64(feeds)
	x.lastIsSpecial = special >> 63
	x.lastIsReturn = returns >> 63
	return m.Delimiters&^quoted | feeds
}

// prefixXor returns a mask whose bit i is the XOR of bits 0 to i of x.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
