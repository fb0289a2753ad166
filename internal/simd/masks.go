// Package simd holds the vector kernels, each with a portable twin.
package simd

import (
	"encoding/binary"
	"math/bits"
)

// Stride is how many bytes one Masks covers.
const Stride = 64

// Masks has a bit for each of 64 bytes, the first byte lowest.
type Masks struct {
	Delimiters, Feeds, Returns, Quotes uint64
}

func classifyPortable(masks []Masks, data []byte, delimiter byte) {
	for i := range masks {
		var m Masks
		for at := 0; at < Stride; at += 8 {
			word := binary.LittleEndian.Uint64(data[i*Stride+at:])
			m.Delimiters |= equalBits(word, delimiter) << at
			m.Feeds |= equalBits(word, '\n') << at
			m.Returns |= equalBits(word, '\r') << at
			m.Quotes |= equalBits(word, '"') << at
		}
		masks[i] = m
	}
}

// equalBits returns a bit for each byte of word that is b.
func equalBits(word uint64, b byte) uint64 {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	word ^= ones * uint64(b)
	zero := ^(word&lows + lows | word | lows)
	return zero >> 7 * 0x0102040810204080 >> 56
}

func appendPositionsPortable(dst []uint32, masks []uint64, base uint32) []uint32 {
	for _, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			dst = append(dst, base+uint32(bits.TrailingZeros64(mask)))
		}
		base += Stride
	}
	return dst
}
