//go:build !purego && !librarysnappy

package parquet

import "encoding/binary"

// Snappy data is a series of elements, each a literal or a copy of earlier output. A column of numbers has
// a short literal or none, and then a short copy, for each value, in an order that no processor predicts.
// The library's decoder branches on the kind of each element, and this one does not.
// scripts/bench-snappy measures what that is worth to a whole job.

// element is what the tag byte at the start of an element says.
type element struct {
	isLiteral   bool
	operandSize int // the bytes after the tag that hold a copy's offset, or a long literal's length less one
	length      int // unless it is in the operand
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

// shortLength is how many bytes the assembly moves at once.
const shortLength = 16

// copyTags describes, by tag, the copies that decodeShortElements takes.
// Any other tag has length 1 and offset 0, so the test for a copy that overlaps itself stops there too.
type copyTags struct{ offsetMask, offsetHigh, length [256]uint32 }

var shortCopies = newCopyTags()

func newCopyTags() copyTags {
	var tags copyTags
	for tag := range 256 {
		e := parseTag(byte(tag))
		if e.isLiteral || e.operandSize > 2 || e.length > shortLength {
			tags.length[tag] = 1
			continue
		}
		tags.offsetMask[tag] = 1<<(8*e.operandSize) - 1
		tags.offsetHigh[tag] = uint32(e.offsetHigh)
		tags.length[tag] = uint32(e.length)
	}
	return tags
}

// decodeSnappy fills all of dst.
func decodeSnappy(dst, src []byte) error {
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errSnappy
	}
	out := 0
	for {
		out, in = decodeShortElements(dst, src, out, in, &shortCopies)
		if in == len(src) && out == len(dst) {
			return nil
		}
		var ok bool
		out, in, ok = decodeElement(dst, src, out, in)
		if !ok {
			return errSnappy
		}
	}
}

// decodeShortElements decodes from src[in] to dst[out], and returns how far it got.
// It stops at an element that is long or overlaps itself, and near the end of either slice.
//
//go:noescape
func decodeShortElements(dst, src []byte, out, in int, copies *copyTags) (nextOut, nextIn int)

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
	// A copy that overlaps itself repeats a pattern, of which each round has twice as much to take from.
	from := out - offset
	for out < end {
		out += copy(dst[out:end], dst[from:out])
	}
	return end, in, true
}
