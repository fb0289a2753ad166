//go:build !purego

package parquet

import "encoding/binary"

// A column of numbers compresses to a short literal and a short copy for each value, in an order that
// no processor predicts. The library's decoder branches on the kind of each, and this one does not.

// element returns what a tag says: how many bytes of a number follow it, a length, and the high bits of an offset.
// A literal that is followed by a number has that, plus one, for its length.
func element(tag byte) (extra, length, offsetHigh int) {
	switch rest := int(tag >> 2); tag & 3 {
	case 0:
		return max(rest-59, 0), rest + 1, 0
	case 1:
		return 1, rest&7 + 4, rest >> 3 << 8
	case 2:
		return 2, rest + 1, 0
	default:
		return 4, rest + 1, 0
	}
}

const shortLength = 16

// copyTags describes the copies that unsnapShort takes. Any other tag looks like a copy longer than its offset.
type copyTags struct{ offsetMask, offsetHigh, length [256]uint32 }

var shortCopies = func() (c copyTags) {
	for tag := range 256 {
		c.length[tag] = 1
		if extra, length, offsetHigh := element(byte(tag)); tag&3 != 0 && extra <= 2 && length <= shortLength {
			c.offsetMask[tag], c.offsetHigh[tag], c.length[tag] = 1<<(8*extra)-1, uint32(offsetHigh), uint32(length)
		}
	}
	return c
}()

// unsnap fills all of dst.
func unsnap(dst, src []byte) error {
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errSnappy
	}
	for out := 0; ; {
		if out, in = unsnapShort(dst, src, out, in, &shortCopies); in == len(src) && out == len(dst) {
			return nil
		}
		var ok bool
		if out, in, ok = unsnapOne(dst, src, out, in); !ok {
			return errSnappy
		}
	}
}

// unsnapShort stops at an element that is long or overlaps itself, and near either end.
//
//go:noescape
func unsnapShort(dst, src []byte, out, in int, copies *copyTags) (nextOut, nextIn int)

func unsnapOne(dst, src []byte, out, in int) (_, _ int, ok bool) {
	if in >= len(src) {
		return 0, 0, false
	}
	kind := src[in] & 3
	extra, length, offsetHigh := element(src[in])
	if in += 1 + extra; in > len(src) {
		return 0, 0, false
	}
	var trailer [8]byte
	copy(trailer[:], src[in-extra:in])
	number := int(binary.LittleEndian.Uint64(trailer[:]))
	if kind == 0 && extra > 0 {
		length = number + 1
	}
	switch offset := number + offsetHigh; {
	case length > len(dst)-out, kind == 0 && length > len(src)-in, kind != 0 && (offset == 0 || offset > out):
		return 0, 0, false
	case kind == 0:
		in += copy(dst[out:out+length], src[in:])
	default:
		for done := 0; done < length; {
			done += copy(dst[out+done:out+length], dst[out-offset:out+done])
		}
	}
	return out + length, in, true
}
