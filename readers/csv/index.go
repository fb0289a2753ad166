package csv

import (
	"math/bits"
	"slices"

	"tsthin/internal/simd"
	"tsthin/readers/internal/text"
)

// index is what the fast path learns of a block from bit masks.
type index struct {
	rows    int
	crlf    bool
	escapes bool // a quoted cell holds a quote
}

// longestIndexed keeps the bounds of a huge record from taking four times its size.
const longestIndexed = 8 * text.BlockSize

func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// indexer carries the state of the fast path from one 64 bytes to the next.
type indexer struct {
	index
	inside                       uint64 // all ones within quotes
	lastEdge, lastClose, lastCR  uint64
	irregular, returns, unpaired uint64
}

// separators returns the delimiters and line ends outside quotes.
func (x *indexer) separators(m *simd.Masks) uint64 {
	edges := m.Delimiters | m.Feeds | m.Returns | m.Quotes
	found := m.Delimiters | m.Feeds
	if m.Quotes|x.inside|x.lastClose != 0 {
		quoted := prefixXor(m.Quotes) ^ x.inside
		closing := m.Quotes &^ quoted
		afterClosing := closing<<1 | x.lastClose
		x.irregular |= m.Quotes&quoted&^(edges<<1|x.lastEdge) | afterClosing&^edges | (m.Feeds|m.Returns)&quoted
		x.escapes = x.escapes || afterClosing&m.Quotes != 0
		x.inside, x.lastClose = uint64(int64(quoted)>>63), closing>>63
		found &^= quoted
	}
	x.returns |= m.Returns
	x.unpaired |= (m.Returns<<1 | x.lastCR) ^ m.Feeds
	x.lastEdge, x.lastCR = edges>>63, m.Returns>>63
	x.rows += bits.OnesCount64(m.Feeds)
	return found
}

// indexPlain is indexBlock in one step, for a block with no quote and no CR.
func indexPlain(data []byte, start, end int, delimiter byte, bounds []uint32) (_ []uint32, rows int, ok bool) {
	const step = 64 * simd.Stride
	for at := start; at < end; at += step {
		size := min(step, (end-at+simd.Stride-1)&^(simd.Stride-1))
		var feeds int
		if bounds, feeds, ok = simd.AppendSeparators(slices.Grow(bounds, size+simd.Stride), data[at:at+size], uint32(at), delimiter); !ok {
			return nil, 0, false
		}
		rows += feeds
	}
	return bounds, rows, ok
}

// indexBlock appends the place of each separator. It declines what only the lexer reads rightly:
// stray or padded quotes, quoted line ends, and line ends of mixed kinds.
func indexBlock(data []byte, start, end int, delimiter byte, bounds []uint32) (index, []uint32, bool) {
	if delimiter == Blanks || end-start > longestIndexed {
		return index{}, bounds, false
	}
	if all, rows, ok := indexPlain(data, start, end, delimiter, bounds); ok {
		return index{rows: rows}, all, true
	}
	endsWithCR := data[end-1] == '\r'
	x := indexer{lastEdge: 1}
	var masks [64]simd.Masks
	var found [len(masks)]uint64
	for at := start; at < end && x.irregular == 0; at += len(masks) * simd.Stride {
		n := min(len(masks), (end-at+simd.Stride-1)/simd.Stride)
		simd.Classify(masks[:n], data[at:], delimiter)
		for i := range n {
			if m := &masks[i]; endsWithCR {
				m.Feeds, m.Returns = m.Returns, m.Feeds
			}
			found[i] = x.separators(&masks[i])
		}
		bounds = simd.AppendPositions(slices.Grow(bounds, (n+1)*simd.Stride), found[:n], uint32(at))
	}
	x.crlf = x.returns != 0
	return x.index, bounds, x.irregular|x.inside == 0 && (!x.crlf || x.unpaired == 0 && !endsWithCR)
}
