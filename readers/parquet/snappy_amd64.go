//go:build !purego

package parquet

import (
	"encoding/binary"
	"errors"
)

// A column of numbers compresses to a short literal and a short copy for each value, in an order that
// no processor predicts. The library's decoder branches on each of them, and this one does not.

var errSnappy = errors.New("its snappy data is damaged")

// snappyTag is what the first byte of an element says.
type snappyTag struct {
	offsetMask  uint32 // of the four bytes that follow
	offsetHigh  uint16
	length      uint8 // for a literal past 60, 60 + the size of its real length
	shortLength uint8 // past shortElement for what unsnapShort leaves alone
}

var snappyTags = func() (tags [256]snappyTag) {
	for tag := range tags {
		tags[tag] = snappyTag{offsetMask: [...]uint32{0, 0xff, 0xffff, 0xffffffff}[tag&3], length: uint8(tag>>2 + 1)}
		if tag&3 == 1 {
			tags[tag].length, tags[tag].offsetHigh = uint8(tag>>2&7+4), uint16(tag>>5<<8)
		}
		if tags[tag].shortLength = tags[tag].length; tag&3 == 3 {
			tags[tag].shortLength = shortElement + 1
		}
	}
	return tags
}()

// unsnap fills all of dst.
func unsnap(dst, src []byte) error {
	size, in := binary.Uvarint(src)
	if in <= 0 || size != uint64(len(dst)) {
		return errSnappy
	}
	for out := 0; ; {
		if out, in = unsnapShort(dst, src, out, in); in == len(src) && out == len(dst) {
			return nil
		}
		var ok bool
		if out, in, ok = unsnapOne(dst, src, out, in); !ok {
			return errSnappy
		}
	}
}

const shortElement = 16

// unsnapShort stops at an element that is long or overlaps itself, and near either end.
//
//go:noescape
func unsnapShort(dst, src []byte, out, in int) (nextOut, nextIn int)

func unsnapOne(dst, src []byte, out, in int) (_, _ int, ok bool) {
	if in >= len(src) {
		return 0, 0, false
	}
	t, kind := snappyTags[src[in]], int(src[in]&3)
	length, extra := int(t.length), [...]int{max(int(t.length)-60, 0), 1, 2, 4}[kind]
	if in += 1 + extra; in > len(src) {
		return 0, 0, false
	}
	var trailer [8]byte
	copy(trailer[:], src[in-extra:in])
	number := int(binary.LittleEndian.Uint64(trailer[:]))
	if kind == 0 && extra > 0 {
		length = number + 1
	}
	switch offset := number + int(t.offsetHigh); {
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
