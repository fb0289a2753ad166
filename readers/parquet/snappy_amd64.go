//go:build !purego && !librarysnappy

package parquet

import (
	"encoding/binary"

	"golang.org/x/sys/cpu"
)

// Snappy data is a series of elements, each a literal or a copy of earlier output. In a column of numbers, each value
// typically becomes an optional short literal followed by a short copy. This file calls such a pair a round.
// The processor cannot predict which rounds have a literal. The library's decoder branches on the kind of each element,
// and so mispredicts often. This decoder has no such branch.
//
// Where a round starts depends on the size of the round before it, and that dependency chain limits the speed.
// So findRounds works out the sizes beforehand, and decodeRounds needs only a load and an addition to get to the next round.
// scripts/bench-snappy measures the gain for a whole job.

// element is what the tag byte at the start of an element says.
type element struct {
	isLiteral   bool
	operandSize int // the bytes after the tag that hold a copy's offset, or a long literal's length less one
	length      int // of the element's output; for a long literal the operand holds it instead
	offsetHigh  int // the bits of a copy's offset that are in the tag
}

func parseTag(tag byte) element {
	upper := int(tag >> 2)
	switch tag & 3 {
	case 0:
		return element{isLiteral: true, operandSize: max(upper-59, 0), length: upper + 1}
	case 1:
		return element{operandSize: 1, length: upper&7 + 4, offsetHigh: upper >> 3 << 8}
	case 2:
		return element{operandSize: 2, length: upper + 1}
	default:
		return element{operandSize: 4, length: upper + 1}
	}
}

const (
	// moveSize is how many bytes the assembly moves at once.
	moveSize = 16
	// vectorSize is how many bytes of the source findRounds examines at once.
	vectorSize = 32
	// windowSize is how many bytes of the source a roundTable describes. The table is small enough to stay in the L1 cache.
	windowSize = 64 * vectorSize
	// sourceMargin is how far the assembly may read beyond a window. It looks for an offset even after a literal of 64 bytes.
	sourceMargin = 64 + moveSize
	// outputMargin is how far one round may write: a literal, and then the longest copy in whole moves.
	outputMargin = moveSize + 64 //nolint:unused // Only the assembly uses it.
	// refused, as a length in copyTags, marks a tag that the assembly leaves to decodeElement.
	refused = 255
)

// roundTable describes, for each byte in a window of the source, the round that would start at that byte.
// Most bytes start no round, but with vector instructions it is cheap to work them all out.
//
//nolint:unused // Only the assembly uses the fields.
type roundTable struct {
	size          [windowSize]byte // of the whole round in the source
	literalLength [windowSize]byte // zero if there is no literal
	copyStart     [windowSize]byte // where the copy's tag is in the round
	copyTag       [windowSize]byte // a literal's tag, if the round's literal is too long or no copy follows it
}

// copyTags holds, for each value of a tag byte, what the assembly needs to carry out that copy.
type copyTags struct{ offsetMask, offsetHigh, length [256]uint32 }

var allCopies = newCopyTags()

func newCopyTags() copyTags {
	var tags copyTags
	for tag := range 256 {
		e := parseTag(byte(tag))
		if e.isLiteral || e.operandSize > 2 {
			tags.length[tag] = refused
			continue
		}
		tags.offsetMask[tag] = 1<<(8*e.operandSize) - 1
		tags.offsetHigh[tag] = uint32(e.offsetHigh)
		tags.length[tag] = uint32(e.length)
	}
	return tags
}

// decodeSnappy decompresses src, which must fill dst exactly.
func decodeSnappy(dst, src []byte) error {
	if !cpu.X86.HasAVX2 {
		return decodeSnappyByLibrary(dst, src)
	}
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errSnappy
	}
	var rounds roundTable
	var windowStart, windowEnd int // in src
	out := 0
	for in < len(src) || out < len(dst) {
		if in >= windowEnd {
			vectors := max(min(len(src)-in-sourceMargin, windowSize), 0) / vectorSize
			windowStart = in
			windowEnd = in + vectors*vectorSize
			findRounds(&rounds, src[windowStart:windowEnd])
		}
		nextOut, inWindow := decodeRounds(dst, src[windowStart:windowEnd], out, in-windowStart, &rounds, &allCopies)
		out = nextOut
		in = windowStart + inWindow
		var ok bool
		out, in, ok = decodeElement(dst, src, out, in)
		if !ok {
			return errSnappy
		}
	}
	return nil
}

// findRounds fills the table for a window, whose size must be a multiple of vectorSize.
//
//go:noescape
func findRounds(rounds *roundTable, window []byte)

// decodeRounds decodes from window[in] to dst[out], and returns how far it got. It stops once it has left the window,
// near the end of dst, and at a round that it cannot handle. At least one element of the source is then left.
//
//go:noescape
func decodeRounds(dst, window []byte, out, in int, rounds *roundTable, copies *copyTags) (nextOut, nextIn int)

// decodeElement decodes one element of any kind, and checks all bounds.
func decodeElement(dst, src []byte, out, in int) (nextOut, nextIn int, ok bool) {
	if in >= len(src) {
		return 0, 0, false
	}
	e := parseTag(src[in])
	in += 1 + e.operandSize
	if in > len(src) {
		return 0, 0, false
	}
	var operandBytes [4]byte
	copy(operandBytes[:], src[in-e.operandSize:in])
	operand := int(binary.LittleEndian.Uint32(operandBytes[:]))
	if e.isLiteral && e.operandSize > 0 {
		e.length = operand + 1
	}
	end := out + e.length
	if end > len(dst) {
		return 0, 0, false
	}
	if e.isLiteral {
		copied := copy(dst[out:end], src[in:])
		return end, in + copied, copied == e.length
	}
	offset := operand + e.offsetHigh
	if offset == 0 || offset > out {
		return 0, 0, false
	}
	// A copy that overlaps its own output repeats a pattern. Each iteration doubles the bytes that can be copied at once.
	from := out - offset
	for out < end {
		out += copy(dst[out:end], dst[from:out])
	}
	return end, in, true
}
