package simd

import (
	"encoding/binary"
	"math/bits"
)

// JSONMasks classifies 64 bytes of JSON. Each mask has a bit for each byte, the first byte lowest.
// The masks also mark bytes within strings, so the caller has to leave those out by means of Strings.
type JSONMasks struct {
	// Strings has the bytes from an opening quote up to, but without, its closing one.
	Strings       uint64
	Quotes        uint64
	Backslashes   uint64
	Opens, Closes uint64 // braces and square brackets
	Separators    uint64 // commas and colons
	Blanks        uint64 // spaces, tabs and line ends
	Feeds         uint64 // line feeds
}

// JSONLexer classifies a JSON text piece by piece. It remembers whether the last piece ended within a string.
type JSONLexer struct {
	InString bool
	Escaped  bool // a backslash applies to the next byte
}

// Classify fills one element of masks for each Stride bytes of data, until either runs out, and returns the filled elements.
// If data ends within a stride, the rest of that stride counts as spaces.
func (l *JSONLexer) Classify(masks []JSONMasks, data []byte) []JSONMasks {
	whole := min(len(masks), len(data)/Stride)
	classifyJSON(masks[:whole], data)
	l.markStrings(masks[:whole], Stride)
	rest := data[whole*Stride:]
	if whole == len(masks) || len(rest) == 0 {
		return masks[:whole]
	}
	var padded [Stride]byte
	for i := copy(padded[:], rest); i < Stride; i++ {
		padded[i] = ' '
	}
	last := masks[whole : whole+1]
	classifyJSON(last, padded[:])
	l.markStrings(last, len(rest))
	return masks[:whole+1]
}

// markStrings sets Strings in masks that each cover size bytes.
func (l *JSONLexer) markStrings(masks []JSONMasks, size int) {
	var inside uint64 // all ones if the next stride starts within a string, and otherwise zero
	if l.InString {
		inside = ^inside
	}
	for i := range masks {
		m := &masks[i]
		quotes := m.Quotes
		if m.Backslashes != 0 || l.Escaped {
			quotes &^= l.escapedBytes(m.Backslashes, size)
		}
		// Each bit becomes the parity of the quotes up to it.
		quotes ^= quotes << 1
		quotes ^= quotes << 2
		quotes ^= quotes << 4
		quotes ^= quotes << 8
		quotes ^= quotes << 16
		quotes ^= quotes << 32
		m.Strings = quotes ^ inside
		inside = uint64(int64(m.Strings) >> 63)
	}
	l.InString = inside != 0
}

// escapedBytes returns a mask of the bytes that a backslash applies to. A backslash that is itself escaped applies to none.
// It also sets l.Escaped for the next stride.
func (l *JSONLexer) escapedBytes(backslashes uint64, size int) uint64 {
	var escaped uint64
	if l.Escaped {
		escaped = 1
	}
	l.Escaped = false
	for backslashes &^= escaped; backslashes != 0; backslashes &^= escaped {
		at := bits.TrailingZeros64(backslashes)
		backslashes &= backslashes - 1
		escaped |= 2 << at
		l.Escaped = at == size-1
	}
	return escaped
}

func classifyJSONPortable(masks []JSONMasks, data []byte) {
	const lowerCase = 0x2020202020202020 // Setting this bit turns [ into { and ] into }.
	for i := range masks {
		var m JSONMasks
		for at := 0; at < Stride; at += 8 {
			word := binary.LittleEndian.Uint64(data[i*Stride+at:])
			feeds := equalBits(word, '\n')
			m.Quotes |= equalBits(word, '"') << at
			m.Backslashes |= equalBits(word, '\\') << at
			m.Opens |= equalBits(word|lowerCase, '{') << at
			m.Closes |= equalBits(word|lowerCase, '}') << at
			m.Separators |= (equalBits(word, ',') | equalBits(word, ':')) << at
			m.Blanks |= (feeds | equalBits(word, ' ') | equalBits(word, '\t') | equalBits(word, '\r')) << at
			m.Feeds |= feeds << at
		}
		masks[i] = m
	}
}

func squeezePortable(dst, data []byte, kept []uint64) {
	for i, mask := range kept {
		for mask != 0 {
			start := bits.TrailingZeros64(mask)
			end := start + bits.TrailingZeros64(^(mask >> start))
			dst = dst[copy(dst, data[i*Stride+start:i*Stride+end]):]
			mask = mask >> end << end
		}
	}
}
